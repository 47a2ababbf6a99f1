#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "core/input.hpp"
#include "core/ipc/protocol.hpp"
#include "core/job.hpp"
#include "pg/engine/link.hpp"
#include "pg/run.hpp"

namespace minima::pg {

// The error for results that cannot be right. Results are checked before use, since a failing engine may have written
// anything.
inline Error malformed_results() { return {Failure::engine, "the minima engine returned malformed results"}; }

class EngineRun final : public Run {
 public:
  static constexpr double kLongMs = 600'000;
  // Is called with the estimate if a job would take over kLongMs on the device chosen for it.
  using Warn = std::function<void(double ms)>;

  // `function` is the SQL function's name, for minima.activity.
  EngineRun(std::string_view operation, std::string_view function, InputBuffer input, Device device,
            Warn warn = nullptr);
  ~EngineRun() override;

  Report fetch(WritableBytes out) override;
  [[nodiscard]] std::size_t batch_bytes() const override { return ipc::kBatchBytes; }

 private:
  ipc::Descriptor input_;
  std::shared_ptr<Link> link_;
  ipc::Request request_;
  ipc::Reply reply_;
  Warn warn_;
};

// Runs an internal operation in the engine, and returns all its records. It shows neither in minima.activity nor in
// last_run().
template <Plain Record>
std::vector<Record> ask_engine(std::string_view operation, InputBuffer input = InputBuffer(),
                               Device device = Device::cpu) {
  const auto batch =
      std::make_unique_for_overwrite<std::uint8_t[]>(ipc::kBatchBytes);  // NOLINT(*-avoid-c-arrays): left untouched
  std::vector<Record> records;
  EngineRun run(operation, "", std::move(input), device);
  for (StepResult step; !step.finished;) {
    step = run.fetch({batch.get(), ipc::kBatchBytes}).batch;
    const std::span some = records_in<Record>(Bytes(batch.get(), step.written_bytes));
    records.insert(records.end(), some.begin(), some.end());
  }
  return records;
}

}  // namespace minima::pg
