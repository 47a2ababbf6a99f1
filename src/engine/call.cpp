#include "engine/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <string>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "engine/card_choice.hpp"
#include "engine/cards.hpp"

namespace minima::engine {
namespace {

// How long a call works before its connection looks for a cancel.
constexpr double kAdvanceMs = 10;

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
      workers_(std::make_shared<PooledWorkers>(request.threads)),
      context_{.workers = workers_.get(), .workers_owner = workers_, .residents = &residents, .input_owner = memory_} {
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
  if (seat_) seat_->rest();
  activity_.set_state(control::CallState::idle);
}

// Tries to create the job on the first of these cards. A large search gets the others too.
Steps Call::start_on(std::span<gpu::Card* const> cards) {
  gpu::Card& own = *cards.front();
  if (cards.size() > 1)
    cards = cards.first(cards_worth_using(registration_->operation->estimate(input_, context_), cards.size()));
  context_.card_number = own.number();
  if (!context_.home || context_.card_ordinals.empty()) {
    context_.card_ordinals.resize(cards.size());
    std::ranges::transform(cards, context_.card_ordinals.begin(), &gpu::Card::ordinal);
  }
  context_.cards.clear();
  for (gpu::Card* const card : cards) {
    if (cards.size() > 1) context_.cards.push_back(gpu::at(*card));
    if (registration_->warm_up_gpu == nullptr) continue;
    const AtCard there = gpu::at(*card);
    Steps warm_up;
    there([&] { warm_up = registration_->warm_up_gpu(input_, context_); });
    for (bool more = true; there([&] { more = warm_up.advance(); }), more;) co_await next_step();
  }
  seat_.emplace(own, [this](bool waits) {
    activity_.set_state(waits ? control::CallState::waiting : control::CallState::running);
  });
  const auto taken = seat_->take();
  const Stopwatch watch;
  job_ = own.admit([this] { return registration_->start_on_gpu(input_, context_); });
  busy_ms_ += watch.elapsed_ms();
  if (!job_) co_return;
  device_ = Device::gpu;
  activity_.set_cards(fmt::to_string(fmt::join(context_.card_ordinals, ",")));
}

// Chooses the device and creates the job. A call that has waited for the cards chooses again, since only then is their
// speed known.
Steps Call::start() {
  context_.card = card_speed();
  std::vector<gpu::Card*> cards;
  if (wants_gpu()) {
    const std::shared_future<Cards> found = look_for_cards(wanted_ == Device::gpu);
    const std::chrono::duration<double, std::milli> patience(kAdvanceMs);
    while (found.wait_for(patience) != std::future_status::ready) co_await next_step();
    if (found.get().usable.empty() && wanted_ == Device::gpu) throw gpu::no_usable_card(found.get().all);
    const bool knew_the_speed = std::exchange(context_.card, card_speed()).has_value();
    if (!found.get().usable.empty() && registration_->start_on_gpu != nullptr && (knew_the_speed || wants_gpu()))
      cards = cards_to_try(found.get(), context_.home.get());
  }
  for (std::span<gpu::Card* const> left = cards; !left.empty(); left = left.subspan(1)) {
    try {
      for (Steps steps = start_on(left); steps.advance();) co_await next_step();
      break;
    } catch (const Error& error) {
      if (error.failure() != Failure::out_of_memory || (wanted_ == Device::gpu && left.size() == 1)) throw;
    }
  }
  if (job_) co_return;
  seat_.reset();
  context_.cards.clear();
  job_ = registration_->operation->start_on_cpu(input_, context_);
}

StepResult Call::advance(WritableBytes out) {
  activity_.set_state(control::CallState::running);
  if (!job_ && (!prepare() || starting_.advance())) return {};
  const auto taken = seat_ ? std::optional(seat_->take()) : std::nullopt;
  const Stopwatch watch;
  StepResult step;
  while (step.written_bytes == 0 && !step.finished && watch.elapsed_ms() < kAdvanceMs) step = job_->step(out);
  busy_ms_ += watch.elapsed_ms();
  activity_.set_progress(device_, job_->progress());
  return step;
}

}  // namespace minima::engine
