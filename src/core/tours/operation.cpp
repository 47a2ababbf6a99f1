#include "core/tours/operation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "core/machine.hpp"
#include "core/tours/search.hpp"
#include "core/zeroed_array.hpp"

namespace minima::tours {
namespace {

constexpr std::uint64_t kSumsPerStep = 1 << 23;

// Fills the sets in numerical order. Every set then comes after its subsets, and each row of the table is read and
// written from front to back.
Steps solve_on_cpu(Output& output, const ExactTour& tour, Order& order) {
  const ZeroedArray<double> table(tour.table_size());
  const std::uint32_t count = 1U << tour.stops;
  const auto sets_per_step = divide_up<std::uint64_t>(kSumsPerStep, tour.cost_count());
  output.expect_work(count);
  for (std::uint32_t set = 0; set < count; ++set) {
    fill_entries(tour, set, table.view().data());
    if ((set + 1) % sets_per_step != 0) continue;
    output.set_work_done(set);
    co_await next_step();
  }
  order = best_order(tour, table.view().data());
}

// A sum that overflows counts as no tour.
Steps deliver_legs(Output& output, Tour tour, std::vector<std::uint32_t> stances) {
  if (stances.size() != tour.stops()) co_return;
  stances.push_back(tour.home());
  std::vector<Leg> legs;
  double sum = 0;
  for (std::uint32_t last = tour.home(); const std::uint32_t stance : stances) {
    const auto stop = std::ranges::upper_bound(tour.first_stances, stance) - tour.first_stances.begin() - 1;
    legs.push_back(
        {.stop = static_cast<std::uint64_t>(stop), .cost = std::abs(tour.cost(std::exchange(last, stance), stance))});
    sum += legs.back().cost;
  }
  if (std::isfinite(sum)) co_await output.deliver<Leg>(legs);
}

Steps deliver_short_order(Output& output, Tour tour, Workers* workers) {
  std::vector<std::uint32_t> stances;
  co_await find_short_order(tour, *workers, stances);
  co_await deliver_legs(output, tour, std::move(stances));
}

Cost estimate_tour(Input input, const Context& /*context*/) {
  const Tour tour = tour_in(input);
  if (!is_exact(tour)) return {.cpu_ms = machine::kShortTourMsPerStop * tour.stops(), .gpu_ms = paths::kInfinity};
  if (tour.stops() == 0) return {};
  const ExactTour exact = ExactTour::shaped_as(tour);
  const auto entries = static_cast<double>(exact.table_size() * exact.pitch()) / ExactTour::kLanes;
  return {.cpu_ms = machine::kTourEntry.on_cpu(entries, 1),
          .gpu_ms = machine::kTourEntry.on_gpu(entries),
          .memory_bytes = exact.table_size() * sizeof(double)};
}

Steps deliver_on_cpu(Output& output, Tour tour) {
  return deliver_best_order(output, tour, std::bind_front(solve_on_cpu, std::ref(output)));
}

std::unique_ptr<Job> start_tour(Input input, const Context& context) {
  const Tour tour = tour_in(input);
  return is_exact(tour) ? Job::of(deliver_on_cpu, tour) : Job::of(deliver_short_order, tour, context.workers);
}

}  // namespace

Steps deliver_best_order(Output& output, Tour tour, Solve solve) {
  std::vector<std::uint32_t> stances;
  if (tour.stops() > 0) co_await find_best_order(tour, std::move(solve), stances);
  co_await deliver_legs(output, tour, std::move(stances));
}

Tour tour_in(Input input) {
  const auto costs = input.next_array<double>();
  const Tour tour{.first_stances = input.next_array<std::uint32_t>(), .costs = costs};
  if (tour.first_stances.empty() || tour.first_stances.front() != 0 || tour.stops() >= kMostStops ||
      std::ranges::adjacent_find(tour.first_stances, std::greater_equal()) != tour.first_stances.end() ||
      costs.size() != (tour.home() + std::size_t{1}) * (tour.home() + std::size_t{1})) {
    throw Input::malformed();
  }
  return tour;
}

constinit const Operation kOperation{.name = "tour", .estimate = estimate_tour, .start_on_cpu = start_tour};

}  // namespace minima::tours
