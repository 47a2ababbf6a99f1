#include "core/workloads/walks.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/zeroed_array.hpp"

namespace minima::walks {
namespace {

constexpr std::uint32_t kRowsPerTask = 32;
constexpr std::uint32_t kTasksPerThread = 32;  // in a step

void advance_row(const double* before, double* after, std::uint32_t width, double p) {
  const double* const from = before + row_start(width);
  double* const to = after + row_start(width);
  for (std::size_t place = 1; place + 1 < width; ++place) to[place] = mix(from[place - 1], from[place + 1], p);
  for (const std::uint32_t end : {0U, width - 1}) to[end] = next_chance(before, width, end, p);
}

// Calls visit(width) from 1 to `widest`.
template <class Visit>
Steps for_each_row(Workers& workers, std::uint32_t widest, Visit visit) {
  for (std::uint32_t first = 1; first <= widest;) {
    const std::uint32_t end = std::min(first + (workers.count() * kTasksPerThread * kRowsPerTask), widest + 1);
    workers.run(divide_up(end - first, kRowsPerTask), [&](std::size_t task) {
      const std::uint32_t own = first + (static_cast<std::uint32_t>(task) * kRowsPerTask);
      for (std::uint32_t width = own; width < std::min(own + kRowsPerTask, end); ++width) visit(width);
    });
    first = end;
    co_await next_step();
  }
}

Steps follow(Output& output, RandomWalk walk, Workers* workers) {
  const ZeroedArray<double> one(table_size(walk));
  const ZeroedArray<double> other(table_size(walk));
  double* before = one.view().data();
  double* after = other.view().data();
  before[0] = kCertain;
  output.expect_work(work_of(walk.steps));
  for (std::uint32_t step = 1; step <= walk.steps; ++step) {
    co_await for_each_row(*workers, step + 1, [&](std::uint32_t width) { advance_row(before, after, width, walk.p); });
    std::swap(before, after);
    output.set_work_done(work_of(step));
  }
  const auto add_up = [&](std::uint32_t width) { after[width - 1] = probability_of(before, width); };
  co_await for_each_row(*workers, walk.steps + 1, add_up);
  co_await output.deliver<double>(std::span(after, walk.steps + 1));
}

Cost estimate_cost(Input input, const Context& context) {
  const double steps = input.next_value<RandomWalk>().steps;
  return {.cpu_ms = machine::kWalkEntry.on_cpu(work_of(steps), context.workers->count()) +
                    machine::kWalkStep.on_cpu(steps, 1),
          .gpu_ms = machine::kWalkStep.on_gpu(steps) + machine::kWalkEntry.on_gpu(work_of(steps))};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  return Job::of(follow, input.next_value<RandomWalk>(), context.workers);
}

}  // namespace

constinit const Operation kOperation{.name = "walks", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

}  // namespace minima::walks
