#include "core/paths/grid.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "core/paths/format.hpp"

namespace minima::paths {
namespace {

// Calls visit(direction, other cell, length) for each step to a cell with a greater number, in ascending order of that
// number. A diagonal step may not cut the corner of a wall.
template <class Visit>
void for_each_step(const Grid& grid, std::size_t cell, bool diagonal, const Visit& visit) {
  const std::size_t x = cell % grid.width;
  const std::size_t below = cell + grid.width;
  const bool west = x > 0 && grid.free[cell - 1];
  const bool east = x + 1 < grid.width && grid.free[cell + 1];
  const bool south = below < grid.free.size() && grid.free[below];
  if (east) visit(0, cell + 1, 1.0);
  if (diagonal && south && west && grid.free[below - 1]) visit(1, below - 1, std::numbers::sqrt2);
  if (south) visit(2, below, 1.0);
  if (diagonal && south && east && grid.free[below + 1]) visit(3, below + 1, std::numbers::sqrt2);
}

}  // namespace

void Grid::add(bool is_free) {
  if (free.size() == kMaxGridCells) {
    throw Error(Failure::past_limit, fmt::format("the map is past the limit of {} cells", kMaxGridCells));
  }
  free.push_back(is_free);
}

EdgeList edges_of(const Grid& grid, bool diagonal, Interrupts interrupts) {
  std::vector<Vertex> vertices(grid.free.size());
  Vertex vertex_count = 0;
  std::size_t edge_count = 0;
  for (std::size_t cell = 0; cell < grid.free.size(); ++cell) {
    interrupts.tick();
    if (!grid.free[cell]) continue;
    vertices[cell] = vertex_count++;
    for_each_step(grid, cell, diagonal, [&](int, std::size_t, double) { ++edge_count; });
  }
  value_bytes(vertex_count, edge_count);

  EdgeList list;
  list.vertex_ids.reserve(vertex_count);
  list.edges.reserve(edge_count);
  for (std::size_t cell = 0; cell < grid.free.size(); ++cell) {
    interrupts.tick();
    if (!grid.free[cell]) continue;
    const auto id = static_cast<std::int64_t>(cell);
    list.vertex_ids.push_back(id);
    for_each_step(grid, cell, diagonal, [&](int direction, std::size_t other, double length) {
      const double cost = grid.costs.empty() ? length : std::midpoint(grid.costs[cell], grid.costs[other]) * length;
      if (std::isinf(cost)) return;
      list.edges.push_back({.id = (4 * id) + direction,
                            .source = vertices[cell],
                            .target = vertices[other],
                            .cost = cost,
                            .reverse_cost = cost});
    });
  }
  return list;
}

}  // namespace minima::paths
