#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/paths/edges.hpp"

namespace minima::paths {

// A graph prepared for searching: each vertex's outgoing arcs, by ascending head. Of parallel arcs only the cheapest
// is left, with the smallest edge id on a tie, and loops are gone. So it does not depend on the order of the edges.
struct Graph {
  std::vector<std::int64_t> vertex_ids;
  std::vector<std::uint64_t> first_arcs;  // one more than there are vertices
  std::vector<Vertex> heads;
  std::vector<double> costs;
  std::vector<std::int64_t> edge_ids;

  // The same arcs by head, for walking back. Empty in an undirected graph, where they are the outgoing ones.
  std::vector<std::uint64_t> first_tails;
  std::vector<Vertex> tails;

  double typical_cost = 1;             // a median of the arcs that cost anything
  std::optional<std::uint32_t> depth;  // see measure_depth

  [[nodiscard]] std::uint32_t vertex_count() const { return static_cast<std::uint32_t>(vertex_ids.size()); }
  [[nodiscard]] std::uint64_t size_bytes() const;

  [[nodiscard]] std::span<const Vertex> heads_from(Vertex tail) const {
    return std::span(heads).subspan(first_arcs[tail], first_arcs[tail + 1] - first_arcs[tail]);
  }
  [[nodiscard]] std::span<const Vertex> tails_into(Vertex head) const {
    if (first_tails.empty()) return heads_from(head);
    return std::span(tails).subspan(first_tails[head], first_tails[head + 1] - first_tails[head]);
  }

  // kNoVertex if there is none.
  [[nodiscard]] Vertex find(std::int64_t id) const;
  // The arc must exist.
  [[nodiscard]] std::uint64_t arc_between(Vertex tail, Vertex head) const;
};

// Fills an empty graph. Without `directed`, each cost of an edge serves both ways.
Steps prepare_graph(EdgeView source, bool directed, Graph& graph);

// Counts the levels of a breadth-first search from the vertex with the most arcs. A GPU needs some rounds for each.
Steps measure_depth(Graph& graph);

}  // namespace minima::paths
