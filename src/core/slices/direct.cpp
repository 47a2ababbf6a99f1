// One slice pair after another. Nothing is reused, so loads and the sum across lanes bound it.
#include <algorithm>
#include <cstdint>

#include "core/slices/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/direct.cpp"
#include <hwy/foreach_target.h>

#include "core/slices/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

template <class M>
void scan_pair(const Cells& cells, const Block& piece, std::uint32_t a, std::uint32_t b) {
  const Options& options = cells.search.options;
  const PairSlices frame(cells.search, cells.block, a, b);
  const PairSlices slices(cells.search, piece, a, b);
  const auto [size, shift] = slices.slicing;
  const Range rows = slices.rows();
  Key best = cells.at(a, b);
  for (std::uint32_t i = rows.begin; i < rows.end; ++i) {
    const std::uint8_t* const slice_a = cells.search.a.data(a) + (std::size_t{i} * shift);
    if (!is_active(options, slice_a, size)) continue;
    const Range columns = slices.columns(i);
    for (std::uint32_t j = columns.begin; j < columns.end; ++j) {
      const std::uint8_t* const slice_b = cells.search.b.data(b) + (std::size_t{j} * shift);
      const Key key = make_key(slice_sum<M>(slice_a, slice_b, size), frame.position(i, j));
      if (key < best && is_active(options, slice_b, size)) best = key;
    }
  }
  cells.at(a, b) = best;
}

}  // namespace

void direct(const Cells& cells, const PlannedBlock& piece) {  // NOLINT(misc-use-internal-linkage)
  const Search& search = cells.search;
  const auto scan = with_metric(search.options.metric, []<class M>(M) { return &scan_pair<M>; });
  for (std::uint32_t a = piece.block.a.begin; a < piece.block.a.end; ++a) {
    for (std::uint32_t b = piece.block.b.begin; b < piece.block.b.end; ++b) {
      if (search.counts(a, b) && piece.work.leaves_to_direct(search, a, b)) scan(cells, piece.block, a, b);
    }
  }
}

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(direct);

void simd::scan_direct(const Cells& cells, const PlannedBlock& piece) { HWY_DYNAMIC_DISPATCH(direct)(cells, piece); }

}  // namespace minima::slices
#endif
