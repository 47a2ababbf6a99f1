#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/error.hpp"
#include "core/id_map.hpp"
#include "core/interrupts.hpp"
#include "core/paths/edges.hpp"
#include "core/steps.hpp"

namespace minima::paths {

// A row of an edge table.
struct EdgeRow {
  std::int64_t id = 0;
  std::int64_t source = 0;
  std::int64_t target = 0;
  double cost = kNoWay;
  double reverse_cost = kNoWay;
};

inline constexpr std::array kEdgeColumns{"id", "source", "target", "cost", "reverse_cost"};

// The error for a NULL in the column of that number.
Error null_in_edge(std::size_t column, std::int64_t edge_id);

// Converts a user's cost to the form that an Edge holds: kNoWay if it is negative or infinite. NaN is an error that
// names the edge and the column.
double stored_cost(double cost, std::int64_t edge_id, const char* column);

// Collects edge rows in any order and numbers their vertices.
//
// Vertex ids are grouped into aligned *runs* of 16, and the hash table has one entry for each run. Ids that are close
// together, as most are, then make a table small enough for the processor's cache. Ids that are far apart cost no more
// than if they were hashed one by one.
class GraphBuilder {
 public:
  explicit GraphBuilder(Interrupts interrupts = Interrupts()) : interrupts_(interrupts) {}

  // A cost of NaN is an error. A row with no usable direction adds its vertices and no edge.
  void add(const EdgeRow& row);
  void add_even_if_closed(const EdgeRow& row);
  void reserve(std::size_t rows) { edges_.reserve(rows); }

  [[nodiscard]] std::uint64_t vertex_count() const { return vertex_count_; }
  [[nodiscard]] std::uint64_t edge_count() const { return edges_.size(); }
  // An estimate, which includes one copy of the finished EdgeList.
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return (2 * edges_.size() * sizeof(Edge)) + (2 * vertex_count_ * sizeof(std::int64_t)) + runs_.memory_bytes();
  }

  // The edges stay in the order of their rows.
  Steps finish(EdgeList& list);
  EdgeList finish() &&;

 private:
  Vertex place_of(std::int64_t id);

  Interrupts interrupts_;
  IdMap runs_;                          // from a run's first id to its number
  std::vector<std::uint16_t> present_;  // a bit for each id of each run
  std::uint64_t vertex_count_ = 0;
  std::vector<Edge> edges_;  // until finish(), a vertex here is 16 * its run's number + its offset in the run
};

}  // namespace minima::paths
