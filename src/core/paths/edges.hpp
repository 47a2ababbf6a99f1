// A graph as a list of edges: what a minima.graph holds and what an edge query is turned into.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace minima::paths {

// A vertex is the index of its id among all ids in ascending order.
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

  // The sort key of a stored graph's edges.
  [[nodiscard]] auto rank() const { return std::tie(source, target, id, cost, reverse_cost); }
};

// A turn restriction: a penalty that a route pays each time it takes a given sequence of edges. An infinite cost
// forbids the sequence.
struct Restriction {
  double cost;
  std::uint64_t length;  // in edges, at least 2
};

struct TurnRules {
  double u_turn_cost;
  std::span<const Restriction> restrictions;  // ascending by their edge ids, and then by cost
  std::span<const std::int64_t> edge_ids;     // the restrictions' edge sequences, end to end
};

struct GraphView {
  std::span<const std::int64_t> vertex_ids;
  std::span<const Edge> edges;
  std::span<const Vertex> ranks = {};  // each vertex's position in the contraction order; empty if not contracted
  std::optional<TurnRules> turns = std::nullopt;
};

struct EdgeList {
  std::vector<std::int64_t> vertex_ids;
  std::vector<Edge> edges;

  [[nodiscard]] GraphView view() const { return {.vertex_ids = vertex_ids, .edges = edges}; }
};

}  // namespace minima::paths
