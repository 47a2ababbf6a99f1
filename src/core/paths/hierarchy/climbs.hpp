// A *climb* is an upward search in the contraction hierarchy. A climb from a state reaches only that state's ancestors
// in the elimination tree, so its labels are an array indexed by depth. The cost from a start to an end is the least
// sum of their two labels over their common ancestors.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// The part of a path to the root that lies in one *chain*: a heavy path of the elimination tree, whose ranks are
// consecutive. It runs from `top` down to the depth end_depth - 1. A path to the root has at most 32 chains.
struct Chain {
  Rank top;
  std::uint32_t end_depth;
};

// One upward search, from all accesses of a place that lie on one path to the root. Most places need only one climb.
struct Climb {
  std::uint64_t first_label;
  std::uint32_t first_chain;  // its chains are stored from the root down
  std::uint32_t chain_count;
  Rank lowest;
};

// The arrays of some places' climbs, on the host or on the GPU.
struct ClimbView {
  const std::uint32_t* first_climbs = nullptr;  // the first climb of each place, and the end of the last place's
  const Climb* climbs = nullptr;
  const Chain* chains = nullptr;
  const double* labels = nullptr;
  const double* lengths = nullptr;  // beside the labels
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

// The climbs of some places. The graph must be contracted, and the accesses must stay valid while the climbs are used.
class Climbs {
 public:
  Climbs(const Graph& graph, Direction direction);

  void clear();
  // Lays out one more place's climbs.
  void add(std::span<const Access> accesses);
  // Allocates the labels. Call it after the last add().
  Steps make_room();
  // Fills a place's labels. Threads may take different places at once.
  void climb(std::uint32_t place);
  // Then fills its lengths, if the graph has any.
  void measure(std::uint32_t place, const Spot& spot);

  // Replaces the contents with a single place, and fills its labels.
  void climb_from(std::span<const Access> accesses);

  [[nodiscard]] const Hierarchy& hierarchy() const { return *hierarchy_; }
  [[nodiscard]] const ArcCosts& costs() const { return *costs_; }
  [[nodiscard]] bool has_lengths() const { return arc_lengths_ != nullptr; }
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
            .labels = labels_.data(),
            .lengths = lengths_.data()};
  }

 private:
  const Hierarchy* hierarchy_;
  const ArcCosts* costs_;
  const ArcCosts* arc_lengths_;  // may be null
  std::vector<std::span<const Access>> accesses_;
  std::vector<std::uint32_t> first_climbs_{0};
  std::vector<Climb> climbs_;
  std::vector<Chain> chains_;
  std::vector<double> labels_;
  std::vector<double> lengths_;
  std::uint64_t label_count_ = 0;
};

// Where two climbs meet: the highest-ranked state of a shortest route.
struct Meeting {
  double cost = kInfinity;
  const Climb* from_start = nullptr;
  const Climb* from_end = nullptr;
  Depth depth = 0;
};

// The cheapest meeting of a start and an end; each argument must hold a single place. On a tie between the ancestors of
// two climbs, the lowest wins.
Meeting find_meeting(const Climbs& start, const Climbs& end);

}  // namespace minima::paths
