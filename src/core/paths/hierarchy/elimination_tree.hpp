// Contracting a state joins all its neighbours that are not contracted yet. Its parent is the first of those to be
// contracted, and all the others are ancestors of that.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/network/arcs.hpp"

namespace minima::paths {

// A place in the order of contraction.
using Rank = std::uint32_t;
inline constexpr Rank kNoRank = 0xffffffff;

// The ranks are given anew, which changes no arc of the hierarchy. Each subtree then has consecutive ranks, with its
// root last and the largest child just before that.
struct EliminationTree {
  std::vector<Rank> ranks;  // by state; the others are by rank
  std::vector<State> states;
  std::vector<Rank> parents;
  std::vector<std::uint32_t> sizes;  // of the subtrees

  // A rank is within its own subtree.
  [[nodiscard]] bool is_within(Rank rank, Rank root) const { return root - rank < sizes[root]; }
};

// Calls visit(neighbour) for the other ends of a state's arcs, in both directions, and returns their number.
template <class Visit>
std::size_t for_each_neighbour(BothWays<const Arcs*> arcs, State state, const Visit& visit) {
  for (const State head : arcs.forward->heads_from(state)) visit(head);
  if (arcs.backward == arcs.forward) return arcs.forward->from(state).size();
  for (const State tail : arcs.backward->heads_from(state)) visit(tail);
  return arcs.forward->from(state).size() + arcs.backward->from(state).size();
}

// Fills an empty tree. `ranks` is any order of the states.
Steps grow_elimination_tree(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, EliminationTree& tree);

}  // namespace minima::paths
