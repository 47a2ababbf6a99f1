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

  Tree(const Graph& graph, std::span<const Label> labels);

  // Forgets the last tree. No root becomes part of another's tree.
  void plant(std::span<const Vertex> roots);

  // Keeps the tree to the vertices on shortest paths to these ends, which changes none of the paths. The labels must be
  // final only up to the dearest end then, and otherwise all of them.
  Steps aim_at(std::span<const Vertex> ends);

  // Adds the root and all that it leads to, but for what an earlier root has taken.
  Steps grow(Vertex root);

  [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
  // A root is its own.
  [[nodiscard]] Vertex predecessor(Vertex vertex) const { return predecessors_[vertex] - 1; }

 private:
  void open(Vertex vertex, std::vector<Vertex>& pending);
  bool grow_some(std::size_t& next, std::uint64_t& arcs_done);

  const Graph* graph_;
  std::span<const Label> labels_;
  ZeroedArray<Vertex> predecessors_;  // plus 1
  Vertex vacant_ = 0;                 // what they hold for a vertex that the tree may take
  std::vector<Node> nodes_;
};

}  // namespace minima::paths
