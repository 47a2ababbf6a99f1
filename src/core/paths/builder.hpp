#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>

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

// Collects rows in any order and numbers their vertices.
class GraphBuilder {
 public:
  // NaN is an error. A row with no usable direction adds its vertices and no edge.
  void add(const EdgeRow& row);

  [[nodiscard]] std::uint64_t vertex_count() const { return list_.vertex_ids.size(); }
  [[nodiscard]] std::uint64_t edge_count() const { return list_.edges.size(); }

  // The edges stay in the order of their rows.
  EdgeList finish(Interrupts interrupts) &&;

 private:
  // The table takes a hash's low bits, and ids may differ in their high bits alone.
  struct Scatter {
    std::size_t operator()(std::int64_t id) const;
  };

  Vertex number_of(std::int64_t id);

  EdgeList list_;  // with the vertices in the order they were first seen
  tsl::robin_map<std::int64_t, Vertex, Scatter> numbers_;
};

}  // namespace minima::paths
