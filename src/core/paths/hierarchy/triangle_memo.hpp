#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/paths/hierarchy/hierarchy.hpp"

namespace minima::paths {

// A lower triangle of a shortcut: a lower rank with arcs to both its ends, and the indexes of those arcs in that rank's
// row.
struct alignas(8) Triangle {
  Rank middle;
  Depth from;
  Depth to;
};

// Caches which lower triangle gives a shortcut its cost, for all threads. The high shortcuts have hundreds of
// triangles to try, and most routes share them. Slots have no keys, and may hold the triangle of another shortcut or of
// other weights. So a reader must check what it finds.
class TriangleMemo {
 public:
  explicit TriangleMemo(std::size_t state_count) : slots_(std::bit_ceil(state_count / 2)) {}

  [[nodiscard]] std::atomic<Triangle>* slot(Rank from, Rank to) const {
    return &slots_[((std::uint64_t{from} << 32 | to) * 0x9e3779b97f4a7c15 >> 32) & (slots_.size() - 1)];
  }
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(slots_); }

 private:
  mutable std::vector<std::atomic<Triangle>> slots_;
};

}  // namespace minima::paths
