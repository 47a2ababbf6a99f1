#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/paths/dijkstra.hpp"
#include "core/paths/problem.hpp"
#include "core/paths/tree.hpp"
#include "core/paths/waves.hpp"

namespace minima::paths {

using Records = std::vector<std::uint8_t>;

// One thread's means of turning searches into result records.
class Solver {
 public:
  // The costs come from `waves`, or from its own Dijkstra if that is null.
  Solver(const Problem& problem, const Waves* waves);

  // Appends to `out`, which the caller may empty between steps.
  Steps solve(std::size_t search, Records& out);

 private:
  Steps list_costs(std::size_t search, Records& out) const;
  Steps list_paths(const Search& search, Records& out);
  Steps list_tree(Vertex root, Records& out);
  Steps add_path(Vertex start, Vertex end, Records& out);

  [[nodiscard]] double cost_to(Vertex vertex) const { return cost_of(dijkstra_.labels()[vertex]); }

  const Problem* problem_;
  const Graph* graph_;
  const Waves* waves_;
  Dijkstra dijkstra_;  // its labels also take those of the waves
  Tree tree_;
  std::vector<Vertex> path_;
};

}  // namespace minima::paths
