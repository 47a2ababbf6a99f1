#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/label.hpp"
#include "core/paths/problem.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// One thread's searches, one after another. Each costs time for the vertices it reaches, not for the whole graph.
class Dijkstra {
 public:
  explicit Dijkstra(const Problem& problem);

  void start(const Search& search);

  // Goes over about this many arcs, and tells whether there is more to do. When there is not, every vertex that costs
  // no more than the dearest target has its final label.
  bool advance(std::uint64_t arcs);

  [[nodiscard]] std::span<Label> labels() const { return labels_.view(); }

 private:
  // Arcs from a vertex of this cost.
  struct Row {
    std::uint64_t first;
    std::uint64_t end;
    double cost;
  };

  void push(Label label, Vertex vertex);
  void pop();

  const Problem* problem_;
  ZeroedArray<Label> labels_;
  std::span<const Vertex> open_targets_;
  bool has_targets_ = false;
  std::vector<Vertex> settled_;
  Row long_row_{};  // what is left of one that takes several steps

  // A 4-ary heap with the cheapest on top; see the .cpp file.
  std::vector<Label> heap_labels_;
  std::vector<Vertex> heap_vertices_;
  std::size_t heap_size_ = 0;
};

}  // namespace minima::paths
