// The k nearest neighbours found so far for each vector, as a binary heap with the farthest on top. The heap also runs
// on the GPU.
//
// The type Match must have a `distance` and the other vector's index `b`. Its operator< must sort the matches of one
// vector nearest first.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/steps.hpp"

namespace minima {

// Refuses a search that would keep too many neighbours.
void check_neighbor_count(std::uint32_t rows, std::uint32_t k);

// The placeholder that fills a new heap. It is farther than any real neighbour.
template <class Match>
constexpr Match no_neighbor() {
  Match match{};
  match.distance = std::numeric_limits<double>::infinity();
  return match;
}

template <class Match>
class NeighborHeap {
 public:
  // A view of heap `number` in the array `heaps`, where heaps of k entries lie end to end.
  constexpr NeighborHeap(Match* heaps, std::uint32_t number, std::uint32_t k, double max_distance)
      : entries_(heaps + (std::uint64_t{number} * k)), k_(k), max_distance_(max_distance) {}

  // The heap admits no match that is farther than this.
  [[nodiscard]] constexpr double reach() const { return std::min(max_distance_, entries_[0].distance); }

  [[nodiscard]] constexpr bool admits(double distance, std::uint32_t other) const {
    return distance <= max_distance_ && nearer(distance, other, entries_[0]);
  }

  // Replaces the farthest entry with `match`, which admits() must have accepted.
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

// Outputs the neighbours in `count` heaps, each heap's nearest first. read(first, entries) must fill `entries` from
// entry number `first` on; it is always asked for whole heaps.
template <class Match, class Read>
Steps deliver_neighbors(Output& output, std::size_t count, std::size_t k, Read read) {
  constexpr std::size_t kMatchesPerStep = 1 << 16;
  const std::size_t heaps_per_step = std::max<std::size_t>(kMatchesPerStep / k, 1);
  std::vector<Match> sorted;
  for (std::size_t first = 0; first < count; first += heaps_per_step) {
    sorted.resize(std::min(heaps_per_step, count - first) * k);
    read(first * k, std::span(sorted));
    for (std::size_t i = 0; i < sorted.size(); i += k) std::ranges::sort(std::span(sorted).subspan(i, k));
    std::erase(sorted, no_neighbor<Match>());
    if (sorted.empty()) co_await next_step();
    co_await output.deliver<Match>(sorted);
  }
}

}  // namespace minima
