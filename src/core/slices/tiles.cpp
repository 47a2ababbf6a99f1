// All slices of one side against all of the other, on the CPU: the tiles of panel-inl.hpp, and the minima of their
// sums.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/slices/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/tiles.cpp"
#include <hwy/foreach_target.h>

#include "core/slices/panel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

// A tile's sums start from this bias, and take only 24 bits themselves. In a grade, the bias sets a bit of what would
// be a double's exponent, so grades are normal doubles and order as such. That matters before AVX-512, where doubles
// have a one-instruction minimum and 64-bit integers do not.
constexpr Word kStart = Word{1} << 29;
// The grade of a lane that has no slice pair. It is greater than any real grade.
constexpr Word kNone = (2 * kStart) << 32;

HWY_INLINE Vector least_grades(Vector a, Vector b) {
  const hn::Rebind<double, Words> doubles;
  return hn::BitCast(Words(), hn::Min(hn::BitCast(doubles, a), hn::BitCast(doubles, b)));
}

// Multiplies the lower 32 bits of each lane. The products must fit 32 bits, and the upper halves of `b` must be 0.
HWY_INLINE Vector multiply_low_halves(Vector a, Vector b) {
#if HWY_TARGET == HWY_SCALAR
  return Vector((a.raw & 0xffffffff) * b.raw);
#else
  const hn::Repartition<std::uint32_t, Words> halves;
  return hn::BitCast(Words(), hn::Mul(hn::BitCast(halves, a), hn::BitCast(halves, b)));
#endif
}

// An active slice of the full size.
struct Slice {
  Line line;
  Word number;  // among its vector's slices in the cells' block
  std::uint32_t vector;
  std::uint32_t count;  // of those slices
  bool ends_vector;     // whether it is its vector's last active slice in the subblock
};

std::vector<Slice> list_slices(const Options& options, const Corpus& corpus, Range vectors, Range window, Range frame) {
  const Slicing slicing = options.slicing;
  std::vector<Slice> list;
  for (std::uint32_t vector = vectors.begin; vector < vectors.end; ++vector) {
    const std::uint32_t all = slicing.slices_in(corpus.length(vector));
    const Range numbers = window.below(all);
    ActivityWalk walk(options);
    for (std::uint32_t i = numbers.begin; i < numbers.end; ++i) {
      const std::uint8_t* const bytes = corpus.data(vector) + (std::size_t{i} * slicing.shift_bytes);
      if (!walk.is_next_active(bytes)) continue;
      list.push_back({.line = Line::at(bytes, slicing.size_bytes),
                      .number = i - frame.begin,
                      .vector = vector,
                      .count = frame.below(all).size(),
                      .ends_vector = false});
    }
    if (!list.empty()) list.back().ends_vector = true;
  }
  return list;
}

// Up to kTileColumns slices of b.
template <class M, bool kHasBand>
class SlicePanel {
 public:
  // The band is on the slices' numbers in the cells' block.
  SlicePanel(std::uint32_t size_bytes, Band band) : band_(band), panel_(size_bytes) {}

  void pack(std::span<const Slice> columns) {
    panel_.pack(columns);
    vector_count_ = 0;
    for (std::uint32_t column = 0; column < columns.size(); ++column) {
      const Slice& slice = columns[column];
      numbers_.of[column] = slice.number;
      counts_.of[column] = slice.count;
      if (slice.ends_vector || column + 1 == columns.size())
        vector_columns_[vector_count_++] = {slice.vector, column + 1};
    }
  }

  // `rows` must end with the last slice of a vector. The memory after it must hold valid slices, up to a multiple of
  // kTileRows.
  void scan(const Cells& cells, std::span<const Slice> rows) const {
    TileRow best = filled_row(kNone);
    for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
      const Tile sums = panel_.sum_tile(rows.data() + first, [](std::size_t /*row*/, std::size_t /*v*/)
                                                                 HWY_ATTR { return hn::Set(Words(), kStart); });
#pragma GCC unroll 8
      for (std::size_t row = 0; row < kTileRows; ++row) {
        const Slice& slice = rows[first + row];
        for (std::size_t v = 0; v < kTileVectors; ++v)
          best[v] = least_grades(best[v], grades_of(sums[row][v], slice.number, v));
        if (HWY_LIKELY(!slice.ends_vector)) continue;
        lower_cells(cells, slice.vector, best);
        if (first + row + 1 == rows.size()) return;
        best = filled_row(kNone);
      }
    }
  }

 private:
  // The columns of one vector.
  struct VectorColumns {
    std::uint32_t vector;
    std::uint32_t end;
  };

  // Provisional grades: each column's sum in the upper 32 bits, and the row's number in the lower. Columns outside the
  // band get kNone.
  HWY_INLINE Vector grades_of(Vector sums, const Word& row, std::size_t v) const {
    const Words tag;
    const Vector grades = hn::Or(hn::ShiftLeft<32>(sums), hn::Set(tag, row));
    if constexpr (!kHasBand) return grades;
    const Vector columns = hn::Load(tag, numbers_.of.data() + (v * kLanes));
    const auto outside =
        hn::Or(hn::Lt(columns, hn::Set(tag, row + band_.least)), hn::Gt(columns, hn::Set(tag, row + band_.most)));
    return hn::IfThenElse(outside, hn::Set(tag, kNone), grades);
  }

  // Each lane of `best` holds the least provisional grade of a column. This replaces the row in it with the position,
  // row
  // * count + column, and lowers the cells of vector `a`.
  HWY_INLINE void lower_cells(const Cells& cells, std::uint32_t a, const TileRow& best) const {
    const Words tag;
    WordRow grades;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      const Vector positions = hn::Add(multiply_low_halves(best[v], hn::Load(tag, counts_.of.data() + (v * kLanes))),
                                       hn::Load(tag, numbers_.of.data() + (v * kLanes)));
      hn::Store(hn::OrAnd(positions, best[v], hn::Set(tag, -(Word{1} << 32))), tag, grades.of.data() + (v * kLanes));
    }
    std::size_t column = 0;
    for (const VectorColumns own : std::span(vector_columns_).first(vector_count_)) {
      Word least = kNone;
      for (; column < own.end; ++column) least = std::min(least, grades.of[column]);
      if (kHasBand && least == kNone) continue;
      Grade& cell = cells.at(a, own.vector);
      cell = std::min(cell, static_cast<Grade>(least - (kStart << 32)));
    }
  }

  WordRow numbers_{};
  WordRow counts_{};
  std::array<VectorColumns, kTileColumns> vector_columns_{};
  std::size_t vector_count_ = 0;
  Band band_;
  Panel<M> panel_;
};

template <class M, bool kHasBand>
void scan_panels(const Cells& cells, const Block& subblock) {
  const Search& search = cells.search;
  const Block& frame = cells.block;
  std::vector<Slice> rows = list_slices(search.options, search.a, subblock.a, subblock.window_a, frame.window_a);
  const std::vector<Slice> columns =
      list_slices(search.options, search.b, subblock.b, subblock.window_b, frame.window_b);
  if (rows.empty()) return;
  const std::size_t row_count = rows.size();
  rows.resize(round_up(row_count, kTileRows), rows.back());

  const Band band = search.band.within(subblock.band);
  SlicePanel<M, kHasBand> panel(search.options.slicing.size_bytes, band.counted_from(frame.window_a, frame.window_b));
  std::size_t rows_needed = 0;
  for (std::size_t first = 0; first < columns.size(); first += kTileColumns) {
    const auto some = std::span(columns).subspan(first, std::min(kTileColumns, columns.size() - first));
    while (rows_needed < row_count && search.counts(rows[rows_needed].vector, some.back().vector)) ++rows_needed;
    panel.pack(some);
    panel.scan(cells, std::span(rows).first(rows_needed));
  }
}

}  // namespace

void tiles(const Cells& cells, const Block& subblock) {  // NOLINT(misc-use-internal-linkage)
  const bool has_band = cells.search.band.within(subblock.band).has_an_end();
  with_metric(cells.search.options.metric,
              [&]<class M>(M) { return has_band ? &scan_panels<M, true> : &scan_panels<M, false>; })(cells, subblock);
}

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(tiles);

void simd::scan_tiles(const Cells& cells, const Block& subblock) { HWY_DYNAMIC_DISPATCH(tiles)(cells, subblock); }

}  // namespace minima::slices
#endif
