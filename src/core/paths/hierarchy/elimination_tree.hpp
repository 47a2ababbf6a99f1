// The elimination tree of a contraction order. Contracting a state joins all its uncontracted neighbours into a clique.
// The state's parent is the first of those neighbours to be contracted, and the others are ancestors of that parent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/network/arcs.hpp"

namespace minima::paths {

// A position in the contraction order.
using Rank = std::uint32_t;
inline constexpr Rank kNoRank = 0xffffffff;

// The ranks are renumbered in postorder, which changes no arc of the hierarchy. Each subtree then has consecutive
// ranks, with its root last and the root's largest child just before the root.
struct EliminationTree {
  std::vector<Rank> ranks;  // indexed by state; the other arrays are indexed by rank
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

// Fills an empty tree. `ranks` gives each state's rank, and may be any permutation.
Steps grow_elimination_tree(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, EliminationTree& tree);

}  // namespace minima::paths
