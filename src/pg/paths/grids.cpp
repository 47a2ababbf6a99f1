// grid, cost_grid and grid_svg.
#include <algorithm>
#include <cmath>
#include <span>

#include "core/paths/grid.hpp"
#include "pg/arguments.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/float_array.hpp"
#include "pg/paths/value.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

paths::Grid map_of(const Arguments& arguments) {
  return paths::parse_map(arguments.text("map"), Interrupts(check_for_interrupts));
}

Datum graph_of(const paths::Grid& grid, const Arguments& arguments) {
  const bool diagonal = arguments.is_true("diagonal");
  Reservation reservation;
  const auto free_cells = static_cast<std::uint64_t>(std::count(grid.free.begin(), grid.free.end(), true));
  reservation.cover(
      std::min<std::uint64_t>(free_cells * (diagonal ? 4 : 2) * sizeof(paths::Edge), paths::kMaxValueBytes));
  return make_graph(paths::edges_of(grid, diagonal, Interrupts(check_for_interrupts)).view());
}

paths::Grid empty_grid(const char* name, std::span<const int> dimensions) {
  if (dimensions.size() != 2) {
    throw Error(Failure::bad_argument, fmt::format("{} must have 2 dimensions, not {}", name, dimensions.size()),
                "Give an array of rows, such as ARRAY[[0, 0], [1, 0]].");
  }
  return {.width = static_cast<std::size_t>(dimensions[1]), .free = {}};
}

}  // namespace

MINIMA_FUNCTION(grid_of_text) {
  const Arguments arguments(fcinfo);
  return graph_of(map_of(arguments), arguments);
}

MINIMA_FUNCTION(grid_of_array) {
  const Arguments arguments(fcinfo);
  const auto [cells, dimensions] = arguments.array<std::int32_t>("cells");
  paths::Grid grid = empty_grid("cells", dimensions);
  Interrupts interrupts(check_for_interrupts);
  std::int32_t wall = 0;  // the value of the last wall
  bool seem_weights = false;
  for (const std::int32_t cell : cells) {
    interrupts.tick();
    grid.add(cell == 0);
    if (cell == 0) continue;
    seem_weights |= wall != 0 && wall != cell;
    wall = cell;
  }
  if (seem_weights) {
    notice("cells has several values other than 0, and grid takes them all for walls",
           "If they are the costs of crossing the cells and 0 is a wall, use minima.cost_grid(array_replace(cells, 0, "
           "NULL)). "
           "Without array_replace, a 0 is crossed at no cost.");
  }
  return graph_of(grid, arguments);
}

MINIMA_FUNCTION(cost_grid) {
  const Arguments arguments(fcinfo);
  const FloatArray cells(arguments.datum("costs"));
  paths::Grid grid = empty_grid("costs", cells.dimensions());
  Reservation reservation;
  reservation.cover(cells.size() * sizeof(double));
  grid.costs.reserve(cells.size());
  cells.for_each([&](std::optional<double> cell) {
    const double cost = cell.value_or(paths::kNoWay);
    if (std::isnan(cost)) {
      throw Error(Failure::bad_data,
                  fmt::format("the cost of cell ({}, {}) is NaN", grid.free.size() % grid.width, grid.height()),
                  "For walls, use array_replace(costs, 'NaN', NULL).");
    }
    grid.add(cost >= 0 && std::isfinite(cost));
    grid.costs.push_back(std::fabs(cost));  // fabs turns -0 into 0
  });
  return graph_of(grid, arguments);
}

MINIMA_FUNCTION(grid_svg) {
  const Arguments arguments(fcinfo);
  const auto nodes = arguments.array<std::int64_t>("nodes").elements;
  return Value(paths::draw_route(map_of(arguments), nodes, Interrupts(check_for_interrupts))).value;
}

}  // namespace minima::pg
