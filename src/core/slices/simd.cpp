// Slice sums on the CPU, around the instruction that adds the differences of 8 bytes into a 64-bit lane.
//
// A tile gives each lane a slice of b and broadcasts 8 bytes of a slice of a to all lanes. So every lane ends with
// a whole slice sum, and nothing is added across lanes. The rate of that one instruction bounds it.
#include "core/slices/simd.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Signed, because that minimum is cheaper before AVX-512. A tile's sums have only 24 bits.
using Word = std::int64_t;
using Words = hn::ScalableTag<Word>;
using Vector = hn::Vec<Words>;

constexpr std::size_t kWordBytes = sizeof(Word);
constexpr std::size_t kLanes = hn::MaxLanes(Words());
constexpr std::size_t kTileRows = 4;
constexpr std::size_t kTileVectors = 2;
constexpr std::size_t kTileColumns = kTileVectors * kLanes;

HWY_INLINE std::uint32_t sum_differences(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  int sum = 0;
  for (std::size_t i = 0; i < size; ++i) sum += std::abs(a[i] - b[i]);
  return static_cast<std::uint32_t>(sum);
}

// For each lane, the sum of |a - b| over its 8 bytes. Highway 1.0 has no such operation.
template <class V>
HWY_INLINE V lane_differences(V a, V b) {
#if HWY_TARGET == HWY_SCALAR
  return V(sum_differences(reinterpret_cast<const std::uint8_t*>(&a.raw), reinterpret_cast<const std::uint8_t*>(&b.raw),
                           kWordBytes));
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  if constexpr (sizeof a.raw == 64) {
    return V{_mm512_sad_epu8(a.raw, b.raw)};
  } else if constexpr (sizeof a.raw == 32) {
    return V{_mm256_sad_epu8(a.raw, b.raw)};
  } else {
    return V{_mm_sad_epu8(a.raw, b.raw)};
  }
#else
  const hn::Repartition<std::uint8_t, hn::DFromV<V> > bytes;
  const auto x = hn::BitCast(bytes, a);
  const auto y = hn::BitCast(bytes, b);
  return hn::BitCast(hn::DFromV<V>(), hn::SumsOf8(hn::Or(hn::SaturatedSub(x, y), hn::SaturatedSub(y, x))));
#endif
}

// Up to 8 bytes, filled up with zeros.
HWY_INLINE Word load_word(const std::uint8_t* bytes, std::size_t size = kWordBytes) {
  Word word = 0;
  std::memcpy(&word, bytes, size);
  return word;
}

// Sums whole vectors from `done` on, and moves `done` past them.
template <class Tag>
HWY_INLINE Word sum_vectors(Tag tag, const std::uint8_t* a, const std::uint8_t* b, std::size_t size,
                            std::size_t& done) {
  const std::size_t stride = hn::Lanes(tag) * kWordBytes;
  auto sums = hn::Zero(tag);
  for (; done + stride <= size; done += stride) {
    sums = hn::Add(sums, lane_differences(hn::LoadU(tag, reinterpret_cast<const Word*>(a + done)),
                                          hn::LoadU(tag, reinterpret_cast<const Word*>(b + done))));
  }
  return hn::GetLane(hn::SumOfLanes(tag, sums));
}

HWY_INLINE std::uint32_t slice_sum(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  std::size_t done = 0;
  Word sum = sum_vectors(Words(), a, b, size, done);
  sum += sum_vectors(hn::CappedTag<Word, 1>(), a, b, size, done);
  return static_cast<std::uint32_t>(sum) + sum_differences(a + done, b + done, size - done);
}

void scan_pair(const Cells& cells, const Block& piece, std::uint32_t a, std::uint32_t b) {
  const PairSlices frame(cells.search, cells.block, a, b);
  const PairSlices slices(cells.search, piece, a, b);
  const auto [size, shift] = slices.slicing;
  const std::uint8_t* const data_a = cells.search.a.data(a);
  const std::uint8_t* const data_b = cells.search.b.data(b);
  Key best = cells.at(a, b);
  for (std::uint32_t i = slices.a.begin; i < slices.a.end; ++i) {
    for (std::uint32_t j = slices.b.begin; j < slices.b.end; ++j) {
      const std::uint32_t sum = slice_sum(data_a + (std::size_t{i} * shift), data_b + (std::size_t{j} * shift), size);
      best = std::min(best, make_key(sum, frame.position(i, j)));
    }
  }
  cells.at(a, b) = best;
}

void scan_direct(const Cells& cells, const PlannedBlock& piece) {
  const Search& search = cells.search;
  for (std::uint32_t a = piece.block.a.begin; a < piece.block.a.end; ++a) {
    for (std::uint32_t b = piece.block.b.begin; b < piece.block.b.end; ++b) {
      const bool in_tiles = piece.work.tiled && search.slicing_of(a, b) == search.options.slicing;
      if (search.counts(a, b) && !in_tiles) scan_pair(cells, piece.block, a, b);
    }
  }
}

// A slice of the full size.
struct Slice {
  const std::uint8_t* bytes;
  Word tail;  // what follows its whole words
  std::uint32_t vector;
  std::uint32_t number;  // among its vector's slices in the cells' block
  std::uint32_t count;   // of those slices
  bool ends_vector;      // within the piece
};

std::vector<Slice> list_slices(const Corpus& corpus, Slicing slicing, Range vectors, Range window, Range frame) {
  const std::size_t tail_bytes = slicing.size_bytes % kWordBytes;
  std::vector<Slice> list;
  for (std::uint32_t vector = vectors.begin; vector < vectors.end; ++vector) {
    const std::uint32_t all = slicing.slices_in(corpus.length(vector));
    const Range numbers = window.below(all);
    for (std::uint32_t i = numbers.begin; i < numbers.end; ++i) {
      const std::uint8_t* const bytes = corpus.data(vector) + (std::size_t{i} * slicing.shift_bytes);
      list.push_back({.bytes = bytes,
                      .tail = tail_bytes == 0 ? 0 : load_word(bytes + slicing.size_bytes - tail_bytes, tail_bytes),
                      .vector = vector,
                      .number = i - frame.begin,
                      .count = frame.below(all).size(),
                      .ends_vector = i + 1 == numbers.end});
    }
  }
  return list;
}

// Up to kTileColumns slices of b, transposed so that one load gives the same word of several.
class Panel {
 public:
  explicit Panel(std::uint32_t size_bytes)
      : whole_words_(size_bytes / kWordBytes), tail_bytes_(size_bytes % kWordBytes), words_(whole_words_ + 1) {}

  void pack(std::span<const Slice> columns) {
    columns_ = columns;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const std::uint8_t* const bytes = columns[column].bytes;
      for (std::size_t word = 0, end = whole_words_; word < end; ++word) {
        words_[word].of[column] = load_word(bytes + (word * kWordBytes));
      }
      words_.back().of[column] = columns[column].tail;
    }
  }

  // `rows` ends with the last slice of a vector, and has readable slices beyond it up to a multiple of kTileRows.
  void scan(const Cells& cells, std::span<const Slice> rows) const {
    const Words tag;
    TileRow best = filled(hwy::LimitsMax<Word>());
    for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
      const std::array<TileRow, kTileRows> sums = sum_tile(rows.data() + first);
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kTileRows; ++row) {
        if (first + row == rows.size()) return;
        const Slice& slice = rows[first + row];
        for (std::size_t v = 0; v < kTileVectors; ++v) {
          best[v] = hn::Min(best[v], hn::Or(hn::ShiftLeft<32>(sums[row][v]), hn::Set(tag, Word{slice.number})));
        }
        if (slice.ends_vector) {
          lower_cells(cells, slice.vector, best);
          best = filled(hwy::LimitsMax<Word>());
        }
      }
    }
  }

 private:
  using TileRow = std::array<Vector, kTileVectors>;

  struct alignas(sizeof(Vector)) WordRow {
    std::array<Word, kTileColumns> of;
  };

  static HWY_INLINE TileRow filled(Word value) { return {hn::Set(Words(), value), hn::Set(Words(), value)}; }

  template <class WordOf>
  static HWY_INLINE void add_words(std::array<TileRow, kTileRows>& sums, const WordRow& columns,
                                   const WordOf& word_of) {
    const Words tag;
    const TileRow b{hn::Load(tag, columns.of.data()), hn::Load(tag, columns.of.data() + kLanes)};
#pragma GCC unroll 4
    for (std::size_t row = 0; row < kTileRows; ++row) {
      const Vector a = hn::Set(tag, word_of(row));
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[row][v] = hn::Add(sums[row][v], lane_differences(a, b[v]));
      }
    }
  }

  HWY_INLINE std::array<TileRow, kTileRows> sum_tile(const Slice* rows) const {
    std::array<TileRow, kTileRows> sums{filled(0), filled(0), filled(0), filled(0)};
    for (std::size_t word = 0; word < whole_words_; ++word) {
      add_words(sums, words_[word], [&](std::size_t row) { return load_word(rows[row].bytes + (word * kWordBytes)); });
    }
    if (tail_bytes_ > 0) add_words(sums, words_.back(), [&](std::size_t row) { return rows[row].tail; });
    return sums;
  }

  // Each lane of `best` holds a column's least sum above the number of the slice of `a` that gave it.
  HWY_INLINE void lower_cells(const Cells& cells, std::uint32_t a, const TileRow& best) const {
    WordRow lanes;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t v = 0; v < kTileVectors; ++v) hn::Store(best[v], Words(), lanes.of.data() + (v * kLanes));
    Key least = kNoKey;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Slice& slice = columns_[column];
      const auto lane = static_cast<Key>(lanes.of[column]);
      least = std::min(least, make_key(sum_of(lane), (position_of(lane) * slice.count) + slice.number));
      if (slice.ends_vector || column + 1 == columns_.size()) {
        Key& cell = cells.at(a, slice.vector);
        cell = std::min(cell, least);
        least = kNoKey;
      }
    }
  }

  std::size_t whole_words_;
  std::size_t tail_bytes_;
  std::vector<WordRow> words_;
  std::span<const Slice> columns_;
};

void scan_tiles(const Cells& cells, const Block& piece) {
  const Search& search = cells.search;
  const Slicing slicing = search.options.slicing;
  std::vector<Slice> rows = list_slices(search.a, slicing, piece.a, piece.window_a, cells.block.window_a);
  const std::vector<Slice> columns = list_slices(search.b, slicing, piece.b, piece.window_b, cells.block.window_b);
  const std::size_t row_count = rows.size();
  rows.resize(round_up(row_count, kTileRows), rows.back());

  Panel panel(slicing.size_bytes);
  std::size_t rows_needed = 0;
  for (std::size_t first = 0; first < columns.size(); first += kTileColumns) {
    const auto some = std::span(columns).subspan(first, std::min(kTileColumns, columns.size() - first));
    while (rows_needed < row_count && search.counts(rows[rows_needed].vector, some.back().vector)) ++rows_needed;
    panel.pack(some);
    panel.scan(cells, std::span(rows).first(rows_needed));
  }
}

}  // namespace

void scan_piece(const Cells& cells, const PlannedBlock& piece) {  // NOLINT(misc-use-internal-linkage)
  if (piece.work.tiled) scan_tiles(cells, piece.block);
  if (piece.work.direct) scan_direct(cells, piece);
}

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(scan_piece);

void scan_with_simd(const Cells& cells, const PlannedBlock& piece) { HWY_DYNAMIC_DISPATCH(scan_piece)(cells, piece); }

}  // namespace minima::slices
#endif
