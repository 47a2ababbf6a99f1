#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/paths/hierarchy/hierarchy.hpp"

namespace minima::paths {

// A rank with arcs to both ends of a shortcut, and their places in its row.
struct alignas(8) Triangle {
  Rank middle;
  Depth from;
  Depth to;
};

// Remembers which triangle makes a shortcut under one set of costs, for all threads. The high shortcuts have hundreds
// of triangles to try, and most routes share them. A slot may hold another shortcut's, so whoever reads one must check
// it.
class TriangleMemo {
 public:
  TriangleMemo() = default;
  explicit TriangleMemo(std::size_t state_count) : slots_(std::bit_ceil(state_count / 2)) {}

  // Null if it has no room at all.
  [[nodiscard]] std::atomic<Triangle>* slot(Rank from, Rank to) const {
    if (slots_.empty()) return nullptr;
    return &slots_[((std::uint64_t{from} << 32 | to) * 0x9e3779b97f4a7c15 >> 32) & (slots_.size() - 1)];
  }
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(slots_); }

 private:
  mutable std::vector<std::atomic<Triangle>> slots_;
};

}  // namespace minima::paths
