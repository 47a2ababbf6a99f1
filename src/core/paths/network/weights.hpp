// The costs of a network's arcs for some calls: directed or undirected, and with or without changes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/job.hpp"
#include "core/paths/hierarchy/triangle_memo.hpp"
#include "core/paths/network/network.hpp"
#include "core/paths/network/overlay.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

struct Weights {
  bool directed = true;
  std::vector<Change> changes = {};
  std::vector<Override> overrides = {};  // of those and of an overlay, by ascending entry
  CostSummary summary = {};              // of the roads and the turns' penalties, before the overrides and after
  BothWays<ArcCosts> roads = {};
  BothWays<ArcCosts> turns = {};
  BothWays<ArcCosts> shortcuts = {};  // of the hierarchy's arcs: forward is upward, and backward is downward
  // Null in weights with changes to a stored graph, whose choice among equal paths must not depend on earlier calls.
  std::shared_ptr<const TriangleMemo> triangles = nullptr;

  [[nodiscard]] Digraph along(const Network& network, Direction direction) const {
    return {.arcs = &network.arcs(direction), .costs = network.turns ? &turns[direction] : &roads[direction]};
  }

  // Leaves out the blocks that are shared with the network or with the weights without overrides.
  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Both functions fill a Weights that has no costs yet. weigh() is for one without overrides.
Steps weigh(const Network& network, Workers& workers, Weights& weights);
// Applies the overrides to a copy of `unchanged`, or to a copy of `recent` if that needs fewer. `recent` may be null.
Steps reweigh(const Network& network, const EdgeIndex& edges, const Weights& unchanged, const Weights* recent,
              Workers& workers, Weights& weights);

}  // namespace minima::paths
