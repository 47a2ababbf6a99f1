// With turns the states belong to edges, so a separator consists of edges rather than vertices. Each edge is therefore
// assigned to a vertex of the vertices' elimination tree, and its states are contracted when that vertex would be.
//
// Any assignment gives correct routes. For small separators, the edges at one vertex must lie on one path to the root,
// each as low as that allows. So each vertex picks one of its lower neighbours as its *favourite*. An edge to a lower
// neighbour is assigned to the lowest common ancestor of that neighbour and the favourite. At most junctions of a
// separator this leaves one edge in the separator, where assigning each edge to its higher end would leave three.
#include "core/paths/hierarchy/turn_order.hpp"

#include <cstdint>
#include <limits>

#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kMostChoices = 8;

Rank common_ancestor(const EliminationTree& tree, Rank a, Rank b) {
  Rank rank = std::max(a, b);
  while (!tree.is_within(std::min(a, b), rank)) rank = tree.parents[rank];
  return rank;
}

// The lower neighbour that lets the vertex's edges sink the deepest, measured by the sizes of the subtrees that they
// are assigned to. A vertex with more than kMostChoices lower neighbours is its own favourite.
Rank favourite_of(const EliminationTree& tree, Rank own, std::span<const Rank> lower) {
  if (lower.size() > kMostChoices) return own;
  Rank favourite = own;
  std::uint64_t least = std::numeric_limits<std::uint64_t>::max();
  for (const Rank choice : lower) {
    std::uint64_t sizes = 0;
    for (const Rank other : lower) sizes += tree.sizes[common_ancestor(tree, choice, other)];
    if (sizes < least) favourite = choice;
    least = std::min(least, sizes);
  }
  return favourite;
}

Steps rank_edges(const Roads& roads, const EliminationTree& tree, std::vector<Rank>& edge_ranks) {
  co_await grow_in_steps(edge_ranks, roads.edge_ids.size());
  std::vector<Rank> lower;
  co_await in_weighed_steps(tree.ranks.size(), [&](std::size_t vertex) {
    const Rank own = tree.ranks[vertex];
    const Range row = roads.arcs.from(static_cast<Vertex>(vertex));
    lower.clear();
    for (const Vertex head : roads.arcs.heads_from(static_cast<Vertex>(vertex))) {
      if (tree.ranks[head] < own) lower.push_back(tree.ranks[head]);
    }
    const Rank favourite = favourite_of(tree, own, lower);
    for (Arc arc = row.begin; arc < row.end; ++arc) {
      const Rank other = tree.ranks[roads.arcs.heads[arc]];
      if (other <= own) edge_ranks[roads.ways[arc] / 2] = common_ancestor(tree, other, favourite);
    }
    return 16 * std::size_t{row.size()};
  });
}

}  // namespace

Steps rank_turns(const Roads& roads, const Turns& turns, std::span<const Rank> vertex_ranks, std::vector<Rank>& ranks) {
  EliminationTree tree;
  co_await grow_elimination_tree({&roads.arcs, &roads.arcs}, vertex_ranks, tree);
  std::vector<Rank> edge_ranks;
  co_await rank_edges(roads, tree, edge_ranks);

  // No route passes through an origin or a destination, so those states are contracted first.
  const auto list = [&](std::size_t state, const auto& emit) {
    const Arc road = turns.road_before(static_cast<State>(state));
    emit(road == kNoArc ? 0 : edge_ranks[roads.ways[road] / 2] + std::size_t{1}, state);
  };
  const auto put = [&](Rank rank, std::size_t state) { ranks[state] = rank; };
  std::vector<Rank> first;
  co_await grow_in_steps(ranks, turns.arcs.forward.state_count());
  co_await group_in_steps(ranks.size(), vertex_ranks.size() + 1, first, list, put);
}

}  // namespace minima::paths
