#pragma once

#include <cstdint>

#include "core/neighbors.hpp"
#include "core/slices/block.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

// The cells of a block as seen by the owners of heaps: its rows or, mirrored, its columns. Also runs on the GPU.
struct Candidates {
  Cells cells;
  bool mirrored = false;

  [[nodiscard]] constexpr Range owners() const { return mirrored ? cells.block.b : cells.block.a; }

  // The other vectors of the pairs that count.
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
