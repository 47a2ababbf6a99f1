#include "core/paths/network/graph.hpp"

#include <algorithm>
#include <utility>

namespace minima::paths {

Vertex Graph::find_vertex(std::int64_t id) const {
  const Vertex vertex = network->roads.find(id);
  return std::ranges::binary_search(absent_vertices(), vertex) ? kNoVertex : vertex;
}

BothWays<double> Graph::own_costs(const EdgeIndex::Entry& edge) const {
  if (overlay) {
    const std::uint32_t entry = edges->number_of(edge);
    const auto found = std::ranges::lower_bound(overlay->overrides, entry, {}, &Override::entry);
    if (found != overlay->overrides.end() && found->entry == entry) return found->costs;
  }
  return edge.costs_in(network->roads);
}

Arc Graph::best_arc(State tail, State head) const {
  const auto [arcs, costs] = along(Direction::forward);
  const Range parallel = arcs->between(tail, head);
  const auto rank = [&, all = costs](Arc arc) { return std::pair(all->at(tail, arc), network->roads.edge_id(arc)); };
  Arc best = parallel.begin;
  for (Arc arc = parallel.begin + 1; arc < parallel.end; ++arc) {
    if (rank(arc) < rank(best)) best = arc;
  }
  return best;
}

// An arc costs a road plus a penalty, so at most twice `largest`, and a path has fewer arcs than there are states. The
// sum thus stays below 2^53, up to which a double holds every whole number.
bool Graph::has_exact_sums() const {
  return weights->summary.are_whole && weights->summary.largest * (network->state_count() + 2.0) < 0x1p52;
}

// Each addition is off by at most 2^-53 of its result. A bound from a backward search can be off by that much for each
// arc of four sums: the forward and the backward sum, along the best path and along the path that gave the bound.
double Graph::rounding() const {
  const double terms = network->state_count() + 4.0;
  return weights->summary.largest * terms > 0x1p1000 ? kInfinity : 8 * terms * 0x1p-53;
}

}  // namespace minima::paths
