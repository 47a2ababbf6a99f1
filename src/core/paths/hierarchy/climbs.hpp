// Searches up a hierarchy. One from a state reaches only that state's ancestors, so its labels are an array by depth.
// The cost from a start to an end is the least sum of their labels over the ancestors that they share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// The ancestors down to a depth that lie in one chain of consecutive ranks. A path to the root has at most 32 chains.
struct Chain {
  Rank top;
  std::uint32_t end_depth;
};

// The search from those accesses of a place that lie on one path to the root. Most places need only one.
struct Climb {
  std::uint64_t first_label;
  std::uint32_t first_chain;  // from the root down
  std::uint32_t chain_count;
  Rank lowest;
};

// The arrays of some places' climbs, on the host or on the GPU.
struct ClimbView {
  const std::uint32_t* first_climbs;  // of each place, and one more
  const Climb* climbs;
  const Chain* chains;
  const double* labels;
};

// The number of ancestors that two climbs share.
constexpr std::uint32_t shared_depths(const ClimbView& a, const Climb& of_a, const ClimbView& b, const Climb& of_b) {
  const Chain* const x = a.chains + of_a.first_chain;
  const Chain* const y = b.chains + of_b.first_chain;
  const std::uint32_t count = std::min(of_a.chain_count, of_b.chain_count);
  std::uint32_t shared = 0;
  for (std::uint32_t i = 0; i < count && x[i].top == y[i].top; ++i) shared = std::min(x[i].end_depth, y[i].end_depth);
  return shared;
}

// The climbs of some places. The graph must be contracted, and the accesses must stay while the climbs are used.
class Climbs {
 public:
  Climbs(const Graph& graph, Direction direction);

  void clear();
  // Lays out one more place's climbs.
  void add(std::span<const Access> accesses);
  // After the last has been added.
  Steps make_room();
  // Fills a place's labels. Threads may take different places at once.
  void climb(std::uint32_t place);

  // All of that for a single place.
  void climb_from(std::span<const Access> accesses);

  [[nodiscard]] const Hierarchy& hierarchy() const { return *hierarchy_; }
  [[nodiscard]] const ArcCosts& costs() const { return *costs_; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(accesses_.size()); }
  [[nodiscard]] std::span<const Access> accesses(std::uint32_t place) const { return accesses_[place]; }

  [[nodiscard]] std::span<const std::uint32_t> first_climbs() const { return first_climbs_; }
  [[nodiscard]] std::span<const Climb> climbs() const { return climbs_; }
  [[nodiscard]] std::span<const Chain> chains() const { return chains_; }
  [[nodiscard]] std::span<const double> labels() const { return labels_; }
  [[nodiscard]] ClimbView view() const {
    return {.first_climbs = first_climbs_.data(),
            .climbs = climbs_.data(),
            .chains = chains_.data(),
            .labels = labels_.data()};
  }

 private:
  const Hierarchy* hierarchy_;
  const ArcCosts* costs_;
  std::vector<std::span<const Access>> accesses_;
  std::vector<std::uint32_t> first_climbs_{0};
  std::vector<Climb> climbs_;
  std::vector<Chain> chains_;
  std::vector<double> labels_;
  std::uint64_t label_count_ = 0;
};

// The highest state of a shortest route.
struct Meeting {
  double cost = kInfinity;
  const Climb* from_start = nullptr;
  const Climb* from_end = nullptr;
  Depth depth = 0;
};

// Of the one place that each has. On a tie it is the lowest.
Meeting find_meeting(const Climbs& start, const Climbs& end);

}  // namespace minima::paths
