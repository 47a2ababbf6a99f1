// The cheapest order in which to visit some stops, by the Held-Karp algorithm. All that is constexpr also runs on the
// GPU.
//
// The table has an entry for each set of stops and each stop outside that set. It holds the least cost of leaving the
// first stop, visiting the set in any order, and then arriving at the outside stop. A set's entries follow from those
// of the sets with one stop fewer.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "core/job.hpp"
#include "core/paths/label.hpp"

namespace minima::tours {

inline constexpr std::uint32_t kMostStops = 22;

// The job's whole input; its only record is an Order. The tour's first stop has the number `others`, so that the other
// stops count from 0 and stop i is bit i of a set.
struct Tour {
  std::uint32_t others = 0;  // the number of stops besides the first; at least 1
  bool round_trip = true;
  std::array<std::array<double, kMostStops>, kMostStops> costs{};  // from, to
};

struct Order {
  double cost = paths::kInfinity;
  std::array<std::uint32_t, kMostStops> stops{};  // the stops after the first, in order; valid if the cost is finite
};

// Each stop has a row of the table, with an entry for each set that lacks the stop. Rows are padded, since at a stride
// of a power of two they would compete for the same few cache sets.
constexpr std::size_t row_length(const Tour& tour) { return (std::size_t{1} << (tour.others - 1)) + 72; }
constexpr std::size_t table_size(const Tour& tour) { return tour.others * row_length(tour); }

// The index of the entry for a set and a stop. The stop's own bit is removed from the set, so its value does not
// matter.
constexpr std::size_t entry_of(const Tour& tour, std::uint32_t set, std::uint32_t stop) {
  const std::uint32_t below = (1U << stop) - 1;
  return (stop * row_length(tour)) + ((set & below) | (set >> 1 & ~below));
}

constexpr void fill_entries(const Tour& tour, std::uint32_t set, double* table) {
  std::array<double, kMostStops> least = tour.costs[tour.others];
  for (double& cost : least) cost = set == 0 ? cost : paths::kInfinity;
  for (std::uint32_t left = set; left != 0; left &= left - 1) {
    const auto last = static_cast<std::uint32_t>(std::popcount(~left & (left - 1)));
    const double before = table[entry_of(tour, set, last)];
    for (std::uint32_t next = 0; next < kMostStops; ++next)
      least[next] = std::min(least[next], before + tour.costs[last][next]);
  }
  for (std::uint32_t next = 0; next < kMostStops; ++next) {
    if (next < tour.others && (set >> next & 1) == 0) table[entry_of(tour, set, next)] = least[next];
  }
}

// Traces the best order through the filled table, from the last stop back. On a tie the stop with the greatest number
// comes later.
constexpr Order best_order(const Tour& tour, const double* table) {
  Order order;
  std::uint32_t set = (1U << tour.others) - 1;
  std::uint32_t next = tour.others;
  for (std::uint32_t place = tour.others; place-- > 0;) {
    double least = paths::kInfinity;
    for (std::uint32_t stop = 0; stop < tour.others; ++stop) {
      if ((set >> stop & 1) == 0) continue;
      const double onward = next == tour.others && !tour.round_trip ? 0 : tour.costs[stop][next];
      const double cost = table[entry_of(tour, set, stop)] + onward;
      if (cost <= least) order.stops[place] = stop;
      least = std::min(least, cost);
    }
    if (next == tour.others) order.cost = least;
    next = order.stops[place];
    set &= ~(1U << next);
  }
  return order;
}

Tour tour_in(Input input);

extern const Operation kOperation;

}  // namespace minima::tours
