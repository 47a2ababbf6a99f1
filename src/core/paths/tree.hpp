#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/graph.hpp"
#include "core/paths/label.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// Predecessors, found after the costs are final: a breadth-first search over the arcs that lie on shortest paths.
// No method has to keep a predecessor in step with a cost, cycles that cost nothing do no harm, and every device gives
// the same path, one with the fewest edges.
class Tree {
 public:
  struct Node {
    Vertex vertex;
    std::uint32_t depth;
  };

  explicit Tree(const Graph& graph);

  // Forgets the last tree. No root becomes part of another's tree.
  void plant(std::span<const Vertex> roots);

  // Adds the root and all that it leads to within `max_cost`, but for what an earlier root has taken.
  // The labels must be final up to that cost.
  Steps grow(Vertex root, std::span<const Label> labels, double max_cost);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  // A root is its own.
  [[nodiscard]] Vertex predecessor(Vertex vertex) const { return predecessors_[vertex] - 1; }

 private:
  bool grow_some(std::size_t& next, std::span<const Label> labels, double max_cost);

  const Graph* graph_;
  ZeroedArray<Vertex> predecessors_;  // plus 1
  std::vector<Node> nodes_;
};

}  // namespace minima::paths
