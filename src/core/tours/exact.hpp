// The best order of some stops, by the Held-Karp algorithm. All that is constexpr also runs on the GPU.
//
// The table has an entry for each set of stops and each stance of a stop outside that set. It holds the least cost of
// leaving the first stop, visiting the set in any order, and then arriving in that stance. A set's entries follow from
// those of the sets with one stop fewer.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/bytes.hpp"
#include "core/paths/label.hpp"
#include "core/steps.hpp"
#include "core/tours/tour.hpp"

namespace minima::tours {

struct Order {
  double cost = paths::kInfinity;
  std::array<std::uint32_t, kMostExactStops> stances{};  // in the tour's order; valid if the cost is finite
};

// A tour of at least one stop between its ends, whose costs are all to be added up as they are. Stop i is bit i of a
// set.
struct ExactTour {
  // The entries of this many stances are computed at once, in registers.
  static constexpr std::uint32_t kLanes = kMostExactStops;

  std::uint32_t stops = 0;
  std::uint32_t home = 0;
  std::array<std::uint32_t, kMostExactStops> first_stances{};
  const double* costs = nullptr;  // home + 1 rows of pitch()

  static constexpr ExactTour shaped_as(const Tour& tour) {
    ExactTour made{.stops = tour.stops(), .home = tour.home()};
    std::ranges::copy(tour.first_stances, made.first_stances.begin());
    return made;
  }

  [[nodiscard]] constexpr std::size_t pitch() const { return round_up(home + 1, kLanes); }
  [[nodiscard]] constexpr std::size_t cost_count() const { return (home + 1) * pitch(); }
  [[nodiscard]] constexpr const double* costs_from(std::uint32_t stance) const { return costs + (stance * pitch()); }

  // Each stance has a row of the table, with an entry for each set that lacks its stop. Rows are padded, since at a
  // stride of a power of two they would compete for the same few cache sets.
  [[nodiscard]] constexpr std::size_t row_length() const { return (std::size_t{1} << (stops - 1)) + 72; }
  [[nodiscard]] constexpr std::size_t table_size() const { return home * row_length(); }

  // The stop's own bit is removed from the set, so its value does not matter.
  [[nodiscard]] constexpr std::size_t entry_of(std::uint32_t set, std::uint32_t stop, std::uint32_t stance) const {
    const std::uint32_t below = (1U << stop) - 1;
    return (stance * row_length()) + ((set & below) | (set >> 1 & ~below));
  }
};

// Calls visit(stop, stance) for the stances of a set's stops, in ascending order.
template <class Visit>
constexpr void for_each_stance(const ExactTour& tour, std::uint32_t set, const Visit& visit) {
  for (std::uint32_t left = set; left != 0; left &= left - 1) {
    const auto stop = static_cast<std::uint32_t>(std::popcount(~left & (left - 1)));
    for (std::uint32_t stance = tour.first_stances[stop]; stance < tour.first_stances[stop + 1]; ++stance)
      visit(stop, stance);
  }
}

constexpr void fill_entries(const ExactTour& tour, std::uint32_t set, double* table) {
  std::uint32_t next_stop = 0;
  for (std::uint32_t first = 0; first < tour.home; first += ExactTour::kLanes) {
    std::array<double, ExactTour::kLanes> least{};
    for (std::uint32_t lane = 0; lane < least.size(); ++lane)
      least[lane] = set == 0 ? tour.costs_from(tour.home)[first + lane] : paths::kInfinity;
    for_each_stance(tour, set, [&](std::uint32_t stop, std::uint32_t last) {
      const double before = table[tour.entry_of(set, stop, last)];
      const double* const legs = tour.costs_from(last) + first;
      for (std::uint32_t lane = 0; lane < least.size(); ++lane)
        least[lane] = std::min(least[lane], before + legs[lane]);
    });
    for (std::uint32_t lane = 0; lane < least.size(); ++lane) {
      if (first + lane >= tour.home) continue;
      next_stop += first + lane == tour.first_stances[next_stop + 1] ? 1U : 0U;
      if ((set >> next_stop & 1) == 0) table[tour.entry_of(set, next_stop, first + lane)] = least[lane];
    }
  }
}

// Traces the best order through the filled table, from the last stop back. On a tie the stance with the greatest number
// comes later.
constexpr Order best_order(const ExactTour& tour, const double* table) {
  Order order;
  std::uint32_t set = (1U << tour.stops) - 1;
  std::uint32_t next = tour.home;
  for (std::uint32_t place = tour.stops; place-- > 0;) {
    double least = paths::kInfinity;
    std::uint32_t taken = 0;
    for_each_stance(tour, set, [&](std::uint32_t stop, std::uint32_t stance) {
      const double cost = table[tour.entry_of(set, stop, stance)] + tour.costs_from(stance)[next];
      if (cost > least) return;
      least = cost;
      taken = stop;
      order.stances[place] = stance;
    });
    if (next == tour.home) order.cost = least;
    next = order.stances[place];
    set &= ~(1U << taken);
  }
  return order;
}

// Fills the table on one device, and traces the order. The tour's costs are on the host.
using Solve = std::function<Steps(const ExactTour& tour, Order& order)>;

// Fills `stances` with one stance of each stop, in the best order; or with none, if every order has an infinite leg.
Steps find_best_order(Tour tour, Solve solve, std::vector<std::uint32_t>& stances);

}  // namespace minima::tours
