// The costs of a network's arcs for some calls: directed or undirected, and with or without changes.
#pragma once

#include <cstdint>
#include <vector>

#include "core/job.hpp"
#include "core/paths/hierarchy/triangle_memo.hpp"
#include "core/paths/network/network.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

struct Weights {
  bool directed = true;
  std::vector<Change> changes = {};
  CostSummary summary = {};  // of the roads and the turns' penalties, before the changes and after
  BothWays<ArcCosts> roads = {};
  BothWays<ArcCosts> turns = {};
  BothWays<ArcCosts> shortcuts = {};  // of the hierarchy's arcs: forward is upward, and backward is downward
  TriangleMemo triangles = {};        // has slots only in weights without changes

  [[nodiscard]] Digraph along(const Network& network, Direction direction) const {
    return {.arcs = &network.arcs(direction), .costs = network.turns ? &turns[direction] : &roads[direction]};
  }

  // Leaves out the blocks that are shared with the network or with the weights without changes.
  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Both functions fill a Weights of which only `directed` and `changes` are set. weigh() is for one without changes.
Steps weigh(const Network& network, Workers& workers, Weights& weights);
// Applies the changes to a copy of `unchanged`, or to a copy of `recent` if that needs fewer. `recent` may be null.
Steps reweigh(const Network& network, const EdgeIndex& edges, const Weights& unchanged, const Weights* recent,
              Workers& workers, Weights& weights);

}  // namespace minima::paths
