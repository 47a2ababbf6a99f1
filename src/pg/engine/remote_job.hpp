#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/input.hpp"
#include "core/ipc/protocol.hpp"
#include "core/job.hpp"
#include "pg/engine/link.hpp"

namespace minima::pg {

// The error for results that cannot be right. Results are checked before use, since a failing engine may have written
// anything.
inline Error malformed_results() { return {Failure::engine, "the minima engine returned malformed results"}; }

// A proxy for a job that runs in the engine. A step waits for the next batch, however long that takes, but a cancel
// ends the wait. Destroying the proxy ends the engine's job.
class RemoteJob final : public Job {
 public:
  // Takes over a finished input. `function` is the SQL function's name, for minima.activity.
  RemoteJob(std::string_view operation, std::string_view function, InputBuffer& input, Device device,
            std::uint32_t threads);
  RemoteJob(const RemoteJob&) = delete;
  RemoteJob(RemoteJob&&) = delete;
  RemoteJob& operator=(const RemoteJob&) = delete;
  RemoteJob& operator=(RemoteJob&&) = delete;
  ~RemoteJob() override;

  // `out` needs room for ipc::kBatchBytes.
  StepResult step(WritableBytes out) override;
  // Makes the next step return as soon as the engine has chosen a device, with estimate_ms() set.
  void ask_for_estimate() { request_.wants_estimate = true; }

  // These are as of the last step.
  [[nodiscard]] Device device() const { return reply_.device; }
  [[nodiscard]] bool cached() const { return reply_.cached; }
  [[nodiscard]] double compute_ms() const { return reply_.compute_ms; }
  [[nodiscard]] double estimate_ms() const { return reply_.estimate_ms; }

 private:
  ipc::Descriptor input_;
  std::shared_ptr<Link> link_;
  ipc::Request request_;
  ipc::Reply reply_;
};

// Runs an internal operation in the engine, and returns all its records. It shows neither in minima.activity nor in
// last_run().
template <Plain Record>
std::vector<Record> ask_engine(std::string_view operation, InputBuffer input = InputBuffer()) {
  input.finish();
  const auto batch =
      std::make_unique_for_overwrite<std::uint8_t[]>(ipc::kBatchBytes);  // NOLINT(*-avoid-c-arrays): left untouched
  std::vector<Record> records;
  RemoteJob job(operation, "", input, Device::cpu, 1);
  for (StepResult step; !step.finished;) {
    step = job.step({batch.get(), ipc::kBatchBytes});
    const std::span some = records_in<Record>(Bytes(batch.get(), step.written_bytes));
    records.insert(records.end(), some.begin(), some.end());
  }
  return records;
}

}  // namespace minima::pg
