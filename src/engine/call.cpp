#include "engine/call.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "engine/gpu_turn.hpp"
#include "kernels/gpu.hpp"

namespace minima::engine {
namespace {

// A short job gets all its steps in one turn, and so waits for a long one only once.
constexpr double kTurnMs = 10;

}  // namespace

Call::Call(const ipc::Request& request, const ipc::Descriptor& input)
    : input_(input, ipc::Access::read), workers_(request.threads) {
  const Registration& registration = find_operation(request.operation.view());
  const Input arrays(input_.bytes());
  if (start_on_gpu(registration, arrays, request.device)) {
    device_ = Device::gpu;
  } else {
    job_ = registration.operation->start_on_cpu(arrays, workers_);
  }
}

// The choice leaves out the one-time cost of the CUDA context; otherwise a run of middling calls would never get one.
bool Call::start_on_gpu(const Registration& registration, Input input, Device wanted) {
  if (wanted == Device::cpu) return false;
  const bool forced = wanted == Device::gpu;
  if (!forced) {
    const Cost cost = registration.operation->estimate(input);
    if (cost.one_thread_ms / workers_.count() <= cost.gpu_ms) return false;
  }

  const std::vector<gpu::Card> cards = gpu::find_cards();
  if (std::ranges::none_of(cards, &gpu::Card::usable)) {
    if (forced) throw gpu::no_usable_card(cards);
    return false;
  }

  const GpuTurn turn;
  const Stopwatch watch;
  try {
    job_ = registration.start_on_gpu(input);
  } catch (const Error& error) {
    if (forced || error.failure() != Failure::out_of_memory) throw;
  }
  compute_ms_ = watch.elapsed_ms();
  return job_ != nullptr;
}

Step Call::take_turn(WritableBytes out) {
  std::optional<GpuTurn> turn;
  if (device_ == Device::gpu) turn.emplace();
  const Stopwatch watch;
  Step step;
  while (step.written_bytes == 0 && !step.finished && watch.elapsed_ms() < kTurnMs) step = job_->step(out);
  compute_ms_ += watch.elapsed_ms();
  return step;
}

}  // namespace minima::engine
