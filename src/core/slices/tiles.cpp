// All slices of one side against all of the other, on the CPU: the tiles of panel-inl.hpp, and the minima of their sums.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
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

// A lane without a slice pair. A tile's sums have only 24 bits.
constexpr Word kNone = hwy::LimitsMax<Word>();

// An active slice of the full size.
struct Slice {
  Line line;
  std::uint32_t vector;
  std::uint32_t number;  // among its vector's slices in the cells' block
  std::uint32_t count;   // of those slices
  bool ends_vector;      // within the piece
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
                      .vector = vector,
                      .number = i - frame.begin,
                      .count = frame.below(all).size(),
                      .ends_vector = false});
    }
    if (!list.empty()) list.back().ends_vector = true;
  }
  return list;
}

// Up to kTileColumns slices of b.
template <class M>
class SlicePanel {
 public:
  // The band is on the slices' numbers in the cells' block.
  SlicePanel(std::uint32_t size_bytes, std::optional<Band> band) : band_(band), panel_(size_bytes) {}

  void pack(std::span<const Slice> columns) {
    columns_ = columns;
    panel_.pack(columns);
    for (std::size_t column = 0; column < columns.size(); ++column) numbers_.of[column] = columns[column].number;
  }

  // `rows` ends with the last slice of a vector, and has readable slices beyond it up to a multiple of kTileRows.
  void scan(const Cells& cells, std::span<const Slice> rows) const {
    TileRow best = filled_row(kNone);
    for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
      const Tile sums = panel_.sum_tile(rows.data() + first, 0);
#pragma GCC unroll 8
      for (std::size_t row = 0; row < kTileRows; ++row) {
        if (first + row == rows.size()) return;
        const Slice& slice = rows[first + row];
        for (std::size_t v = 0; v < kTileVectors; ++v)
          best[v] = hn::Min(best[v], keys_of(sums[row][v], slice.number, v));
        if (slice.ends_vector) {
          lower_cells(cells, slice.vector, best);
          best = filled_row(kNone);
        }
      }
    }
  }

 private:
  // Each column's sum above the row's number.
  HWY_INLINE Vector keys_of(Vector sums, Word row, std::size_t v) const {
    const Words tag;
    const Vector keys = hn::Or(hn::ShiftLeft<32>(sums), hn::Set(tag, row));
    if (!band_) return keys;
    const Vector columns = hn::Load(tag, numbers_.of.data() + (v * kLanes));
    const auto outside =
        hn::Or(hn::Lt(columns, hn::Set(tag, row + band_->least)), hn::Gt(columns, hn::Set(tag, row + band_->most)));
    return hn::IfThenElse(outside, hn::Set(tag, kNone), keys);
  }

  // Each lane of `best` holds the least of a column's keys.
  HWY_INLINE void lower_cells(const Cells& cells, std::uint32_t a, const TileRow& best) const {
    WordRow lanes;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t v = 0; v < kTileVectors; ++v) hn::Store(best[v], Words(), lanes.of.data() + (v * kLanes));
    Key least = kNoKey;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const Slice& slice = columns_[column];
      const auto lane = static_cast<Key>(lanes.of[column]);
      const Key key = make_key(sum_of(lane), (position_of(lane) * slice.count) + slice.number);
      least = std::min(least, lane == kNone ? kNoKey : key);
      if (slice.ends_vector || column + 1 == columns_.size()) {
        Key& cell = cells.at(a, slice.vector);
        cell = std::min(cell, least);
        least = kNoKey;
      }
    }
  }

  WordRow numbers_{};
  std::optional<Band> band_;
  Panel<M> panel_;
  std::span<const Slice> columns_;
};

template <class M>
void scan_panels(const Cells& cells, const Block& piece) {
  const Search& search = cells.search;
  const Block& frame = cells.block;
  std::vector<Slice> rows = list_slices(search.options, search.a, piece.a, piece.window_a, frame.window_a);
  const std::vector<Slice> columns = list_slices(search.options, search.b, piece.b, piece.window_b, frame.window_b);
  if (rows.empty()) return;
  const std::size_t row_count = rows.size();
  rows.resize(round_up(row_count, kTileRows), rows.back());

  const Band band = search.band.within(piece.band);
  SlicePanel<M> panel(search.options.slicing.size_bytes,
                 band.has_an_end() ? std::optional(band.counted_from(frame.window_a, frame.window_b)) : std::nullopt);
  std::size_t rows_needed = 0;
  for (std::size_t first = 0; first < columns.size(); first += kTileColumns) {
    const auto some = std::span(columns).subspan(first, std::min(kTileColumns, columns.size() - first));
    while (rows_needed < row_count && search.counts(rows[rows_needed].vector, some.back().vector)) ++rows_needed;
    panel.pack(some);
    panel.scan(cells, std::span(rows).first(rows_needed));
  }
}

}  // namespace

void tiles(const Cells& cells, const Block& piece) {  // NOLINT(misc-use-internal-linkage)
  with_metric(cells.search.options.metric, []<class M>(M) { return &scan_panels<M>; })(cells, piece);
}

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(tiles);

void simd::scan_tiles(const Cells& cells, const Block& piece) { HWY_DYNAMIC_DISPATCH(tiles)(cells, piece); }

}  // namespace minima::slices
#endif
