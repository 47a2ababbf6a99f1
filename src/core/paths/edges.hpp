// A graph as a list of edges: what a minima.graph holds and what an edge query is turned into.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

namespace minima::paths {

// A vertex is known by the place of its id among all ids in ascending order.
using Vertex = std::uint32_t;
inline constexpr Vertex kNoVertex = std::numeric_limits<Vertex>::max();

// The cost of a direction that does not exist. Any other is finite and at least +0.
inline constexpr double kNoWay = -1;

struct Edge {
  std::int64_t id;
  Vertex source;
  Vertex target;
  double cost;
  double reverse_cost;

  // The order of a stored graph's edges.
  [[nodiscard]] auto rank() const { return std::tie(source, target, id, cost, reverse_cost); }
};

struct EdgeView {
  std::span<const std::int64_t> vertex_ids;
  std::span<const Edge> edges;
};

struct EdgeList {
  std::vector<std::int64_t> vertex_ids;
  std::vector<Edge> edges;

  [[nodiscard]] EdgeView view() const { return {.vertex_ids = vertex_ids, .edges = edges}; }
};

}  // namespace minima::paths
