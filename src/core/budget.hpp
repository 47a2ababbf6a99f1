// The engine's limits on host and GPU memory, each shared by all its calls. In any other process a Budget is unlimited.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>

#include "core/error.hpp"

namespace minima {

class Budget {
 public:
  static constexpr std::uint64_t kUnlimited = std::numeric_limits<std::int64_t>::max();
  // A callback for when the budget is short. It frees something that can be rebuilt. It frees nothing, and returns
  // false, if all such things together are less than `missing_bytes`. `card` is the budget's own.
  using Relief = bool (*)(std::uint32_t card, std::uint64_t missing_bytes);

  constexpr Budget(const char* setting, const char* hint, std::uint32_t card = 0) noexcept
      : setting_(setting), hint_(hint), card_(card) {}

  // If more than the new limit is in use, calls `relief` until it fits. Memory that `relief` cannot free stays in use.
  void set_limit(std::uint64_t limit_bytes, Relief relief);

  [[nodiscard]] bool try_take(std::uint64_t bytes);
  void take_regardless(std::uint64_t bytes) { used_bytes_ += bytes; }
  void give_back(std::uint64_t bytes) { used_bytes_ -= bytes; }

  [[nodiscard]] bool relieve(std::uint64_t missing_bytes = 0) const;
  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] std::uint64_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::uint64_t free_bytes() const;
  [[nodiscard]] Error refusal(std::uint64_t wanted_bytes) const;

 private:
  const char* setting_;
  const char* hint_;
  std::uint32_t card_;
  std::atomic<std::uint64_t> limit_bytes_ = kUnlimited;
  std::atomic<std::uint64_t> used_bytes_ = 0;
  std::atomic<Relief> relief_ = nullptr;
};

Budget& host_budget();

// Holds some bytes of a budget until it is destroyed. It accounts for memory that does not come from operator new.
class Lease {
 public:
  Lease() = default;
  // Throws Budget::refusal() if the bytes do not fit.
  Lease(Budget& budget, std::uint64_t bytes);
  static Lease regardless(Budget& budget, std::uint64_t bytes);

  [[nodiscard]] std::uint64_t size_bytes() const { return budget_ ? budget_.get_deleter().bytes : 0; }

 private:
  struct GiveBack {
    std::uint64_t bytes;
    void operator()(Budget* budget) const { budget->give_back(bytes); }
  };

  std::unique_ptr<Budget, GiveBack> budget_;
};

// What operator new throws when the host budget is used up, since it may throw only a std::bad_alloc. current_error()
// turns it into the budget's Error.
struct RefusedAllocation : std::bad_alloc {
  explicit RefusedAllocation(std::uint64_t bytes) : wanted_bytes(bytes) {}

  std::uint64_t wanted_bytes;
};

}  // namespace minima
