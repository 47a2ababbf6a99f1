#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "core/slices/filter.hpp"
#include "core/slices/runs.hpp"

namespace minima::slices {

// The survivors of a block. The CPU's threads add to the list until the block's budget is spent.
class SurvivorList {
 public:
  void restart(const Filter& filter) {
    survivors_.clear();
    most_ = filter.most_survivors;
    comparisons_left_ = filter.most_comparisons;
    given_up_ = false;
  }

  // Moves a thread's own survivors into the list, and charges a join's `comparisons` to the budget. Returns whether the
  // thread should go on.
  bool take(std::vector<Survivor>& some, std::uint64_t comparisons = 0) {
    const auto spent = static_cast<std::int64_t>(comparisons);
    if (spent > 0 && comparisons_left_.fetch_sub(spent) < spent) give_up();
    if (some.empty()) return !given_up_;
    const std::scoped_lock lock(mutex_);
    if (survivors_.size() + some.size() > most_) give_up();
    if (!given_up_) survivors_.insert(survivors_.end(), some.begin(), some.end());
    some.clear();
    return !given_up_;
  }

  void give_up() { given_up_ = true; }
  [[nodiscard]] bool is_given_up() const { return given_up_; }

  // Call this only once the threads are done.
  [[nodiscard]] std::span<const Survivor> all() const { return survivors_; }

 private:
  std::mutex mutex_;
  std::vector<Survivor> survivors_;
  std::uint32_t most_ = 0;
  std::atomic<std::int64_t> comparisons_left_ = 0;
  std::atomic<bool> given_up_ = false;
};

}  // namespace minima::slices
