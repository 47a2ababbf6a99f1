#include "core/paths/network/network.hpp"

#include <utility>
#include <vector>

#include "core/input.hpp"
#include "core/paths/hierarchy/turn_order.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// A road network with turns has about 1,000 triangles for each edge, and a grid with diagonals and turns 50,000.
constexpr double kMostTrianglesPerEdge = 4000;
constexpr double kTrianglesAlwaysAllowed = 2e8;

// Builds the hierarchy of a graph with turns. Turns multiply the size of its separators by the vertices' degrees. If
// that makes them too large, the graph is left without a hierarchy.
Steps contract_turns(std::span<const Rank> vertex_ranks, const Turns& turns, Network& network) {
  std::vector<Rank> ranks;
  co_await rank_turns(network.roads, turns, vertex_ranks, ranks);
  const double most_triangles =
      kTrianglesAlwaysAllowed + (kMostTrianglesPerEdge * static_cast<double>(network.roads.edge_ids.size()));
  Steps steps = prepare_hierarchy({&turns.arcs.forward, &turns.arcs.backward}, ranks, most_triangles,
                                  network.hierarchy.emplace());
  try {
    while (steps.advance()) co_await next_step();
  } catch (const Error& error) {
    if (error.failure() != Failure::past_limit) throw;
    steps = {};
    network.hierarchy.reset();
  }
}

}  // namespace

std::uint64_t Network::size_bytes() const {
  return roads.size_bytes() + (turns ? turns->size_bytes() : 0) + (hierarchy ? hierarchy->size_bytes() : 0);
}

Steps prepare_network(GraphView source, Network& network) {
  co_await prepare_roads(source, network.roads);
  if (source.turns) co_await prepare_turns(network.roads, *source.turns, network.turns.emplace());
  if (source.ranks.empty()) co_return;

  if (source.ranks.size() != source.vertex_ids.size()) throw Input::malformed();
  if (network.turns) {
    co_await contract_turns(source.ranks, *network.turns, network);
  } else {
    const BothWays<const Arcs*> arcs{&network.roads.arcs, &network.roads.arcs};
    co_await prepare_hierarchy(arcs, source.ranks, kInfinity, network.hierarchy.emplace());
  }
}

// Counts the levels of a breadth-first search from the state with the most arcs.
Steps measure_depth(Network& network) {
  const Arcs& arcs = network.arcs(Direction::forward);
  std::uint32_t& depth = network.depth.emplace(0);
  if (arcs.heads.empty()) co_return;
  State root = 0;
  co_await in_steps(arcs.state_count(), [&](std::size_t i) {
    if (arcs.from(static_cast<State>(i)).size() > arcs.from(root).size()) root = static_cast<State>(i);
  });

  std::vector<std::uint8_t> seen;
  std::vector<State> queue;
  co_await grow_in_steps(seen, arcs.state_count());
  co_await grow_in_steps(queue, arcs.first.size());
  queue[0] = root;
  seen[root] = 1;
  std::size_t end = 1;
  std::size_t level_end = 1;
  std::uint64_t work = 0;
  for (std::size_t next = 0; next < end; ++next) {
    if (next == level_end) {
      ++depth;
      level_end = end;
    }
    const State tail = queue[next];
    for (const State head : arcs.heads_from(tail)) {
      queue[end] = head;
      end += 1U - std::exchange(seen[head], std::uint8_t{1});
      if (++work % kItemsPerStep == 0) co_await next_step();
    }
    if (++work % kItemsPerStep == 0) co_await next_step();
  }
}

}  // namespace minima::paths
