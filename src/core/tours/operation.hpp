#pragma once

#include <cstdint>

#include "core/job.hpp"
#include "core/tours/exact.hpp"

namespace minima::tours {

// Its input is a Tour's costs, and then its first_stances. It returns a Leg to each stop and one to the tour's end, or
// none if it finds no tour. The order is the best one if is_exact().
extern const Operation kOperation;

struct Leg {
  std::uint64_t stop;  // Tour::stops() for the end
  double cost;

  bool operator==(const Leg&) const = default;
};

Tour tour_in(Input input);
constexpr bool is_exact(const Tour& tour) { return tour.stops() < kMostExactStops; }

Steps deliver_best_order(Output& output, Tour tour, Solve solve);

}  // namespace minima::tours
