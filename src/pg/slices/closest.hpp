#pragma once

#include <cstdint>
#include <optional>

#include "core/budget.hpp"
#include "core/slices/operation.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// slices::closest_slices() in this backend. It can be cancelled, and its table of seeds counts against
// minima.memory_limit.
inline std::optional<slices::Match> closest_slices_here(Bytes a, Bytes b, const slices::Options& options) {
  Reservation reservation;
  const std::uint64_t before = host_budget().used_bytes();
  return slices::closest_slices(a, b, options, [&reservation, before] {
    check_for_interrupts();
    reservation.cover(host_budget().used_bytes() - before);
  });
}

}  // namespace minima::pg
