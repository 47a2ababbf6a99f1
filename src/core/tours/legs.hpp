// What the search for a short tour knows about legs: their costs as integers, and which are worth trying.
//
// Here `home` counts as one more stop, the last, with a single stance. So every tour is a cycle.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "core/stepwise.hpp"
#include "core/tours/tour.hpp"

namespace minima::tours::heuristic {

// Sums of weights are exact, so the search cannot go round in circles on rounding errors.
using Weight = std::int64_t;

inline constexpr Weight kNoWeight = std::numeric_limits<Weight>::max();
inline constexpr Weight kUTurnWeight = Weight{1} << 39;
// It outweighs a U-turn on every leg, yet a whole tour of such legs can be summed.
inline constexpr Weight kNoRouteWeight = Weight{1} << 51;
static_assert(kMostStops + 1 < (1 << 11));

inline Range stances_or_home(Tour tour, std::uint32_t stop) {
  return stop == tour.stops() ? Range{.begin = tour.home(), .end = tour.home() + 1} : tour.stances_of(stop);
}

// The sum of some legs, from their costs themselves. The lesser is the better.
struct Length {
  std::uint32_t missing_legs = 0;
  std::uint32_t u_turns = 0;
  double cost = 0;
  double rest = 0;  // what rounding took from `cost`: after a huge leg, all the ordinary ones

  [[nodiscard]] Length plus(double leg) const {
    if (std::isinf(leg)) return {missing_legs + 1, u_turns, cost, rest};
    const double sum = cost + std::abs(leg);
    const double lost = rest + (std::min(cost, std::abs(leg)) - (sum - std::max(cost, std::abs(leg))));
    const double total = sum + lost;
    return {missing_legs, u_turns + (std::signbit(leg) ? 1 : 0), total, lost - (total - sum)};
  }

  auto operator<=>(const Length&) const = default;
};

// Turns costs into weights, with a resolution that suits tours like a known one.
//
// A weight is the sum of two parts, each proportional to the cost up to a limit. The coarse part covers all that a
// better tour could contain. The fine part keeps ordinary legs apart if the known tour has a huge one.
class Scale {
 public:
  // `known` has a stance of each stop, and home.
  Scale(Tour tour, std::span<const std::uint32_t> known) {
    std::vector<double> costs;
    double length = 0;
    for (std::size_t i = 0; i < known.size(); ++i) {
      const double cost = std::abs(tour.cost(known[i], known[(i + 1) % known.size()]));
      if (cost == 0 || std::isinf(cost)) continue;
      costs.push_back(cost);
      length += cost;
    }
    std::ranges::sort(costs);
    const double median = costs.empty() ? 0 : costs[(costs.size() - 1) / 2];
    coarse_ = part(2 * length, kCoarseUnits);
    fine_ = part(kOrdinaryMedians * median, kFineUnits);
  }

  [[nodiscard]] Weight weigh(double cost) const {
    if (std::isinf(cost)) return kNoRouteWeight;
    const double size = std::abs(cost);
    return static_cast<Weight>(coarse_.units(size) + fine_.units(size)) + (std::signbit(cost) ? kUTurnWeight : 0);
  }

 private:
  static constexpr double kCoarseUnits = kUTurnWeight / 16.0;  // a U-turn outweighs the known tour many times
  static constexpr double kFineUnits = 1 << 22;                // too few to distort the coarse part
  static constexpr double kOrdinaryMedians = 1 << 10;          // a longer leg counts as huge

  struct Part {
    double limit = 0;
    double factor = 0;

    [[nodiscard]] double units(double cost) const { return std::min(cost, limit) * factor; }
  };

  static Part part(double limit, double units) {
    constexpr double kLeastLimit = 1e-290;  // keeps the factor finite
    limit = std::clamp(limit, kLeastLimit, std::numeric_limits<double>::max());
    return {.limit = limit, .factor = units / limit};
  }

  Part coarse_;
  Part fine_;
};

class Legs {
 public:
  Legs(Tour tour, Scale scale) : tour_(tour), scale_(scale), stops_(tour.stops() + 1) {}

  // Must have run before least() and neighbors() are used.
  Steps prepare(Workers& workers) {
    co_await grow_in_steps(least_, std::size_t{stops_} * stops_);
    co_await next_step();
    co_await tasks_in_steps(workers, stops_, [this](std::size_t stop) { fill_row(static_cast<std::uint32_t>(stop)); });
    co_await next_step();
    neighbors_.resize(stops_);
    co_await tasks_in_steps(workers, stops_, [this](std::size_t stop) {
      neighbors_[stop] = {choose_neighbors(static_cast<std::uint32_t>(stop), false),
                          choose_neighbors(static_cast<std::uint32_t>(stop), true)};
    });
    co_await next_step();
  }

  struct Neighbor {
    Weight least;
    std::uint32_t stop;
  };

  [[nodiscard]] std::uint32_t stops() const { return stops_; }
  [[nodiscard]] bool has_choice_of_stances() const { return tour_.home() > tour_.stops(); }
  [[nodiscard]] Range stances_of(std::uint32_t stop) const { return stances_or_home(tour_, stop); }
  [[nodiscard]] Weight between_stances(std::uint32_t from, std::uint32_t to) const {
    return scale_.weigh(tour_.cost(from, to));
  }

  // The least weight from any stance of `stop` to any of `other`, or the other way if `inward`.
  [[nodiscard]] Weight least(std::uint32_t stop, std::uint32_t other, bool inward) const {
    if (inward) std::swap(stop, other);
    return least_[(std::size_t{stop} * stops_) + other];
  }

  // A few stops to go to from `stop`, or to come from if `inward`. The nearest is first.
  [[nodiscard]] std::span<const Neighbor> neighbors(std::uint32_t stop, bool inward) const {
    return neighbors_[stop][inward ? 1 : 0];
  }

 private:
  static constexpr std::size_t kNearest = 5;
  static constexpr std::size_t kNeighbors = 10;

  void fill_row(std::uint32_t stop) {
    const Range own = stances_of(stop);
    for (std::uint32_t other = 0; other < stops_; ++other) {
      const Range others = stances_of(other);
      Weight least = kNoRouteWeight;
      for (std::uint32_t from = own.begin; from < own.end && other != stop; ++from) {
        for (std::uint32_t to = others.begin; to < others.end; ++to) least = std::min(least, between_stances(from, to));
      }
      least_[(std::size_t{stop} * stops_) + other] = least;
    }
  }

  [[nodiscard]] bool are_at_one_place(std::uint32_t a, std::uint32_t b) const {
    return least(a, b, false) == 0 && least(b, a, false) == 0;
  }

  // The nearest few, and then the nearest of those that do not lie behind a chosen one. Without the second kind, no
  // list would lead out of a cluster. One stop stands for all those at its place.
  [[nodiscard]] std::vector<Neighbor> choose_neighbors(std::uint32_t stop, bool inward) const {
    // Ties go to the stops that follow in number, so that stops at one place do not all choose the same.
    std::vector<Neighbor> left;
    for (std::uint32_t i = 1; i < stops_; ++i) {
      const std::uint32_t other = (inward ? stop + stops_ - i : stop + i) % stops_;
      left.push_back({.least = least(stop, other, inward), .stop = other});
    }
    std::vector<Neighbor> chosen;
    for (std::size_t applied = 0; !left.empty() && chosen.size() < kNeighbors;) {
      const auto nearest = std::ranges::min_element(left, {}, &Neighbor::least);
      chosen.push_back(*nearest);
      left.erase(nearest);
      std::erase_if(left, [&](const Neighbor& other) { return are_at_one_place(chosen.back().stop, other.stop); });
      for (; chosen.size() >= kNearest && applied < chosen.size(); ++applied) {
        std::erase_if(
            left, [&](const Neighbor& other) { return least(chosen[applied].stop, other.stop, inward) < other.least; });
      }
    }
    return chosen;
  }

  Tour tour_;
  Scale scale_;
  std::uint32_t stops_;
  std::vector<Weight> least_;
  std::vector<std::array<std::vector<Neighbor>, 2>> neighbors_;
};

}  // namespace minima::tours::heuristic
