#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/label.hpp"
#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// A shortest-path tree, found after the costs are final by a breadth-first search over the arcs that lie on shortest
// paths. So no method has to keep a predecessor consistent with a cost, and zero-cost cycles do no harm. Every device
// also gives the same path: of the shortest paths, one with the fewest edges.
class Tree {
 public:
  struct Node {
    State state;
    std::uint32_t depth;  // the number of roads from the root
  };

  Tree(const Graph& graph, Direction direction);

  // Clears the last tree, and starts an empty one on these labels.
  void plant(std::span<const Label> labels);

  // Keeps a state out of the trees of other roots, until it is released.
  void reserve(State state);
  void release(State state) { predecessors_[state] = vacant_; }

  // Restricts the tree to the states on shortest paths to `ends`, which changes none of those paths. The labels then
  // need to be final only up to the cost of the most expensive end. Without this call, all labels must be final.
  Steps aim_at(std::vector<State> ends);

  // Adds the seeds whose own cost equals their label, as roots at this depth, and then all states that they lead to. A
  // state that is already in the tree stays where it is.
  Steps grow(std::span<const Access> seeds, std::uint32_t depth);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  // A root is its own predecessor.
  [[nodiscard]] State predecessor(State state) const { return predecessors_[state] - 1; }
  [[nodiscard]] double cost_to(State state) const { return cost_of(labels_[state]); }

 private:
  bool grow_some(std::size_t& next, std::size_t& arcs_done);

  const Graph* graph_;
  Direction direction_;
  std::span<const Label> labels_;
  ZeroedArray<State> predecessors_;  // each state's predecessor plus 1
  State vacant_ = 0;                 // the value in predecessors_ of a state that the tree may still take
  std::vector<Node> nodes_;
  std::vector<State> marked_;  // the states that reserve() or aim_at() has marked
};

}  // namespace minima::paths
