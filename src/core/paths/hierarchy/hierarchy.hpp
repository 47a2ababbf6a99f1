// A customizable contraction hierarchy (Dibbelt, Strasser and Wagner), without its costs.
//
// Each rank has a row of upward arcs to some of its ancestors in the elimination tree. For every shortest path there is
// an up-down path of the same cost, which first goes up such arcs and then goes down them. An ancestor is identified by
// its *depth* alone. So a search keeps its labels in an array as long as the tree is high, and needs no memory in
// proportion to the graph's size.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "core/paths/hierarchy/elimination_tree.hpp"
#include "core/range.hpp"

namespace minima::paths {

// A depth in the elimination tree. A root has depth 0.
using Depth = std::uint16_t;

struct Hierarchy : EliminationTree {
  std::vector<Depth> depths;
  // The top of each rank's *chain*: a run of consecutive ranks in which each is a child of the next.
  std::vector<Rank> chain_tops;

  std::vector<Arc> first_up;
  std::vector<Depth> heads;  // the depths of the arcs' heads; ascending within a row, so the parent is last

  // The same arcs grouped by head. Each has its tail, ascending within a group, and its index in the tail's row.
  std::vector<Arc> first_down;
  std::vector<Rank> tails;
  std::vector<Depth> places;

  // The schedule for parallel customization: rounds of tasks, each task a range of ranks. A rank depends only on
  // earlier rounds and on the lower ranks of its own task.
  std::vector<std::vector<Range>> rounds;

  std::uint32_t height = 0;  // the number of depths
  double mean_depth = 0;
  double mean_climb = 0;  // the mean number of arcs that an upward search relaxes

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

// Fills an empty hierarchy. It throws lacks_small_separators() as soon as the hierarchy has far more arcs than the
// graph, or more triangles than `most_triangles`, which limits the work of customization. It also throws if an upward
// search would take longer than a plain search.
Steps prepare_hierarchy(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, double most_triangles,
                        Hierarchy& hierarchy);

// Relaxes a row of arcs: lowers the label at each head's depth to `base` plus the arc's cost, if that is less. Searches
// and customization spend their time here.
void offer_all(double* labels, std::span<const Depth> heads, const double* costs, double base);

struct Measured {
  double cost;
  double length;
};

// The same for lengths, once the labels are final: only an arc that gives its head's label offers its length.
void offer_lengths(const double* labels, double* lengths, std::span<const Depth> heads, const double* costs,
                   const double* arc_lengths, Measured base);

}  // namespace minima::paths
