#include "engine/call.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <vector>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "engine/cards.hpp"

namespace minima::engine {
namespace {

// How long a call works before its connection looks for a cancel.
constexpr double kAdvanceMs = 10;

bool has_usable_card(const std::vector<gpu::CardInfo>& cards, bool demanded) {
  const bool usable = std::ranges::any_of(cards, &gpu::CardInfo::usable);
  if (!usable && demanded) throw gpu::no_usable_card(cards);
  return usable;
}

}  // namespace

Call::InputMemory::InputMemory(const ipc::Request& request, const ipc::Descriptor& file) {
  if (request.input_bytes > request.input.size()) throw Input::malformed();
  if (request.input_bytes > 0) {
    copy.assign(request.input.begin(), request.input.begin() + request.input_bytes);
  } else {
    mapping = ipc::Mapping(file, ipc::Protection::read);
    lease = Lease(host_budget(), mapping.bytes().size());
  }
}

Call::Call(const ipc::Request& request, const ipc::Descriptor& input, Residents& residents)
    : activity_(request.caller),
      registration_(&find_operation(request.operation.view())),
      wanted_(request.device),
      memory_(std::make_shared<InputMemory>(request, input)),
      input_(memory_->bytes()),
      workers_(request.threads),
      seat_(shared_card(),
            [this](bool waits) {
              activity_.set_state(waits ? control::CallState::waiting : control::CallState::running);
            }),
      context_{.workers = &workers_, .residents = &residents, .input_owner = memory_} {
  if (const auto prepare = registration_->operation->prepare) preparation_ = prepare(input_, context_);
}

// Advances the operation's `prepare`. Returns true once that has finished.
bool Call::prepare() {
  const Stopwatch watch;
  bool more = true;
  while (more && watch.elapsed_ms() < kAdvanceMs) more = preparation_.advance();
  busy_ms_ += watch.elapsed_ms();
  return !more;
}

// The choice ignores the one-time cost of creating the CUDA context. Otherwise a series of medium-sized calls would
// never create one.
bool Call::wants_gpu() const {
  if (wanted_ != Device::automatic) return wanted_ == Device::gpu;
  const Cost cost = registration_->operation->estimate(input_, context_);
  return cost.gpu_ms < cost.cpu_ms;
}

double Call::estimate_ms() const {
  const Cost cost = registration_->operation->estimate(input_, context_);
  return device_ == Device::gpu ? cost.gpu_ms : cost.cpu_ms;
}

void Call::rest() {
  seat_.rest();
  activity_.set_state(control::CallState::idle);
}

// Chooses the device and creates the job. Returns false while the GPU is still getting ready. A call that has waited
// for the card chooses again, since only then is the card's speed known.
bool Call::start() {
  const bool has_waited = cards_.valid();
  context_.card = seat_.card().speed();
  if (!has_waited && wants_gpu()) cards_ = look_for_cards(wanted_ == Device::gpu);
  const std::chrono::duration<double, std::milli> patience(kAdvanceMs);
  if (cards_.valid() && cards_.wait_for(patience) != std::future_status::ready) return false;
  context_.card = seat_.card().speed();
  if (cards_.valid() && has_usable_card(cards_.get(), wanted_ == Device::gpu) &&
      registration_->start_on_gpu != nullptr && (!has_waited || wants_gpu())) {
    if (!warm_up_ && registration_->warm_up_gpu != nullptr) warm_up_ = registration_->warm_up_gpu(input_, context_);
    if (warm_up_ && warm_up_->advance()) return false;
    const Stopwatch watch;
    try {
      job_ = seat_.card().admit([this] { return registration_->start_on_gpu(input_, context_); });
      if (job_) device_ = Device::gpu;
    } catch (const Error& error) {
      if (wanted_ == Device::gpu || error.failure() != Failure::out_of_memory) throw;
    }
    busy_ms_ += watch.elapsed_ms();
  }
  if (!job_) job_ = registration_->operation->start_on_cpu(input_, context_);
  return true;
}

StepResult Call::advance(WritableBytes out) {
  activity_.set_state(control::CallState::running);
  const auto taken = seat_.take();
  if (!job_ && !(prepare() && start())) return {};
  const Stopwatch watch;
  StepResult step;
  while (step.written_bytes == 0 && !step.finished && watch.elapsed_ms() < kAdvanceMs) step = job_->step(out);
  busy_ms_ += watch.elapsed_ms();
  activity_.set_progress(device_, job_->progress());
  return step;
}

}  // namespace minima::engine
