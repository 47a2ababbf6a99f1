#include "pg/call.hpp"

#include <utility>

#include "core/held.hpp"
#include "pg/guard.hpp"
#include "pg/settings.hpp"

namespace minima::pg {
namespace {

std::optional<RunInfo>& recorded_run() {
  static std::optional<RunInfo> run;
  return run;
}

}  // namespace

const std::optional<RunInfo>& last_run() { return recorded_run(); }

Input Call::finish_input() {
  const bool ends_reading = !input_.is_finished() && info_.total_ms == 0;
  const Input input = input_.finish();
  if (ends_reading) info_.read_ms = watch_.elapsed_ms();
  return input;
}

InputBuffer Call::take_input() {
  finish_input();
  return std::exchange(input_, InputBuffer(check_for_interrupts));
}

Cost Call::estimate(const Operation& operation) {
  Workers this_thread;
  return operation.estimate(finish_input(), {.workers = &this_thread});
}

bool Call::runs_locally(const Cost& cost) const {
  return device_setting() != Device::gpu && LocalRun::suits(cost, input_);
}

void Call::start(const Operation& operation, EngineRun::Warn warn) {
  const Cost cost = estimate(operation);
  if (runs_locally(cost)) {
    start(std::make_unique<LocalRun>(operation, take_input()));
  } else {
    start_in_engine(operation.name, cost.cpu_ms > EngineRun::kLongMs ? std::move(warn) : nullptr);
  }
}

void Call::start_in_engine(std::string_view operation, EngineRun::Warn warn) {
  start(std::make_unique<EngineRun>(operation, info_.operation, take_input(), device_setting(), std::move(warn)));
}

bool Call::start_if_resident(std::string_view operation) {
  try {
    start_in_engine(operation);
    return true;
  } catch (const Error& error) {
    if (error.failure() != Failure::not_resident) throw;
    return false;
  }
}

// The first batch is fetched at once. So a missing GPU is reported, and last_run() is set, even if the caller takes no
// record.
void Call::start(std::unique_ptr<Run> run) {
  if (info_.read_ms == 0) info_.read_ms = watch_.elapsed_ms();
  earlier_ms_ = info_.compute_ms;
  run_ = std::move(run);
  batch_ = std::make_unique_for_overwrite<std::uint8_t[]>(run_->batch_bytes());  // NOLINT(*-avoid-c-arrays)
  fetch();
}

void Call::fetch() {
  // A local variable owns the run during the fetch, so that an error or a cancel ends the job at once rather than when
  // its portal is dropped.
  if (std::unique_ptr<Run> run = release()) {
    const Run::Report report = run->fetch({batch_.get(), run->batch_bytes()});
    reservation_.cover(report.batch.written_bytes);  // only the written pages take memory
    unread_ = {batch_.get(), report.batch.written_bytes};
    if (report.device == Device::gpu) info_.device = Device::gpu;
    info_.cached |= report.cached;
    info_.compute_ms = earlier_ms_ + report.compute_ms;
    if (!report.batch.finished) run_ = std::move(run);
  }
  info_.total_ms = watch_.elapsed_ms();
  recorded_run() = info_;
}

// The job that holds the search gets no function name, so that minima.activity shows only the parts.
HeldRun::HeldRun(Call& call, const Operation& operation, EngineRun::Warn warn) : call_(&call) {
  call.start(std::make_unique<EngineRun>(operation.name, "", call.take_input(), device_setting(), std::move(warn)));
  call.fill(std::span(&key_, 1));
  holder_ = call.release();
}

void HeldRun::begin_part(std::uint32_t part, std::uint32_t parts) {
  const RunInfo& info = call_->info();
  call_->input().add_value(PartRequest{.key = key_, .part = part, .parts = parts});
  call_->start(std::make_unique<EngineRun>(kPartOperation.name, info.operation, call_->take_input(), info.device));
}

}  // namespace minima::pg
