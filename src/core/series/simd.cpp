// The sums over one pair's samples are plain loops, which the compiler vectorizes anew for each instruction set. A row
// of a patch takes five loads, a store and six operations for each vector of pairs, and the loads bound it.
#include "core/series/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/series/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::series::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Advances the sums to a row, and calls take(tag, i, floors) for each vector of its pairs, from column i on.
template <bool Normalized, class Take>
HWY_INLINE void advance(const Strip strip, const StripRow row, const Take& take) {
  const hn::CappedTag<double, kStripLanes> tag;
  constexpr std::uint32_t kLanes = hn::MaxLanes(tag);
  const auto x = hn::Set(tag, row.terms.x);
  const auto y = hn::Set(tag, row.terms.y);
  const auto weight = hn::Set(tag, row.terms.weight);
  const auto base = hn::Set(tag, Normalized ? 1 - row.tolerance : row.terms.weight - row.tolerance);
  for (std::uint32_t i = 0; i < strip.count; i += kLanes) {
    const auto before = hn::LoadU(tag, row.sums + i);
    auto sum = before;
    if constexpr (Normalized) {
      sum = hn::MulAdd(x, hn::LoadU(tag, strip.y + i), hn::MulAdd(y, hn::LoadU(tag, strip.x + i), sum));
    } else {
      const auto leaving = hn::Sub(x, hn::LoadU(tag, strip.x + i));
      const auto entering = hn::Sub(y, hn::LoadU(tag, strip.y + i));
      sum = hn::MulAdd(entering, entering, hn::NegMulAdd(leaving, leaving, sum));
    }
    if (HWY_UNLIKELY(i < row.fresh))
      sum = hn::IfThenElse(hn::FirstN(tag, std::min(row.fresh - i, kLanes)), before, sum);
    hn::StoreU(sum, tag, row.sums + i);

    const auto other = hn::LoadU(tag, strip.weights + i);
    take(tag, i, Normalized ? hn::NegMulAdd(hn::Mul(sum, other), weight, base) : hn::Add(hn::Add(sum, other), base));
  }
}

template <bool Normalized>
HWY_INLINE std::uint32_t scan(const Strip strip, const StripRow row, std::uint32_t* columns, double* floors) {
  std::uint32_t found = 0;
  advance<Normalized>(strip, row, [&](auto tag, std::uint32_t i, auto floor) HWY_ATTR {
    const auto ceiling = hn::Max(hn::Set(tag, row.ceiling), hn::LoadU(tag, strip.ceilings + i));
    if (HWY_LIKELY(hn::AllFalse(tag, hn::Le(floor, ceiling)))) return;
    std::array<double, hn::MaxLanes(decltype(tag)())> lanes{};
    hn::StoreU(floor, tag, lanes.data());
    for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
      columns[found] = i + lane;
      floors[found] = lanes[lane];
      found += lanes[lane] <= std::max(row.ceiling, strip.ceilings[i + lane]) ? 1U : 0U;
    }
  });
  return found;
}

template <bool Normalized>
HWY_INLINE void lower(const Strip strip, const StripRow row, double* least) {
  advance<Normalized>(strip, row, [least](auto tag, std::uint32_t i, auto floor) HWY_ATTR {
    const auto before = hn::LoadU(tag, least + i);
    hn::StoreU(hn::IfThenElse(hn::Lt(floor, before), floor, before), tag, least + i);
  });
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage): HWY_EXPORT names them
HWY_FLATTEN void scales(const double* samples, std::uint32_t size, Range run, Scale* out) {
  for (std::uint32_t window = run.begin; window < run.end; ++window)
    out[window] = plain_scale_of(samples + window, size);
}

HWY_FLATTEN void distances(const Window& pattern, const double* samples, Options options, Range run, double* out) {
  const Window own = pattern;
  for (std::uint32_t window = run.begin; window < run.end; ++window) {
    out[window] = distance_to(own, samples + window, options.size, options.normalized);
  }
}

HWY_FLATTEN double one_sum(const Join& join, std::uint32_t row, std::uint32_t column) {
  return join.sum_at(row, column);
}

HWY_FLATTEN double one_distance(const Join& join, std::uint32_t row, std::uint32_t column) {
  return distance_of(join.rows.at(row), join.columns.at(column), join.size, join.normalized);
}

HWY_FLATTEN std::uint32_t one_row(bool normalized, const Strip& strip, const StripRow& row, std::uint32_t* columns,
                                  double* floors) {
  return normalized ? scan<true>(strip, row, columns, floors) : scan<false>(strip, row, columns, floors);
}

HWY_FLATTEN void one_row_of_floors(bool normalized, const Strip& strip, const StripRow& row, double* least) {
  normalized ? lower<true>(strip, row, least) : lower<false>(strip, row, least);
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::series::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::series {

HWY_EXPORT(scales);
HWY_EXPORT(distances);
HWY_EXPORT(one_sum);
HWY_EXPORT(one_distance);
HWY_EXPORT(one_row);
HWY_EXPORT(one_row_of_floors);

void find_scales(const double* samples, std::uint32_t size, Range run, Scale* out) {
  HWY_DYNAMIC_DISPATCH(scales)(samples, size, run, out);
}

void find_distances(const Window& pattern, const double* samples, Options options, Range run, double* out) {
  HWY_DYNAMIC_DISPATCH(distances)(pattern, samples, options, run, out);
}

double pair_sum(const Join& join, std::uint32_t row, std::uint32_t column) {
  return HWY_DYNAMIC_DISPATCH(one_sum)(join, row, column);
}

double pair_distance(const Join& join, std::uint32_t row, std::uint32_t column) {
  return HWY_DYNAMIC_DISPATCH(one_distance)(join, row, column);
}

std::uint32_t scan_row(bool normalized, const Strip& strip, const StripRow& row, std::uint32_t* columns,
                       double* floors) {
  return HWY_DYNAMIC_DISPATCH(one_row)(normalized, strip, row, columns, floors);
}

void lower_floors(bool normalized, const Strip& strip, const StripRow& row, double* least) {
  HWY_DYNAMIC_DISPATCH(one_row_of_floors)(normalized, strip, row, least);
}

}  // namespace minima::series
#endif
