// The k nearest so far of each vector, as a binary heap with the worst on top. A Match has a `distance`, and the other
// vector's index `b`; its own order must put the nearest of one vector first. The heap also runs on the GPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/output.hpp"
#include "core/steps.hpp"

namespace minima {

// Refuses a search that would keep too many neighbours.
void check_neighbor_count(std::uint32_t rows, std::uint32_t k);

// Fills a heap at the start; worse than any real neighbour.
template <class Match>
constexpr Match no_neighbor() {
  Match match{};
  match.distance = std::numeric_limits<double>::infinity();
  return match;
}

template <class Match>
class NeighborHeap {
 public:
  // The heap with this number among heaps that lie end to end.
  constexpr NeighborHeap(Match* heaps, std::uint32_t number, std::uint32_t k, double max_distance)
      : entries_(heaps + (std::uint64_t{number} * k)), k_(k), max_distance_(max_distance) {}

  // It admits nothing that is farther.
  [[nodiscard]] constexpr double reach() const { return std::min(max_distance_, entries_[0].distance); }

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

// Hands out the neighbours in `count` heaps, each heap's nearest first. read(first, entries) fetches whole heaps.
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
