#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/id_map.hpp"
#include "core/interrupts.hpp"
#include "core/paths/edges.hpp"

namespace minima::paths {

// A row of an edge table.
struct EdgeRow {
  std::int64_t id = 0;
  std::int64_t source = 0;
  std::int64_t target = 0;
  double cost = kNoWay;
  double reverse_cost = kNoWay;
};

// A user's cost as an Edge holds it. NaN is an error that names the edge and the column.
double stored_cost(double cost, std::int64_t edge_id, const char* column);

// Collects rows in any order and numbers their vertices.
//
// Ids are hashed by the *run* of 16 that they lie in. Ids that are close together, as most are, then make a table
// small enough for the processor's cache, and ids that are far apart cost no more than if hashed one by one.
class GraphBuilder {
 public:
  explicit GraphBuilder(Interrupts interrupts = Interrupts()) : interrupts_(interrupts) {}

  // NaN is an error. A row with no usable direction adds its vertices and no edge.
  void add(const EdgeRow& row);

  [[nodiscard]] std::uint64_t vertex_count() const { return vertex_count_; }
  [[nodiscard]] std::uint64_t edge_count() const { return edges_.size(); }
  // Roughly, with one copy of the result.
  [[nodiscard]] std::uint64_t memory_bytes() const {
    return (2 * edges_.size() * sizeof(Edge)) + (2 * vertex_count_ * sizeof(std::int64_t)) + runs_.memory_bytes();
  }

  // The edges stay in the order of their rows.
  EdgeList finish() &&;

 private:
  Vertex place_of(std::int64_t id);

  Interrupts interrupts_;
  IdMap runs_;                          // from a run's first id to its number
  std::vector<std::uint16_t> present_;  // a bit for each id of each run
  std::uint64_t vertex_count_ = 0;
  std::vector<Edge> edges_;  // with places in the runs for vertices
};

}  // namespace minima::paths
