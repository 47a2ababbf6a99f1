#include "core/paths/routers/tree.hpp"

#include <algorithm>

#include "core/steps.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kTreeArcsPerStep = 1 << 15;

}  // namespace

Tree::Tree(const Graph& graph, Direction direction)
    : graph_(&graph), direction_(direction), predecessors_(graph.network->state_count()) {}

void Tree::plant(std::span<const Label> labels) {
  for (const Node& node : nodes_) predecessors_[node.state] = 0;
  for (const State state : marked_) predecessors_[state] = 0;
  nodes_.clear();
  marked_.clear();
  labels_ = labels;
  vacant_ = 0;
}

void Tree::reserve(State state) {
  predecessors_[state] = state + 1;
  marked_.push_back(state);
}

Steps Tree::aim_at(std::vector<State> ends) {
  vacant_ = kNoVertex;
  const auto open = [&](State state) {
    if (predecessors_[state] != 0) return;
    predecessors_[state] = vacant_;
    marked_.push_back(state);
  };
  for (const State end : ends) open(end);

  const Digraph back = graph_->along(opposite(direction_));
  std::size_t work = 0;
  for (std::size_t next = 0; next < marked_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const double cost = cost_to(marked_[next]);
    const std::span<const State> tails = back.arcs->heads_from(marked_[next]);
    const std::span<const double> costs = back.costs->row(marked_[next]);
    for (std::size_t i = 0; i < tails.size(); ++i) {
      if (cost_to(tails[i]) + costs[i] == cost) open(tails[i]);
      if (++work % kTreeArcsPerStep == 0) co_await next_step();
    }
  }
}

Steps Tree::grow(std::span<const Access> seeds, std::uint32_t depth) {
  std::size_t next = nodes_.size();
  for (const auto [state, is_by_target, cost] : seeds) {
    if (cost != cost_to(state) || cost == kInfinity || predecessors_[state] != vacant_) continue;
    predecessors_[state] = state + 1;
    nodes_.push_back({.state = state, .depth = depth});
  }
  std::size_t arcs_done = 0;
  while (grow_some(next, arcs_done)) co_await next_step();
}

// Does one step of the breadth-first search, and returns whether there is more to do. It resumes at nodes_[next], whose
// first `arcs_done` arcs are done.
bool Tree::grow_some(std::size_t& next, std::size_t& arcs_done) {
  const Digraph graph = graph_->along(direction_);
  make_room_if_long(nodes_, labels_.size());
  for (std::size_t work = 0; next < nodes_.size(); ++work) {
    if (work >= kTreeArcsPerStep) return true;
    const auto [tail, depth] = nodes_[next];
    const double cost = cost_to(tail);
    const std::span<const State> heads = graph.arcs->heads_from(tail);
    const std::span<const double> costs = graph.costs->row(tail);
    const std::size_t end = std::min(heads.size(), arcs_done + kTreeArcsPerStep);
    for (std::size_t i = arcs_done; i < end; ++i, ++work) {
      const State head = heads[i];
      const double through = cost + costs[i];
      if (through == cost_to(head) && through < kInfinity && predecessors_[head] == vacant_) {
        predecessors_[head] = tail + 1;
        nodes_.push_back({.state = head, .depth = depth + (graph_->network->is_road(tail, head) ? 1 : 0)});
      }
    }
    arcs_done = end == heads.size() ? 0 : end;
    next += end == heads.size() ? 1U : 0U;
  }
  return false;
}

}  // namespace minima::paths
