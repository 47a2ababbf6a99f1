#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/edges.hpp"
#include "core/paths/label.hpp"
#include "core/paths/network/arcs.hpp"

namespace minima::paths {

// What all finite costs of a graph have in common.
struct CostSummary {
  double largest = 0;
  bool are_whole = true;

  void add(double cost) {
    if (cost == kInfinity) return;
    largest = std::max(largest, cost);
    are_whole = are_whole && std::floor(cost) == cost;
  }
};

// A cost of an Edge as an arc holds it.
constexpr double arc_cost(double stored) { return stored == kNoWay ? kInfinity : stored; }

// A graph's edges by vertex. Every edge has an arc in each direction, also if it is closed there, parallel to another
// or a loop. So a change can open any of them, and the same rows serve a search backward.
struct Roads {
  std::vector<std::int64_t> vertex_ids;
  std::vector<std::int64_t> edge_ids;
  Arcs arcs;
  std::vector<std::uint32_t> ways;  // of each arc: twice its edge's number, plus 1 if it leads from target to source
  BothWays<ArcCosts> costs;         // from an arc's tail to its head, and from its head to its tail
  CostSummary summary;
  std::uint64_t open_arcs = 0;
  double typical_cost = 1;  // a median of the arcs that cost anything

  [[nodiscard]] std::uint64_t size_bytes() const;
  // kNoVertex if there is none.
  [[nodiscard]] Vertex find(std::int64_t id) const;
  [[nodiscard]] std::int64_t edge_id(Arc arc) const { return edge_ids[ways[arc] / 2]; }
  [[nodiscard]] bool is_reversed(Arc arc) const { return ways[arc] % 2 == 1; }
};

// Fills empty roads.
Steps prepare_roads(GraphView source, Roads& roads);

// Finds edges by their ids, for changes and points.
class EdgeIndex {
 public:
  struct Entry {
    std::int64_t id;
    BothWays<Vertex> tails;  // the source and the target
    BothWays<Arc> arcs;      // from each of them
  };

  Steps build(const Roads& roads);

  // Ids need not be unique. `hint` is an earlier result, which makes finding the next id quick.
  [[nodiscard]] std::span<const Entry> find(std::int64_t id, std::span<const Entry> hint = {}) const;
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(entries_); }

 private:
  std::vector<Entry> entries_;
};

inline constexpr const char* kUnknownEdgeHint = "A graph does not keep a row that has no usable direction.";

}  // namespace minima::paths
