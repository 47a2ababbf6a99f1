// A customizable contraction hierarchy (Dibbelt, Strasser and Wagner), without its costs.
//
// Each rank has a row of arcs to some of its ancestors in the elimination tree. Every shortest path has a twin that
// only climbs such arcs and then only descends them. An ancestor is known by its *depth* alone, so a search keeps its
// labels in an array as short as the tree is deep, and needs no memory that follows the graph's size.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/paths/hierarchy/elimination_tree.hpp"
#include "core/range.hpp"

namespace minima::paths {

// A root's is 0.
using Depth = std::uint16_t;

struct Hierarchy : EliminationTree {
  std::vector<Depth> depths;
  std::vector<Rank> chain_tops;  // the last of the consecutive ranks above each, in which each is the next one's child

  std::vector<Arc> first_up;
  std::vector<Depth> heads;  // ascending within a row, so the parent is last

  // The same arcs by their heads: the tail, ascending, and the arc's place in the tail's row.
  std::vector<Arc> first_down;
  std::vector<Rank> tails;
  std::vector<Depth> places;

  // All ranks as tasks. Those of one round need only earlier rounds, and their own lower ranks.
  std::vector<std::vector<Range>> rounds;

  std::uint32_t height = 0;  // the number of depths
  double mean_depth = 0;
  double mean_climb = 0;  // the arcs that a search from a state goes over

  [[nodiscard]] std::span<const Depth> heads_from(Rank rank) const {
    return {heads.data() + first_up[rank], heads.data() + first_up[rank + 1]};
  }
  [[nodiscard]] Range below(Rank rank) const { return {.begin = first_down[rank], .end = first_down[rank + 1]}; }

  // Lists a rank's ancestors by depth, with itself last.
  void list_ancestors(Rank rank, std::vector<Rank>& by_depth) const;

  [[nodiscard]] std::uint64_t size_bytes() const {
    return held_bytes(ranks, states, parents, sizes, depths, chain_tops, first_up, heads, first_down, tails, places);
  }
};

Error lacks_small_separators();

// Fills an empty hierarchy. It throws lacks_small_separators() as soon as it has far more arcs than the graph, or more
// triangles than `most_triangles`, which is what customizing takes; and if a climb would take longer than a plain
// search.
Steps prepare_hierarchy(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, double most_triangles,
                        Hierarchy& hierarchy);

// Offers `base` plus each cost to the label at that arc's depth. Searches and customization spend their time here.
void offer_all(double* labels, std::span<const Depth> heads, const double* costs, double base);

}  // namespace minima::paths
