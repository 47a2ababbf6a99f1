#pragma once

#include <cstdint>

#include "core/neighbors.hpp"
#include "core/slices/block.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

// A block's cells as candidates for the neighbour heaps. An *owner* is a vector whose heap they are offered to: a row
// of the block or, if `mirrored`, a column. Also runs on the GPU.
struct Candidates {
  Cells cells;
  bool mirrored = false;

  [[nodiscard]] constexpr Range owners() const { return mirrored ? cells.block.b : cells.block.a; }

  // The vectors of the block that form a pair that counts with this owner.
  [[nodiscard]] constexpr Range others(std::uint32_t owner) const {
    if (mirrored) return cells.block.a.below(owner);
    const Range all = cells.block.b;
    return {.begin = cells.search.within_one_corpus ? std::max(all.begin, owner + 1) : all.begin, .end = all.end};
  }

  [[nodiscard]] constexpr double distance(std::uint32_t owner, std::uint32_t other) const {
    return mirrored ? cells.distance(other, owner) : cells.distance(owner, other);
  }

  [[nodiscard]] constexpr Match match(std::uint32_t owner, std::uint32_t other) const {
    return mirrored ? cells.match(other, owner).mirrored() : cells.match(owner, other);
  }
};

constexpr NeighborHeap<Match> heap_of(const Options& options, Match* heaps, std::uint32_t owner) {
  return {heaps, owner, options.k, options.max_distance};
}

}  // namespace minima::slices
