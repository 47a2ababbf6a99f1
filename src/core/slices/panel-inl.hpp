// A tile of sums on the CPU, for slices and for runs. Highway includes this once for each instruction set.
//
// A tile gives each lane a column and broadcasts 8 bytes of a row to all lanes. So every lane ends with a whole sum,
// and nothing is added across lanes. Speed is limited by the throughput of the instruction that sums a lane's 8
// differences, and of the addition after it. With AVX2 a plain loop needs the same two, so a tile gains little.
#if defined(MINIMA_SLICE_PANEL) == defined(HWY_TARGET_TOGGLE)
#ifdef MINIMA_SLICE_PANEL
#undef MINIMA_SLICE_PANEL
#else
#define MINIMA_SLICE_PANEL
#endif

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/slices/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {

inline constexpr std::size_t kTileRows = 4;
inline constexpr std::size_t kTileVectors = 2;
inline constexpr std::size_t kTileColumns = kTileVectors * kLanes;

using TileRow = std::array<Vector, kTileVectors>;
using Tile = std::array<TileRow, kTileRows>;

struct alignas(sizeof(Vector)) WordRow {
  std::array<Word, kTileColumns> of;
};

HWY_INLINE TileRow filled_row(Word value) {
  TileRow row;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled at once
  for (Vector& vector : row) vector = hn::Set(Words(), value);
  return row;
}

// The bytes of one row or column of a tile: a slice or a run.
struct Line {
  const std::uint8_t* bytes;
  Word tail;  // the bytes after its last whole word, padded with zeros

  static HWY_INLINE Line at(const std::uint8_t* bytes, std::size_t size_bytes) {
    const std::size_t tail_bytes = size_bytes % kWordBytes;
    return {.bytes = bytes, .tail = tail_bytes == 0 ? 0 : load_word(bytes + size_bytes - tail_bytes, tail_bytes)};
  }
};

// Up to kTileColumns columns, transposed so that one load gives the same word of several. Rows and columns are passed
// as any type `Item` with a member `line`.
template <class M>
class Panel {
 public:
  explicit Panel(std::uint32_t size_bytes)
      : whole_words_(size_bytes / kWordBytes), has_tail_(size_bytes % kWordBytes > 0), words_(whole_words_ + 1) {}

  // Copies the columns in. If there are fewer than kTileColumns, the other lanes keep their old contents.
  template <class Item>
  HWY_INLINE void pack(std::span<const Item> columns) {
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const Line line = columns[column].line;
      for (std::size_t word = 0, end = whole_words_; word < end; ++word) {
        words_[word].of[column] = load_word(line.bytes + (word * kWordBytes));
      }
      words_.back().of[column] = line.tail;
    }
  }

  // Returns the sums of kTileRows rows against all columns. start(row, v) gives what one vector of them starts from.
  template <class Item, class Start>
  HWY_INLINE Tile sum_tile(const Item* rows, const Start& start) const {
    Tile sums;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled at once
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kTileRows * kTileVectors; ++i)
      sums[i / kTileVectors][i % kTileVectors] = start(i / kTileVectors, i % kTileVectors);
#pragma GCC unroll 4
    for (std::size_t word = 0; word < whole_words_; ++word) {
      add_words(sums, words_[word],
                [&](std::size_t row) { return load_word(rows[row].line.bytes + (word * kWordBytes)); });
    }
    if (has_tail_) add_words(sums, words_.back(), [&](std::size_t row) { return rows[row].line.tail; });
    return sums;
  }

 private:
  template <class WordOf>
  static HWY_INLINE void add_words(Tile& sums, const WordRow& columns, const WordOf& word_of) {
    const Words tag;
    TileRow b;  // NOLINT(cppcoreguidelines-pro-type-member-init): loaded at once
    for (std::size_t v = 0; v < kTileVectors; ++v) b[v] = hn::Load(tag, columns.of.data() + (v * kLanes));
#pragma GCC unroll 8
    for (std::size_t row = 0; row < kTileRows; ++row) {
      const Vector a = hn::Set(tag, word_of(row));
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        sums[row][v] = hn::Add(sums[row][v], lane_differences(M(), a, b[v]));
      }
    }
  }

  std::size_t whole_words_;
  bool has_tail_;
  std::vector<WordRow> words_;
};

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
