#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace minima {

// Gives a device to one user at a time, in the order in which they ask. A user enters for each brief use, and leaves
// the device free while it works on the CPU.
//
// A user who comes back within `grace` keeps the device, until it has had it for a `quantum`. So a short job gets its
// uses in a row, and need not wait behind a long job for each.
class Scheduler {
 public:
  using Clock = std::chrono::steady_clock;
  using User = const void*;

  Scheduler(Clock::duration quantum, Clock::duration grace) : quantum_(quantum), grace_(grace) {}

  // Returns false if the user has to wait(). Several threads of one user may be inside at once.
  [[nodiscard]] bool try_enter(User user);
  // Enters after all who asked earlier. The user's quantum starts once `take_over` has returned, which must not throw.
  void wait(User user, const std::function<void()>& take_over);
  void leave();
  // Says that the user will not be back soon.
  void rest(User user);

 private:
  Clock::duration quantum_;
  Clock::duration grace_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<User> queue_;
  User holder_ = nullptr;
  int inside_ = 0;
  Clock::time_point began_;
  Clock::time_point left_;
};

}  // namespace minima
