#include "pg/call.hpp"

#include <utility>

#include "core/held.hpp"
#include "core/steps.hpp"
#include "pg/guard.hpp"
#include "pg/settings.hpp"

namespace minima::pg {
namespace {

// Below this, handing a job to the engine costs about as much as its threads would save.
constexpr double kInPlaceMs = 1;
// start() runs a job in place only if its input, and also its estimated allocations, are each at most this large.
constexpr std::uint64_t kInPlaceBytes = std::uint64_t{1} << 20;
constexpr std::size_t kInPlaceBatchBytes = std::size_t{64} << 10;
constexpr double kLongMs = 600'000;

std::optional<RunInfo>& recorded_run() {
  static std::optional<RunInfo> run;
  return run;
}

}  // namespace

const std::optional<RunInfo>& last_run() { return recorded_run(); }

double Call::estimate_ms(const Operation& operation) { return operation.estimate(finish_input(), context_).cpu_ms; }

void Call::start(const Operation& operation) {
  if (is_small(operation)) {
    start_in_place(operation);
  } else {
    start_in_engine(operation);
  }
}

void Call::start_in_engine(const Operation& operation) {
  finish_input();
  begin_in_engine(operation, run_.operation, device_setting());
}

void Call::start_in_place(const Operation& operation) {
  const Input input = finish_input();
  job_bytes_ = input_.size_bytes() + kInPlaceBytes;
  reservation_.cover(job_bytes_);
  if (operation.prepare != nullptr) {
    const Stopwatch watch;
    for (Steps steps = operation.prepare(input, context_); steps.advance();) check_for_interrupts();
    run_.compute_ms += watch.elapsed_ms();
  }
  begin(operation.start_on_cpu(input, context_), kInPlaceBatchBytes);
}

void Call::start_in_place(std::unique_ptr<Job> job) {
  run_.read_ms = watch_.elapsed_ms();
  begin(std::move(job), kInPlaceBatchBytes);
}

bool Call::start_if_resident(const Operation& operation) {
  try {
    start_in_engine(operation);
    return true;
  } catch (const Error& error) {
    if (error.failure() != Failure::not_resident) throw;
    return false;
  }
}

void Call::clear_input() {
  input_.clear();
  finished_input_.reset();
}

void Call::prepare_sequel() {
  clear_input();
  context_ = {.workers = &this_thread_};
  is_sequel_ = true;
  earlier_ms_ = run_.compute_ms;
}

// Once a connection's open calls have used up its free allowance (see Reservation), later calls go to the engine, where
// all memory is counted exactly.
bool Call::is_small(const Operation& operation) {
  const Cost cost = operation.estimate(finish_input(), context_);
  if (cost.cpu_ms <= kLongMs) warn_ = nullptr;
  return cost.cpu_ms <= kInPlaceMs && device_setting() != Device::gpu &&
         std::max(input_.size_bytes(), cost.memory_bytes) <= kInPlaceBytes &&
         Reservation::is_free(input_.size_bytes() + kInPlaceBytes);
}

// The job that holds the search gets no function name, so that minima.activity shows only the parts.
void Call::start_held(const Operation& operation) {
  finish_input();
  begin_in_engine(operation, "", device_setting());
  fill(std::span(&held_key_, 1));
  holder_ = std::move(job_);
  warn_ = nullptr;
}

void Call::begin_part(std::uint32_t part, std::uint32_t parts) {
  earlier_ms_ = run_.compute_ms;
  input_.add_value(PartRequest{.key = held_key_, .part = part, .parts = parts});
  input_.finish();
  begin_in_engine(kPartOperation, run_.operation, run_.device);
}

void Call::begin_in_engine(const Operation& operation, const char* shown_as, Device device) {
  auto job = std::make_unique<RemoteJob>(operation.name, shown_as, input_, device, threads_setting());
  if (warn_) job->ask_for_estimate();
  begin(std::move(job), ipc::kBatchBytes);
}

Input Call::finish_input() {
  if (!finished_input_) {
    finished_input_ = input_.finish();
    if (!is_sequel_) run_.read_ms = watch_.elapsed_ms();
  }
  return *finished_input_;
}

// The first batch is fetched at once. So a missing GPU is reported, and last_run() is set, even if the caller takes no
// record.
void Call::begin(std::unique_ptr<Job> job, std::size_t batch_bytes) {
  job_ = std::move(job);
  batch_ = std::make_unique_for_overwrite<std::uint8_t[]>(batch_bytes);  // NOLINT(*-avoid-c-arrays)
  batch_bytes_ = batch_bytes;
  fetch();
}

void Call::fetch() {
  // A local variable owns the job during the fetch, so that an error or a cancel ends the job at once rather than when
  // its portal is dropped.
  std::unique_ptr<Job> job = std::move(job_);
  if (job) {
    const Stopwatch watch;
    const auto* const remote = dynamic_cast<const RemoteJob*>(job.get());
    StepResult step;
    while (step.written_bytes == 0 && !step.finished) {
      check_for_interrupts();
      step = job->step({batch_.get(), batch_bytes_});
      if (remote != nullptr && warn_ && remote->estimate_ms() > kLongMs) warn_(remote->estimate_ms());
    }
    reservation_.cover(job_bytes_ + step.written_bytes);  // only the written pages of the batch take memory
    unread_ = {batch_.get(), step.written_bytes};
    if (remote != nullptr) {
      if (!is_sequel_ || remote->device() == Device::gpu) run_.device = remote->device();
      if (!is_sequel_) run_.cached = remote->cached();
      run_.compute_ms = earlier_ms_ + remote->compute_ms();
    } else {
      run_.compute_ms += watch.elapsed_ms();
    }
    if (!step.finished) job_ = std::move(job);
  }
  run_.total_ms = watch_.elapsed_ms();
  recorded_run() = run_;
}

}  // namespace minima::pg
