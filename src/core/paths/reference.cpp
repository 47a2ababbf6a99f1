#include "core/paths/reference.hpp"

#include <algorithm>
#include <cmath>

namespace minima::paths::reference {

// Bellman and Ford: go over all edges until none improves anything.
std::map<std::int64_t, double> costs_from(std::span<const EdgeRow> rows, bool directed,
                                          std::span<const std::int64_t> starts) {
  std::map<std::int64_t, double> costs;
  for (const EdgeRow& row : rows) {
    for (const std::int64_t vertex : {row.source, row.target}) {
      if (std::ranges::find(starts, vertex) != starts.end()) costs[vertex] = 0;
    }
  }

  bool improved = true;
  const auto relax = [&](std::int64_t from, std::int64_t to, double cost) {
    if (cost < 0 || !costs.contains(from)) return;
    const double sum = costs[from] + cost;
    if (std::isinf(sum) || (costs.contains(to) && costs[to] <= sum)) return;
    costs[to] = sum;
    improved = true;
  };
  while (improved) {
    improved = false;
    for (const EdgeRow& row : rows) {
      relax(row.source, row.target, row.cost);
      relax(row.target, row.source, row.reverse_cost);
      if (directed) continue;
      relax(row.target, row.source, row.cost);
      relax(row.source, row.target, row.reverse_cost);
    }
  }
  return costs;
}

}  // namespace minima::paths::reference
