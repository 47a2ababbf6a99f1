#include "core/series/clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/error.hpp"

namespace minima::series {

Clock::Clock(std::span<Reading> readings, std::int64_t step, Interrupts interrupts)
    : readings_(readings), step_(step), interrupts_(interrupts) {
  constexpr std::size_t kMostTicksPerUsed = 10;
  interrupts_.sort(readings,
                   [](const Reading& one) { return std::pair(one.time, std::bit_cast<std::int64_t>(one.value)); });
  first_ = __int128{readings.front().time} + find_phase() - step;
  first_ += tick_of(readings.front().time) * step;

  std::size_t used = 0;
  for (std::span<const Reading> left = readings; !left.empty(); take_tick(left)) ++used;
  const __int128 ticks = tick_of(readings.back().time) + 1;
  if (ticks > __int128{kMostTicksPerUsed} * used) {
    throw Error(Failure::bad_argument,
                fmt::format("step leaves over 90% gaps: only {} of {} ticks have a reading", used, ticks),
                "Give a longer step, or leave out the rows whose times are far from the rest.");
  }
  tick_count_ = static_cast<std::size_t>(ticks);
}

// The distance from the first reading to its nearest tick. Angles count from that reading, so a clock without jitter
// gives exactly 0. So do times that are spread evenly over the step, and have no mean.
std::int64_t Clock::find_phase() {
  constexpr double kTurn = 2 * std::numbers::pi;
  constexpr double kRounding = 1e-9;
  const auto step = static_cast<std::uint64_t>(step_);
  double sines = 0;
  double cosines = 0;
  for (const Reading& reading : readings_) {
    interrupts_.tick();
    const std::uint64_t after =
        (static_cast<std::uint64_t>(reading.time) - static_cast<std::uint64_t>(readings_.front().time)) % step;
    const auto offset = static_cast<std::int64_t>(after > step / 2 ? after - step : after);
    const double angle = kTurn * static_cast<double>(offset) / static_cast<double>(step);
    sines += std::sin(angle);
    cosines += std::cos(angle);
  }
  if (std::hypot(sines, cosines) < kRounding * static_cast<double>(readings_.size())) return 0;
  const double phase = std::atan2(sines, cosines) / kTurn * static_cast<double>(step);
  return std::clamp(static_cast<std::int64_t>(std::floor(phase + 0.5 + kRounding)), -step_, step_);
}

// A time halfway between two ticks goes to the later.
__int128 Clock::tick_of(std::int64_t time) const { return (time - first_ + (step_ / 2)) / step_; }

std::span<const Reading> Clock::take_tick(std::span<const Reading>& left) {
  const __int128 next = first_ + ((tick_of(left.front().time) + 1) * step_) - (step_ / 2);
  std::size_t count = 0;
  for (; count < left.size() && left[count].time < next; ++count) interrupts_.tick();
  return std::exchange(left, left.subspan(count)).first(count);
}

// The sum's rounding errors are added up beside it, so that the mean of equal values is that value.
std::optional<double> Clock::mean_of(std::span<const Reading> readings) {
  // Huge values are scaled down by a power of two, so that their sum stays finite.
  const bool is_huge = std::ranges::any_of(readings, [](const Reading& one) { return std::fabs(one.value) > 0x1p900; });
  const double scale = is_huge ? 0x1p-64 : 1;
  double count = 0;
  double sum = 0;
  double lost = 0;
  for (const Reading& reading : readings) {
    interrupts_.tick();
    if (std::isnan(reading.value)) continue;
    const double value = reading.value * scale;
    const double before = std::exchange(sum, sum + value);
    lost += std::fabs(before) >= std::fabs(value) ? (before - sum) + value : (value - sum) + before;
    ++count;
  }
  if (count == 0) return std::nullopt;
  if (!std::isfinite(sum)) return sum;
  const double rough = sum / count;
  return (rough + ((std::fma(-rough, count, sum) + lost) / count)) / scale;
}

}  // namespace minima::series
