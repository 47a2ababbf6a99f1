#include "core/paths/hierarchy/elimination_tree.hpp"

#include <utility>

#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// Liu's algorithm. In the order of rank, each state becomes the parent of the current root of every tree that holds one
// of its lower neighbours. `leaps` are ancestor links with path compression, which find those roots quickly.
Steps find_parents(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, std::span<const State> states,
                   std::vector<Rank>& parents) {
  std::vector<Rank> leaps;
  leaps.reserve(ranks.size());
  parents.reserve(ranks.size());
  co_await in_weighed_steps(ranks.size(), [&](std::size_t i) {
    const auto own = static_cast<Rank>(i);
    leaps.push_back(kNoRank);
    parents.push_back(kNoRank);
    return 4 * for_each_neighbour(arcs, states[own], [&](State neighbour) {
             for (Rank rank = ranks[neighbour]; rank < own; rank = std::exchange(leaps[rank], own)) {
               if (leaps[rank] == kNoRank) parents[rank] = own;
             }
           });
  });
}

}  // namespace

Steps grow_elimination_tree(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, EliminationTree& tree) {
  const std::size_t count = ranks.size();
  std::vector<State> states;  // these four arrays are indexed by the ranks as given
  std::vector<Rank> parents;
  std::vector<std::uint32_t> sizes;
  std::vector<Rank> largest_children;  // plus 1
  for (auto* const array :
       {&states, &sizes, &largest_children, &tree.ranks, &tree.states, &tree.parents, &tree.sizes}) {
    co_await grow_in_steps(*array, count);
  }
  co_await in_steps(count, [&](std::size_t state) { states[ranks[state]] = static_cast<State>(state); });
  co_await find_parents(arcs, ranks, states, parents);
  co_await in_steps(count, [&](std::size_t rank) {
    ++sizes[rank];
    if (parents[rank] == kNoRank) return;
    sizes[parents[rank]] += sizes[rank];
    Rank& largest = largest_children[parents[rank]];
    if (largest == 0 || sizes[largest - 1] < sizes[rank]) largest = static_cast<Rank>(rank + 1);
  });

  // Renumber from the top down: each parent gets its range of ranks first, and hands parts of it to its children. Once
  // a state is renumbered, its entry in `sizes` holds where the next child's part begins.
  Rank next_of_roots = 0;
  co_await in_steps(count, [&](std::size_t i) {
    const std::size_t old = count - 1 - i;
    const std::uint32_t size = sizes[old];
    const bool is_root = parents[old] == kNoRank;
    const Rank parent = is_root ? kNoRank : tree.ranks[states[parents[old]]];
    Rank rank = parent - 1;
    if (is_root || largest_children[parents[old]] != old + 1) {
      Rank& next = is_root ? next_of_roots : sizes[parents[old]];
      next += size;
      rank = next - 1;
    }
    sizes[old] = rank + 1 - size;
    tree.ranks[states[old]] = rank;
    tree.states[rank] = states[old];
    tree.parents[rank] = parent;
    tree.sizes[rank] = size;
  });
}

}  // namespace minima::paths
