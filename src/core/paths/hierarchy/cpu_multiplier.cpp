// The min-plus product on the CPU. A task is a tile of a few starts against some ends. Each end's labels are loaded
// once for the whole tile, while the starts' labels stay in the cache. A pair takes about a dozen SIMD vectors, and
// mispredicting the end of that loop costs about as much as adding them.
#include <algorithm>
#include <vector>

#include "core/paths/hierarchy/matrix.hpp"
#include "core/stepwise.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/paths/hierarchy/cpu_multiplier.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::paths::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The least a[i] + b[i]. The last SIMD vector may overlap the one before it, which does not change a minimum.
HWY_INLINE double least_sum(const double* a, const double* b, std::size_t count) {
  const hn::ScalableTag<double> tag;
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  if (count < kLanes) {
    double least = kInfinity;
    for (std::size_t i = 0; i < count; ++i) least = std::min(least, a[i] + b[i]);
    return least;
  }
  const auto sums = [&](std::size_t i) HWY_ATTR { return hn::Add(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i)); };
  auto even = sums(count - kLanes);
  auto odd = sums(count >= 2 * kLanes ? count - (2 * kLanes) : 0);
  for (std::size_t i = 0; i + (2 * kLanes) < count; i += 2 * kLanes) {
    even = hn::Min(even, sums(i));
    odd = hn::Min(odd, sums(i + kLanes));
  }
  return hn::GetLane(hn::MinOfLanes(tag, hn::Min(even, odd)));
}

// The least sum of two climbs' lengths among the depths at which their labels add up to `cost`.
HWY_INLINE double least_length(const ClimbView& a, const Climb& up, const ClimbView& b, const Climb& down,
                               double cost) {
  const std::size_t count = shared_depths(a, up, b, down);
  const auto least_of = [&](auto tag) HWY_ATTR {
    const auto sums = [&](const double* x, const double* y, std::size_t i) HWY_ATTR {
      return hn::Add(hn::LoadU(tag, x + up.first_label + i), hn::LoadU(tag, y + down.first_label + i));
    };
    auto least = hn::Set(tag, kInfinity);
    for (std::size_t next = 0; next < count; next += hn::MaxLanes(tag)) {
      const std::size_t i = std::min(next, count - hn::MaxLanes(tag));
      least = hn::IfThenElse(hn::Eq(sums(a.labels, b.labels, i), hn::Set(tag, cost)),
                             hn::Min(least, sums(a.lengths, b.lengths, i)), least);
    }
    return hn::GetLane(hn::MinOfLanes(tag, least));
  };
  const hn::ScalableTag<double> wide;
  return count < hn::MaxLanes(wide) ? least_of(hn::CappedTag<double, 1>()) : least_of(wide);
}

// The least of(up, down) over the climbs of one start and one end.
template <class Of>
HWY_INLINE double least_over(const ClimbView& starts, std::uint32_t row, std::span<const Climb> downs, const Of& of) {
  double least = kInfinity;
  for (std::uint32_t number = starts.first_climbs[row]; number < starts.first_climbs[row + 1]; ++number) {
    for (const Climb& down : downs) least = std::min(least, of(starts.climbs[number], down));
  }
  return least;
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): HWY_EXPORT names it
void multiply_tile(const ClimbView& starts, Range rows, const ClimbView& ends, Range columns, std::size_t width,
                   bool has_lengths, double* costs) {
  for (std::uint32_t column = columns.begin; column < columns.end; ++column) {
    const std::span<const Climb> downs(ends.climbs + ends.first_climbs[column],
                                       ends.climbs + ends.first_climbs[column + 1]);
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      const double cost = least_over(starts, row, downs, [&](const Climb& up, const Climb& down) HWY_ATTR {
        return least_sum(starts.labels + up.first_label, ends.labels + down.first_label,
                         shared_depths(starts, up, ends, down));
      });
      double* const cell = costs + (row * width * (has_lengths ? 2 : 1)) + column;
      *cell = cost;
      if (!has_lengths) continue;
      const auto length_by = [&](const Climb& up, const Climb& down)
                                 HWY_ATTR { return least_length(starts, up, ends, down, cost); };
      cell[width] = cost < kInfinity ? least_over(starts, row, downs, length_by) : kInfinity;
    }
  }
}

}  // namespace minima::paths::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::paths {

HWY_EXPORT(multiply_tile);

namespace {

class CpuMultiplier final : public Multiplier {
 public:
  explicit CpuMultiplier(Workers& workers) : workers_(&workers) {}

  [[nodiscard]] std::uint64_t strip_costs() const override { return std::uint64_t{workers_->count()} << 17; }

  Steps take_ends(const Climbs& ends) override {
    ends_ = &ends;
    return {};
  }

  Steps multiply(const Climbs& starts) override {
    constexpr std::uint32_t kRows = 16;
    constexpr std::uint32_t kColumns = 256;
    const std::uint32_t across = divide_up(ends_->size(), kColumns);
    co_await grow_in_steps(costs_, std::size_t{starts.size()} * ends_->size() * (starts.has_lengths() ? 2 : 1));
    co_await tasks_in_steps(*workers_, std::size_t{divide_up(starts.size(), kRows)} * across, [&](std::size_t task) {
      const Range rows = Range{0, starts.size()}.piece(static_cast<std::uint32_t>(task / across) * kRows, kRows);
      const Range columns =
          Range{0, ends_->size()}.piece(static_cast<std::uint32_t>(task % across) * kColumns, kColumns);
      HWY_DYNAMIC_DISPATCH(multiply_tile)(starts.view(), rows, ends_->view(), columns, ends_->size(),
                                          starts.has_lengths(), costs_.data());
    });
  }

  void read(std::size_t first, std::span<double> costs) const override {
    std::ranges::copy(std::span(costs_).subspan(first, costs.size()), costs.begin());
  }

 private:
  Workers* workers_;
  const Climbs* ends_ = nullptr;
  std::vector<double> costs_;
};

}  // namespace

std::unique_ptr<Multiplier> make_cpu_multiplier(Workers& workers) { return std::make_unique<CpuMultiplier>(workers); }

}  // namespace minima::paths
#endif
