#include "core/paths/network/lengths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/paths/hierarchy/customization.hpp"
#include "core/paths/network/graph.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

Steps measure_roads(const Graph& graph, std::span<const Length> given, std::vector<double>& roads) {
  co_await grow_in_steps(roads, graph.network->roads.ways.size());
  co_await in_steps(graph.network->roads.edge_ids.size(), [&](std::size_t number) {
    const EdgeIndex::Entry& edge = (*graph.edges)[static_cast<std::uint32_t>(number)];
    while (!given.empty() && given.front().id < edge.id) given = given.subspan(1);
    if (!given.empty() && given.front().id == edge.id) {
      roads[edge.arcs.forward] = roads[edge.arcs.backward] = given.front().length;
    } else if (!graph.present({&edge, 1}).empty()) {
      throw Error(Failure::bad_data, fmt::format("lengths has no row for edge {}", edge.id),
                  "Give each edge of the graph a length.");
    }
  });
}

// An arc is as long as the road that its head has just driven.
Steps measure_turns(const Turns& turns, std::span<const double> roads, Direction direction, ArcCosts& lengths) {
  const Arcs& arcs = turns.arcs[direction];
  std::vector<double> all;
  all.reserve(arcs.heads.size());
  co_await in_weighed_steps(arcs.state_count(), [&](std::size_t row) {
    const std::span<const State> others = arcs.heads_from(static_cast<State>(row));
    for (const State other : others) {
      const Arc road = turns.road_before(direction == Direction::forward ? other : static_cast<State>(row));
      all.push_back(road == kNoArc ? 0 : roads[road]);
    }
    return others.size();
  });
  co_await lengths.adopt(arcs.first, std::move(all));
}

}  // namespace

double Lengths::of_edge(std::int64_t id) const { return std::ranges::lower_bound(given, id, {}, &Length::id)->length; }

std::uint64_t Lengths::size_bytes() const {
  std::uint64_t bytes = sizeof(Lengths) + held_bytes(given);
  for (const Direction way : kDirections) bytes += arcs[way].size_bytes() + shortcuts[way].size_bytes();
  return bytes;
}

Steps measure(const Graph& graph, Workers& workers, Lengths& lengths) {
  const Network& network = *graph.network;
  std::vector<double> roads;
  co_await measure_roads(graph, lengths.given, roads);
  if (network.turns) {
    for (const Direction way : kDirections) co_await measure_turns(*network.turns, roads, way, lengths.arcs[way]);
  } else {
    co_await lengths.arcs.forward.adopt(network.roads.arcs.first, std::move(roads));
    lengths.arcs.backward = lengths.arcs.forward.copy();
  }
  if (!network.hierarchy) co_return;
  const BothWays<Digraph> costs{graph.along(Direction::forward), graph.along(Direction::backward)};
  co_await measure_shortcuts(*network.hierarchy, costs, graph.weights->shortcuts, lengths.arcs, workers,
                             lengths.shortcuts);
}

}  // namespace minima::paths
