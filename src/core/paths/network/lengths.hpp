// A second measure of the edges, such as metres beside seconds, which is added up along the cheapest routes.
//
// Costs are found first, by any method. Lengths then come from a second pass over the same arcs, which takes only those
// that are *tight*: their tail's cost plus their own is their head's. So of equally cheap routes the shortest counts,
// and the costs keep their bits.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/weights.hpp"

namespace minima::paths {

struct Graph;

struct Lengths {
  std::vector<Length> given = {};
  std::weak_ptr<const Weights> weights = {};  // by which the shortcuts' are measured
  BothWays<ArcCosts> arcs = {};               // between states
  BothWays<ArcCosts> shortcuts = {};

  // The edge must have one.
  [[nodiscard]] double of_edge(std::int64_t id) const;
  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Fills the arcs and the shortcuts. Throws if one of the graph's edges has no length. The graph must have its `edges`.
Steps measure(const Graph& graph, Workers& workers, Lengths& lengths);

}  // namespace minima::paths
