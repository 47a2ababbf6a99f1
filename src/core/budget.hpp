// The engine's limits on memory, over all its calls. In any other process they have no limit.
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
  // Frees something that can be made again, and tells whether there was anything.
  using Relief = bool (*)();

  constexpr Budget(const char* setting, const char* hint) noexcept : setting_(setting), hint_(hint) {}

  // What is in use stays so, as far as relief does not free it.
  void set_limit(std::uint64_t limit_bytes, Relief relief);

  [[nodiscard]] bool try_take(std::uint64_t bytes);
  void take_regardless(std::uint64_t bytes) { used_bytes_ += bytes; }
  void give_back(std::uint64_t bytes) { used_bytes_ -= bytes; }

  [[nodiscard]] bool relieve() const;
  [[nodiscard]] std::uint64_t limit_bytes() const { return limit_bytes_; }
  [[nodiscard]] std::uint64_t used_bytes() const { return used_bytes_; }
  [[nodiscard]] std::uint64_t free_bytes() const;
  [[nodiscard]] Error refusal(std::uint64_t wanted_bytes) const;

 private:
  const char* setting_;
  const char* hint_;
  std::atomic<std::uint64_t> limit_bytes_ = kUnlimited;
  std::atomic<std::uint64_t> used_bytes_ = 0;
  std::atomic<Relief> relief_ = nullptr;
};

Budget& host_budget();
Budget& gpu_budget();

// Some of a budget, for memory that does not come from operator new.
class Lease {
 public:
  Lease() = default;
  // Throws the budget's refusal.
  Lease(Budget& budget, std::uint64_t bytes);
  static Lease regardless(Budget& budget, std::uint64_t bytes);

 private:
  struct GiveBack {
    std::uint64_t bytes;
    void operator()(Budget* budget) const { budget->give_back(bytes); }
  };

  std::unique_ptr<Budget, GiveBack> budget_;
};

// The host budget's refusal as operator new may throw it.
struct RefusedAllocation : std::bad_alloc {
  explicit RefusedAllocation(std::uint64_t bytes) : wanted_bytes(bytes) {}

  std::uint64_t wanted_bytes;
};

}  // namespace minima
