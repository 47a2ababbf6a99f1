#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "core/budget.hpp"
#include "core/ipc/descriptor.hpp"
#include "core/ipc/protocol.hpp"
#include "core/ipc/shared_memory.hpp"
#include "core/job.hpp"
#include "core/steps.hpp"
#include "engine/activity.hpp"
#include "engine/gpu_turn.hpp"
#include "engine/operations.hpp"
#include "engine/thread_pool.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {

// One job of one backend, on the device chosen for it.
class Call : public Immovable {
 public:
  Call(const ipc::Request& request, const ipc::Descriptor& input, Residents& residents);

  // Takes steps until there are results, the job is finished, or its time slice is over.
  StepResult take_turn(WritableBytes out);
  // Shows the call as idle until its next turn.
  void rest() { activity_.set_state(control::CallState::idle); }

  [[nodiscard]] bool has_started() const { return job_ != nullptr; }
  [[nodiscard]] double estimate_ms() const;
  [[nodiscard]] Device device() const { return device_; }
  [[nodiscard]] bool cached() const { return context_.cached; }
  [[nodiscard]] double compute_ms() const { return compute_ms_; }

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
  void wait_for_gpu(std::optional<GpuTurn>& turn);
  bool start();

  Activity activity_;  // declared first, so that the entry is removed only after all else is freed
  const Registration* registration_;
  Device wanted_;
  std::shared_ptr<const InputMemory> memory_;
  Input input_;
  PooledWorkers workers_;
  Context context_;
  Steps preparation_;
  std::shared_future<std::vector<gpu::Card>> cards_;  // valid only if the call tries the GPU
  Device device_ = Device::cpu;
  double compute_ms_ = 0;
  std::unique_ptr<Job> job_;
};

}  // namespace minima::engine
