// Puts readings that came at any times on the ticks of a regular clock.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/interrupts.hpp"

namespace minima::series {

struct Reading {
  std::int64_t time;
  double value;  // NaN if it is missing
};

// The ticks are `step` apart, at the circular mean of the readings' times modulo `step`. They run from the first
// reading's nearest to the last one's. No result depends on the order in which the readings came.
class Clock {
 public:
  // Sorts the readings, which must not be empty and must outlive the clock. `step` must be positive. Throws if over 90%
  // of the ticks would have no reading.
  Clock(std::span<Reading> readings, std::int64_t step, Interrupts interrupts);

  [[nodiscard]] std::size_t tick_count() const { return tick_count_; }
  // The first and the last tick may lie up to half a step outside the readings' type.
  [[nodiscard]] __int128 time_of(std::size_t tick) const { return first_ + (static_cast<__int128>(tick) * step_); }

  // Calls visit(tick, mean) for each tick that has a reading with a value, in their order.
  template <class Visit>
  void for_each_mean(const Visit& visit) {
    for (std::span<const Reading> left = readings_; !left.empty();) {
      const auto tick = static_cast<std::size_t>(tick_of(left.front().time));
      if (const std::optional<double> mean = mean_of(take_tick(left))) visit(tick, *mean);
    }
  }

 private:
  [[nodiscard]] std::int64_t find_phase();
  [[nodiscard]] __int128 tick_of(std::int64_t time) const;
  // Takes the first tick's readings off `left`.
  std::span<const Reading> take_tick(std::span<const Reading>& left);
  std::optional<double> mean_of(std::span<const Reading> readings);

  std::span<const Reading> readings_;
  std::int64_t step_;
  Interrupts interrupts_;
  __int128 first_ = 0;
  std::size_t tick_count_ = 0;
};

}  // namespace minima::series
