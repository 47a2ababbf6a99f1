#include "core/scheduler.hpp"

#include <algorithm>

namespace minima {

bool Scheduler::try_enter(User user) {
  const std::scoped_lock lock(mutex_);
  if (holder_ == nullptr && queue_.empty()) {
    holder_ = user;
    began_ = Clock::now();
  }
  if (holder_ != user || (inside_ == 0 && !queue_.empty() && Clock::now() >= began_ + quantum_)) return false;
  ++inside_;
  return true;
}

void Scheduler::wait(User user, const std::function<void()>& take_over) {
  std::unique_lock lock(mutex_);
  queue_.push_back(user);
  while (true) {
    const Clock::time_point free_at = std::min(left_ + grace_, began_ + quantum_);
    if (queue_.front() != user || (inside_ > 0 && holder_ != user)) {
      changed_.wait(lock);
    } else if (holder_ != nullptr && holder_ != user && Clock::now() < free_at) {
      changed_.wait_until(lock, free_at);
    } else {
      break;
    }
  }
  queue_.pop_front();
  holder_ = user;
  ++inside_;
  changed_.notify_all();
  lock.unlock();
  take_over();
  lock.lock();
  began_ = Clock::now();
}

void Scheduler::leave() {
  const std::scoped_lock lock(mutex_);
  --inside_;
  left_ = Clock::now();
  changed_.notify_all();
}

void Scheduler::rest(User user) {
  const std::scoped_lock lock(mutex_);
  if (holder_ != user) return;
  holder_ = nullptr;
  changed_.notify_all();
}

}  // namespace minima
