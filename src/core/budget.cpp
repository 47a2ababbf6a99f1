#include "core/budget.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace minima {

void Budget::set_limit(std::uint64_t limit_bytes, Relief relief) {
  limit_bytes_ = limit_bytes;
  relief_ = relief;
  while (used_bytes_ > limit_bytes && relieve()) {
  }
}

bool Budget::try_take(std::uint64_t bytes) {
  if (bytes == 0) return true;
  if (bytes > limit_bytes_) return false;
  do {
    for (std::uint64_t used = used_bytes_; used + bytes <= limit_bytes_;) {
      if (used_bytes_.compare_exchange_weak(used, used + bytes)) return true;
    }
  } while (relieve(bytes - std::min(bytes, free_bytes())));
  return false;
}

bool Budget::relieve(std::uint64_t missing_bytes) const {
  const Relief relief = relief_;
  return relief != nullptr && relief(card_, missing_bytes);
}

std::uint64_t Budget::free_bytes() const {
  const std::uint64_t limit = limit_bytes_;
  return limit - std::min(used_bytes(), limit);
}

Error Budget::refusal(std::uint64_t wanted_bytes) const {
  const auto megabytes = [](std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  return {Failure::out_of_memory,
          fmt::format("this call needs more memory than {} ({:.0f} MB) allows: it asked for another {:.1f} MB",
                      setting_, megabytes(limit_bytes_), megabytes(wanted_bytes)),
          hint_};
}

Budget& host_budget() {
  static constinit Budget budget("minima.memory_limit",
                                 "The limit is for all calls and open cursors together. Try fewer rows, a smaller k or "
                                 "fewer minima.threads, or have it raised.");
  return budget;
}

Lease::Lease(Budget& budget, std::uint64_t bytes) {
  if (!budget.try_take(bytes)) throw budget.refusal(bytes);
  budget_ = {&budget, GiveBack{bytes}};
}

Lease Lease::regardless(Budget& budget, std::uint64_t bytes) {
  budget.take_regardless(bytes);
  Lease lease;
  lease.budget_ = {&budget, GiveBack{bytes}};
  return lease;
}

}  // namespace minima
