#include "core/paths/tree.hpp"

#include <algorithm>

#include "core/steps.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::uint64_t kTreeArcsPerStep = 1 << 15;

}  // namespace

Tree::Tree(const Graph& graph, std::span<const Label> labels)
    : graph_(&graph), labels_(labels), predecessors_(graph.vertex_count()) {}

void Tree::plant(std::span<const Vertex> roots) {
  for (const Node& node : nodes_) predecessors_[node.vertex] = 0;
  nodes_.clear();
  vacant_ = 0;
  for (const Vertex root : roots) predecessors_[root] = root + 1;
}

void Tree::open(Vertex vertex, std::vector<Vertex>& pending) {
  if (predecessors_[vertex] != 0 || cost_of(labels_[vertex]) == kInfinity) return;
  predecessors_[vertex] = vacant_;
  pending.push_back(vertex);
}

Steps Tree::aim_at(std::span<const Vertex> ends) {
  vacant_ = kNoVertex;
  std::vector<Vertex> pending;
  for (const Vertex end : ends) open(end, pending);

  std::uint64_t work = 0;
  while (!pending.empty()) {
    const Vertex head = pending.back();
    pending.pop_back();
    const double cost = cost_of(labels_[head]);
    for (const Vertex tail : graph_->tails_into(head)) {
      const double before = cost_of(labels_[tail]);
      if (before <= cost && predecessors_[tail] == 0 &&
          before + graph_->costs[graph_->arc_between(tail, head)] == cost) {
        open(tail, pending);
      }
      if (++work % kTreeArcsPerStep == 0) co_await next_step();
    }
  }
}

Steps Tree::grow(Vertex root) {
  std::size_t next = nodes_.size();
  nodes_.push_back({.vertex = root, .depth = 0});
  std::uint64_t arcs_done = 0;
  while (grow_some(next, arcs_done)) co_await next_step();
}

// Goes on at the node `next`, of whose arcs some may be done.
bool Tree::grow_some(std::size_t& next, std::uint64_t& arcs_done) {
  const Graph& graph = *graph_;
  make_room_if_long(nodes_, graph.vertex_count());
  for (std::uint64_t work = 0; next < nodes_.size(); ++work) {
    if (work >= kTreeArcsPerStep) return true;
    const auto [tail, depth] = nodes_[next];
    const double cost = cost_of(labels_[tail]);
    const std::uint64_t first = graph.first_arcs[tail] + arcs_done;
    const std::uint64_t end = std::min(graph.first_arcs[tail + 1], first + kTreeArcsPerStep);
    for (std::uint64_t arc = first; arc < end; ++arc, ++work) {
      const Vertex head = graph.heads[arc];
      const double through = cost + graph.costs[arc];
      if (through == cost_of(labels_[head]) && through < kInfinity && predecessors_[head] == vacant_) {
        predecessors_[head] = tail + 1;
        nodes_.push_back({.vertex = head, .depth = depth + 1});
      }
    }
    const bool is_done = end == graph.first_arcs[tail + 1];
    arcs_done = is_done ? 0 : arcs_done + kTreeArcsPerStep;
    next += is_done ? 1 : 0;
  }
  return false;
}

}  // namespace minima::paths
