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

// The largest of a graph's finite costs, and whether all are whole numbers.
struct CostSummary {
  double largest = 0;
  bool are_whole = true;

  void add(double cost) {
    if (cost == kInfinity) return;
    largest = std::max(largest, cost);
    are_whole = are_whole && std::floor(cost) == cost;
  }
};

// Converts an Edge's cost to an arc's, which is infinite for a direction that does not exist.
constexpr double arc_cost(double stored) { return stored == kNoWay ? kInfinity : stored; }

// A graph's edges as adjacency lists; a *road* is one of these arcs. Every edge has an arc in each direction, even if
// it is closed in that direction, parallel to another edge, or a loop. So a change can open any direction, and the same
// rows serve a backward search.
struct Roads {
  std::vector<std::int64_t> vertex_ids;
  std::vector<std::int64_t> edge_ids;
  Arcs arcs;
  std::vector<std::uint32_t> ways;  // of each arc: twice its edge's number, plus 1 if it leads from target to source
  BothWays<ArcCosts> costs;         // from an arc's tail to its head, and from its head to its tail
  CostSummary summary;
  std::uint64_t open_arcs = 0;
  double typical_cost = 1;  // the median of a sample of the positive edge costs

  [[nodiscard]] std::uint64_t size_bytes() const;
  // The vertex with this id, or kNoVertex if there is none.
  [[nodiscard]] Vertex find(std::int64_t id) const;
  [[nodiscard]] std::int64_t edge_id(Arc arc) const { return edge_ids[ways[arc] / 2]; }
  [[nodiscard]] bool is_reversed(Arc arc) const { return ways[arc] % 2 == 1; }
  // Whether `next` goes straight back along `before`, which left `tail`. It compares edge ids rather than edges, since
  // a table may hold a two-way road as two one-way rows with one id.
  [[nodiscard]] bool is_u_turn(Vertex tail, Arc before, Arc next) const {
    if (arcs.heads[next] != tail) return false;
    return arcs.heads[before] == tail ? (ways[next] ^ ways[before]) == 1 : edge_id(next) == edge_id(before);
  }
};

// Fills an empty Roads.
Steps prepare_roads(GraphView source, Roads& roads);

// Finds edges by their ids, for changes, points and stretches.
class EdgeIndex {
 public:
  struct Entry {
    std::int64_t id;
    BothWays<Vertex> tails;  // the source and the target
    BothWays<Arc> arcs;      // the arc that leaves the source, and the one that leaves the target

    [[nodiscard]] BothWays<double> costs_in(const Roads& roads) const {
      return {roads.costs.forward.at(tails.forward, arcs.forward),
              roads.costs.forward.at(tails.backward, arcs.backward)};
    }
  };

  Steps build(const Roads& roads);

  // All edges with this id, which need not be unique. `hint` is an earlier result: if the id is the next greater one,
  // no binary search is needed.
  [[nodiscard]] std::span<const Entry> find(std::int64_t id, std::span<const Entry> hint = {}) const;
  // Entries are numbered in the order of their ids, and edges in that of the graph's source.
  [[nodiscard]] const Entry& operator[](std::uint32_t number) const { return entries_[number]; }
  [[nodiscard]] std::uint32_t number_of(const Entry& entry) const {
    return static_cast<std::uint32_t>(&entry - entries_.data());
  }
  [[nodiscard]] const Entry& of_edge(std::uint32_t edge) const { return entries_[numbers_[edge]]; }
  [[nodiscard]] std::uint64_t size_bytes() const { return held_bytes(entries_, numbers_); }

 private:
  std::vector<Entry> entries_;
  std::vector<std::uint32_t> numbers_;  // of each edge's entry
};

inline constexpr const char* kUnknownEdgeHint = "A graph does not keep a row that has no usable direction.";

}  // namespace minima::paths
