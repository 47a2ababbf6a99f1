#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/budget.hpp"
#include "core/ipc/descriptor.hpp"
#include "core/ipc/protocol.hpp"
#include "core/ipc/shared_memory.hpp"
#include "core/job.hpp"
#include "core/steps.hpp"
#include "engine/activity.hpp"
#include "engine/operations.hpp"
#include "engine/thread_pool.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {

// One job of one backend, on the device chosen for it.
class Call : public Immovable {
 public:
  Call(const ipc::Request& request, const ipc::Descriptor& input, Residents& residents);

  // Takes steps until there are results or the job is finished, but for some milliseconds at most.
  StepResult advance(WritableBytes out);
  // Shows the call as idle until it is next advanced.
  void rest();

  [[nodiscard]] bool has_started() const { return job_ != nullptr; }
  [[nodiscard]] double estimate_ms() const;
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool cached() const { return context_.cached; }
  [[nodiscard]] double compute_ms() const { return std::max(busy_ms_ - (seat_ ? seat_->waited_ms() : 0), 0.0); }

 private:
  struct InputMemory {
    InputMemory(const ipc::Request& request, const ipc::Descriptor& file);
    [[nodiscard]] Bytes bytes() const { return copy.empty() ? mapping.bytes() : Bytes(copy); }

    std::vector<std::uint8_t> copy;  // of an input that came inside the request; too small for the budget to refuse
    ipc::Mapping mapping;
    Lease lease;
  };

  bool prepare();
  [[nodiscard]] bool wants_gpu() const;
  Steps start();
  Steps start_on(std::span<gpu::Card* const> cards);

  Activity activity_;  // declared first, so that the entry is removed only after all else is freed
  const Registration* registration_;
  Device wanted_;
  std::shared_ptr<const InputMemory> memory_;
  Input input_;
  std::shared_ptr<PooledWorkers> workers_;
  std::optional<gpu::Seat> seat_;  // of a job on the GPU
  Context context_;
  Steps preparation_;
  Device device_ = Device::cpu;
  double busy_ms_ = 0;
  std::unique_ptr<Job> job_;
  Steps starting_ = start();
};

}  // namespace minima::engine
