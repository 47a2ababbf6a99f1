#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/label.hpp"
#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// Predecessors, found after the costs are final: a breadth-first search over the arcs that lie on shortest paths.
// No method has to keep a predecessor in step with a cost, cycles that cost nothing do no harm, and every device gives
// the same path, one with the fewest edges.
class Tree {
 public:
  struct Node {
    State state;
    std::uint32_t depth;  // in roads
  };

  Tree(const Graph& graph, Direction direction);

  // Forgets the last tree.
  void plant(std::span<const Label> labels);

  // Keeps a state out of the trees of other roots, until it is released.
  void reserve(State state);
  void release(State state) { predecessors_[state] = vacant_; }

  // Keeps the tree to the states on shortest paths to these, which changes none of the paths. The labels must be
  // final only up to the dearest of them then, and otherwise all.
  Steps aim_at(std::vector<State> ends);

  // Adds the seeds that are on shortest paths, and all that they lead to, but for what earlier seeds have taken.
  Steps grow(std::span<const Access> seeds, std::uint32_t depth);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  // A seed is its own.
  [[nodiscard]] State predecessor(State state) const { return predecessors_[state] - 1; }
  [[nodiscard]] double cost_to(State state) const { return cost_of(labels_[state]); }

 private:
  bool grow_some(std::size_t& next, std::size_t& arcs_done);

  const Graph* graph_;
  Direction direction_;
  std::span<const Label> labels_;
  ZeroedArray<State> predecessors_;  // plus 1
  State vacant_ = 0;                 // what they hold for a state that the tree may take
  std::vector<Node> nodes_;
  std::vector<State> marked_;  // reserved, or aimed at
};

}  // namespace minima::paths
