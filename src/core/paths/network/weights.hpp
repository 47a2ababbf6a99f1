// The costs of a network for some calls: as stored or for both ways, and with changes.
#pragma once

#include <cstdint>
#include <span>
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
  BothWays<ArcCosts> shortcuts = {};  // of the hierarchy: up an arc, and down
  TriangleMemo triangles = {};        // it has room only without changes

  [[nodiscard]] Digraph along(const Network& network, Direction direction) const {
    return {.arcs = &network.arcs(direction), .costs = network.turns ? &turns[direction] : &roads[direction]};
  }

  // Without what is shared with the network or with its unchanged weights.
  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Both fill weights that have only their first two members set. The first is for those without changes.
Steps weigh(const Network& network, Workers& workers, Weights& weights);
// Repairs a copy of `unchanged`, or of `recent` if that has fewer differences. `recent` may be null.
Steps reweigh(const Network& network, const EdgeIndex& edges, const Weights& unchanged, const Weights* recent,
              Workers& workers, Weights& weights);

}  // namespace minima::paths
