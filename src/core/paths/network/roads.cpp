#include "core/paths/network/roads.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/input.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kCostSamples = 1024;
constexpr std::uint64_t kMostEdges = 2'000'000'000;  // arcs are counted in 32 bits

Steps group_arcs(std::span<const Edge> edges, Roads& roads) {
  co_await grow_in_steps(roads.arcs.heads, 2 * edges.size());
  co_await grow_in_steps(roads.ways, 2 * edges.size());
  const auto list = [&](std::size_t i, const auto& emit) {
    const Edge& edge = edges[i];
    if (std::max(edge.source, edge.target) >= roads.vertex_ids.size()) throw Input::malformed();
    emit(edge.source, edge.target, 2 * i);
    emit(edge.target, edge.source, (2 * i) + 1);
  };
  const auto put = [&](Arc arc, Vertex head, std::size_t way) {
    roads.arcs.heads[arc] = head;
    roads.ways[arc] = static_cast<std::uint32_t>(way);
  };
  co_await group_in_steps(edges.size(), roads.vertex_ids.size(), roads.arcs.first, list, put);
}

Steps sort_rows(Roads& roads) {
  std::vector<std::uint64_t> keys;
  Range row{};
  const auto take = [&](std::size_t i) {
    keys.push_back(std::uint64_t{roads.arcs.heads[row.begin + i]} << 32 | roads.ways[row.begin + i]);
  };
  const auto put = [&](std::size_t i) {
    roads.arcs.heads[row.begin + i] = static_cast<Vertex>(keys[i] >> 32);
    roads.ways[row.begin + i] = static_cast<std::uint32_t>(keys[i]);
  };
  std::uint64_t work = 0;
  for (Vertex tail = 0; tail < roads.vertex_ids.size(); ++tail) {
    row = roads.arcs.from(tail);
    keys.clear();
    keys.reserve(row.size());
    if (row.size() > kItemsPerStep) {
      co_await in_steps(row.size(), take);
      co_await sort_in_steps(keys);
      co_await in_steps(row.size(), put);
    } else if (!std::ranges::is_sorted(roads.arcs.heads_from(tail))) {
      for (std::size_t i = 0; i < row.size(); ++i) take(i);
      std::ranges::sort(keys);
      for (std::size_t i = 0; i < row.size(); ++i) put(i);
    }
    if (work += row.size() + 1; work > kItemsPerStep) {
      work = 0;
      co_await next_step();
    }
  }
}

Steps fill_costs(std::span<const Edge> edges, Direction direction, Roads& roads) {
  std::vector<double> costs;
  co_await grow_in_steps(costs, roads.ways.size());
  co_await in_steps(costs.size(), [&](std::size_t arc) {
    const Edge& edge = edges[roads.ways[arc] / 2];
    const bool is_against = roads.is_reversed(static_cast<Arc>(arc)) == (direction == Direction::forward);
    costs[arc] = arc_cost(is_against ? edge.reverse_cost : edge.cost);
  });
  co_await roads.costs[direction].adopt(roads.arcs.first, std::move(costs));
}

// A median, since a few huge costs that stand for closed roads would ruin a mean.
double typical_cost_of(std::span<const Edge> edges) {
  std::vector<double> sample;
  for (std::size_t i = 0; i < edges.size(); i += (edges.size() / kCostSamples) | 1) {
    if (const double cost = std::max(edges[i].cost, edges[i].reverse_cost); cost > 0) sample.push_back(cost);
  }
  if (sample.empty()) return 1;
  const auto middle = sample.begin() + (std::ssize(sample) / 2);
  std::ranges::nth_element(sample, middle);
  return *middle;
}

}  // namespace

std::uint64_t Roads::size_bytes() const {
  return held_bytes(vertex_ids, edge_ids, ways) + arcs.size_bytes() + costs.forward.size_bytes() +
         costs.backward.size_bytes();
}

Vertex Roads::find(std::int64_t id) const {
  const auto place = std::ranges::lower_bound(vertex_ids, id);
  return place != vertex_ids.end() && *place == id ? static_cast<Vertex>(place - vertex_ids.begin()) : kNoVertex;
}

Steps prepare_roads(GraphView source, Roads& roads) {
  if (source.edges.size() > kMostEdges) {
    throw Error(Failure::past_limit, fmt::format("the graph is past the limit of {} edges", kMostEdges));
  }
  roads.vertex_ids.reserve(source.vertex_ids.size());
  co_await in_steps(source.vertex_ids.size(), [&](std::size_t i) { roads.vertex_ids.push_back(source.vertex_ids[i]); });
  bool is_symmetric = true;
  roads.edge_ids.reserve(source.edges.size());
  co_await in_steps(source.edges.size(), [&](std::size_t i) {
    const Edge& edge = source.edges[i];
    roads.edge_ids.push_back(edge.id);
    roads.open_arcs += std::min(edge.cost, edge.reverse_cost) == kNoWay ? 1U : 2U;
    roads.summary.add(edge.cost);
    if (edge.cost == edge.reverse_cost) return;
    roads.summary.add(edge.reverse_cost);
    is_symmetric = false;
  });
  co_await group_arcs(source.edges, roads);
  co_await sort_rows(roads);
  co_await fill_costs(source.edges, Direction::forward, roads);
  if (is_symmetric) {
    roads.costs.backward = roads.costs.forward.copy();
  } else {
    co_await fill_costs(source.edges, Direction::backward, roads);
  }
  roads.typical_cost = typical_cost_of(source.edges);
}

Steps EdgeIndex::build(const Roads& roads) {
  co_await grow_in_steps(entries_, roads.edge_ids.size());
  co_await in_steps(roads.ways.size(), [&](std::size_t i) {
    const auto arc = static_cast<Arc>(i);
    const Direction direction = roads.is_reversed(arc) ? Direction::backward : Direction::forward;
    Entry& entry = entries_[roads.ways[arc] / 2];
    entry.id = roads.edge_id(arc);
    entry.arcs[direction] = arc;
    entry.tails[opposite(direction)] = roads.arcs.heads[arc];
  });
  co_await sort_in_steps(entries_, &Entry::id);
  co_await grow_in_steps(numbers_, entries_.size());
  co_await in_steps(entries_.size(), [&](std::size_t i) {
    numbers_[roads.ways[entries_[i].arcs.forward] / 2] = static_cast<std::uint32_t>(i);
  });
}

std::span<const EdgeIndex::Entry> EdgeIndex::find(std::int64_t id, std::span<const Entry> hint) const {
  const Entry* const last = entries_.data() + entries_.size();
  const Entry* begin = hint.empty() ? last : hint.data() + hint.size();
  if (begin == last || begin->id != id) begin = std::ranges::lower_bound(entries_.data(), last, id, {}, &Entry::id);
  return {begin, std::find_if(begin, last, [id](const Entry& entry) { return entry.id != id; })};
}

}  // namespace minima::paths
