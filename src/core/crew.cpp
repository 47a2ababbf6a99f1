#include "core/crew.hpp"

namespace minima {
namespace {

constexpr std::size_t kShiftBatchBytes = 1 << 20;
// A job whose records wait behind another's goes on until it holds this much.
constexpr std::size_t kMostHeldBytes = 64 << 20;
constexpr std::chrono::milliseconds kWorkUnasked(200);

}  // namespace

Shift::~Shift() {
  const std::scoped_lock lock(mutex_);
  is_over_ = true;
  changed_.notify_all();
}

void Shift::add(AtCard at_card, std::unique_ptr<Job> job) {
  threads_.emplace_back([this, &hand = hands_.emplace_back(), at_card = std::move(at_card), job = std::move(job)] {
    try {
      at_card([&] { work(hand, *job); });
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      failure_ = std::current_exception();
    }
  });
}

void Shift::work(Hand& hand, Job& job) {
  std::vector<std::uint8_t> buffer(kShiftBatchBytes);
  for (double counted = 0;;) {
    const StepResult step = job.step(buffer);
    std::vector batch(buffer.begin(), buffer.begin() + static_cast<std::ptrdiff_t>(step.written_bytes));
    std::unique_lock lock(mutex_);
    uncounted_work_ += job.progress().done - std::exchange(counted, job.progress().done);
    hand.held_bytes += batch.size();
    if (!batch.empty()) hand.batches.push_back(std::move(batch));
    hand.has_ended = step.finished;
    if (step.written_bytes > 0 || step.finished) changed_.notify_all();
    changed_.wait(lock, [&] {
      return is_over_ || step.finished ||
             (hand.held_bytes < kMostHeldBytes && std::chrono::steady_clock::now() < asked_ + kWorkUnasked);
    });
    if (is_over_ || step.finished) return;
  }
}

bool Shift::has_more(Hand& hand) {
  if (!hand.unread.empty()) return true;
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  if (hand.is_reading) {
    hand.held_bytes -= hand.batches.front().size();
    hand.batches.pop_front();
    asked_ = std::chrono::steady_clock::now();
    changed_.notify_all();
  }
  hand.is_reading = !hand.batches.empty();
  if (hand.is_reading) hand.unread = hand.batches.front();
  return hand.is_reading || !hand.has_ended;
}

void Shift::wait(Output& output) {
  std::unique_lock lock(mutex_);
  asked_ = std::chrono::steady_clock::now();
  changed_.notify_all();
  changed_.wait_for(lock, std::chrono::milliseconds(1));
  output.count_work(std::exchange(uncounted_work_, 0));
}

}  // namespace minima
