// A forbidden U-turn is counted by adding a *fine* to its leg, which is more than the best tour costs without fines.
#include "core/tours/exact.hpp"

#include <cmath>
#include <utility>

namespace minima::tours {
namespace {

// A greater fine would round away digits of the costs that it is added to.
constexpr double kMostFinePerCost = 1024;

// A power of two, so that sums of whole costs stay exact.
double fine_above(double cost) { return cost > 0 ? std::ldexp(1.0, std::min(std::ilogb(cost), 1000) + 1) : 1; }

std::vector<double> fined_costs(const Tour& tour, std::size_t pitch, double fine) {
  std::vector<double> costs((tour.home() + 1) * pitch, paths::kInfinity);
  for (std::uint32_t from = 0; from <= tour.home(); ++from) {
    for (std::uint32_t to = 0; to <= tour.home(); ++to) {
      const double cost = tour.cost(from, to);
      costs[(from * pitch) + to] = std::signbit(cost) ? fine - cost : cost;
    }
  }
  return costs;
}

}  // namespace

// The first fine follows from the dearest leg. If that turns out far too high, the tour that was found gives a lower
// one.
Steps find_best_order(Tour tour, Solve solve, std::vector<std::uint32_t>& stances) {
  double dearest = 0;
  for (const double cost : tour.costs) dearest = std::isfinite(cost) ? std::max(dearest, std::abs(cost)) : dearest;
  for (double fine = fine_above(dearest * (tour.stops() + 1));;) {
    ExactTour exact = ExactTour::shaped_as(tour);
    const std::vector<double> costs = fined_costs(tour, exact.pitch(), fine);
    exact.costs = costs.data();
    Order order;
    co_await solve(exact, order);
    if (order.cost == paths::kInfinity) co_return;
    stances.assign(order.stances.begin(), order.stances.begin() + tour.stops());

    double sum = 0;
    std::uint32_t last = tour.home();
    for (const std::uint32_t stance : stances) sum += std::abs(tour.cost(std::exchange(last, stance), stance));
    sum += std::abs(tour.cost(last, tour.home()));
    if (order.cost < fine || sum == 0 || fine <= kMostFinePerCost * sum) co_return;
    fine = fine_above(sum);
  }
}

}  // namespace minima::tours
