#include "core/paths/tour.hpp"

#include <memory>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/zeroed_array.hpp"

namespace minima::tours {
namespace {

constexpr std::uint32_t kSetsPerStep = 1 << 14;

// Fills the sets in numerical order. Every set then comes after its subsets, and each row of the table is read and
// written from front to back.
Steps find_order(Output& output, Tour tour) {
  const ZeroedArray<double> table(table_size(tour));
  const std::uint32_t count = 1U << tour.others;
  output.expect_work(count);
  for (std::uint32_t set = 0; set < count; ++set) {
    fill_entries(tour, set, table.view().data());
    if ((set + 1) % kSetsPerStep != 0) continue;
    output.set_work_done(set);
    co_await next_step();
  }
  output.claim<Order>(1).front() = best_order(tour, table.view().data());
}

Cost estimate_cost(Input input, const Context& /*context*/) {
  const std::size_t size = table_size(tour_in(input));
  return {.cpu_ms = machine::kTourEntry.on_cpu(static_cast<double>(size), 1),
          .gpu_ms = machine::kTourEntry.on_gpu(static_cast<double>(size)),
          .memory_bytes = size * sizeof(double)};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& /*context*/) {
  return Job::of(find_order, tour_in(input));
}

}  // namespace

Tour tour_in(Input input) {
  const auto tour = input.next_value<Tour>();
  if (tour.others == 0 || tour.others >= kMostStops) throw Input::malformed();
  return tour;
}

constinit const Operation kOperation{.name = "tour", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::tours
