// The task of ordering some stops, given the costs between them. All that is constexpr also runs on the GPU.
//
// On a graph with turns, what a leg costs depends on how the route has arrived at its start. So each stop has one or
// more *stances*, and a tour takes exactly one stance of each. Without turns a stop has one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/range.hpp"

namespace minima::tours {

inline constexpr std::uint32_t kMostExactStops = 22;
inline constexpr std::uint32_t kMostStops = 2000;

// The stops between the tour's two ends count from 0, and their stances too. One more stance, `home`, stands for both
// ends: its row has the costs from the first stop, and its column those to the last.
//
// A leg without a route costs infinity. The cost of one that starts with a forbidden U-turn has its sign bit set. The
// best tour has the fewest of those, and then the least sum of magnitudes.
struct Tour {
  std::span<const std::uint32_t> first_stances;  // of each stop, and then `home`; strictly ascending from 0
  std::span<const double> costs;                 // a square of home + 1 rows; those within one stop mean nothing

  [[nodiscard]] constexpr std::uint32_t stops() const { return static_cast<std::uint32_t>(first_stances.size() - 1); }
  [[nodiscard]] constexpr std::uint32_t home() const { return first_stances.back(); }
  [[nodiscard]] constexpr Range stances_of(std::uint32_t stop) const {
    return {.begin = first_stances[stop], .end = first_stances[stop + 1]};
  }
  [[nodiscard]] constexpr double cost(std::uint32_t from, std::uint32_t to) const {
    return costs[(from * (std::size_t{home()} + 1)) + to];
  }
};

}  // namespace minima::tours
