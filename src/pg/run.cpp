#include "pg/run.hpp"

#include <algorithm>
#include <utility>

#include "core/stopwatch.hpp"
#include "pg/guard.hpp"

namespace minima::pg {
namespace {

// Below this, handing a job to the engine costs about as much as its threads would save.
constexpr double kLocalMs = 1;
// The limit on a job's input, and also on its estimated allocations.
constexpr std::uint64_t kLocalBytes = std::uint64_t{1} << 20;

}  // namespace

// Once a connection's open calls have used up its free allowance (see Reservation), later calls go to the engine, where
// all memory is counted exactly.
bool LocalRun::suits(const Cost& cost, const InputBuffer& input) {
  return cost.cpu_ms <= kLocalMs && std::max(input.size_bytes(), cost.memory_bytes) <= kLocalBytes &&
         Reservation::is_free(input.size_bytes() + kLocalBytes);
}

LocalRun::LocalRun(const Operation& operation, InputBuffer input) : input_(std::move(input)) {
  reservation_.cover(input_.size_bytes() + kLocalBytes);
  const Stopwatch watch;
  if (operation.prepare != nullptr) operation.prepare(input_.finish(), context_).finish(check_for_interrupts);
  compute_ms_ = watch.elapsed_ms();
  job_ = operation.start_on_cpu(input_.finish(), context_);
}

Run::Report LocalRun::fetch(WritableBytes out) {
  const Stopwatch watch;
  StepResult step;
  while (step.written_bytes == 0 && !step.finished) {
    check_for_interrupts();
    step = job_->step(out);
  }
  return {.batch = step, .compute_ms = compute_ms_ += watch.elapsed_ms()};
}

}  // namespace minima::pg
