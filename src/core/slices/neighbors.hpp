// The k nearest so far of each vector, as a binary heap with the worst on top. Also runs on the GPU.
#pragma once

#include <cstdint>
#include <limits>

#include "core/slices/block.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

// Fills a heap at the start; worse than any real neighbour.
inline constexpr Match kNoNeighbor{
    .distance = std::numeric_limits<double>::infinity(), .a = 0, .b = 0, .offset_a = 0, .offset_b = 0};

// The cells of a block as seen by the owners of heaps: its rows or, mirrored, its columns.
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

class NeighborHeap {
 public:
  constexpr NeighborHeap(Match* heaps, const Options& options, std::uint32_t owner)
      : entries_(heaps + (std::uint64_t{owner} * options.k)), k_(options.k), max_distance_(options.max_distance) {}

  [[nodiscard]] constexpr bool admits(double distance, std::uint32_t other) const {
    return distance <= max_distance_ && nearer(distance, other, entries_[0]);
  }

  // Puts an admitted match in the place of the worst.
  constexpr void insert(const Match& match) const {
    std::uint32_t hole = 0;
    for (std::uint32_t child = 1; child < k_; child = (2 * hole) + 1) {
      if (child + 1 < k_ && nearer(entries_[child].distance, entries_[child].b, entries_[child + 1])) ++child;
      if (!nearer(match.distance, match.b, entries_[child])) break;
      entries_[hole] = entries_[child];
      hole = child;
    }
    entries_[hole] = match;
  }

 private:
  static constexpr bool nearer(double distance, std::uint32_t other, const Match& than) {
    return distance < than.distance || (distance == than.distance && other < than.b);
  }

  Match* entries_;
  std::uint32_t k_;
  double max_distance_;
};

}  // namespace minima::slices
