#include "core/paths/tree.hpp"

#include "core/steps.hpp"

namespace minima::paths {
namespace {

constexpr std::uint64_t kArcsPerStep = 1 << 15;

}  // namespace

Tree::Tree(const Graph& graph) : graph_(&graph), predecessors_(graph.vertex_count()) {}

void Tree::plant(std::span<const Vertex> roots) {
  for (const Node& node : nodes_) predecessors_[node.vertex] = 0;
  nodes_.clear();
  for (const Vertex root : roots) predecessors_[root] = root + 1;
}

Steps Tree::grow(Vertex root, std::span<const Label> labels, double max_cost) {
  std::size_t next = nodes_.size();
  nodes_.push_back({.vertex = root, .depth = 0});
  while (grow_some(next, labels, max_cost)) co_await next_step();
}

bool Tree::grow_some(std::size_t& next, std::span<const Label> labels, double max_cost) {
  const Graph& graph = *graph_;
  for (std::uint64_t work = 0; next < nodes_.size(); ++work) {
    if (work >= kArcsPerStep) return true;
    const auto [tail, depth] = nodes_[next++];
    const double cost = cost_of(labels[tail]);
    const std::uint64_t end = graph.first_arcs[tail + 1];
    for (std::uint64_t arc = graph.first_arcs[tail]; arc < end; ++arc, ++work) {
      const Vertex head = graph.heads[arc];
      const double through = cost + graph.costs[arc];
      if (through == cost_of(labels[head]) && through <= max_cost && predecessors_[head] == 0) {
        predecessors_[head] = tail + 1;
        nodes_.push_back({.vertex = head, .depth = depth + 1});
      }
    }
  }
  return false;
}

}  // namespace minima::paths
