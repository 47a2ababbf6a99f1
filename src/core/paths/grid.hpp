#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/interrupts.hpp"
#include "core/paths/edges.hpp"

namespace minima::paths {

inline constexpr std::size_t kMaxGridCells = 100'000'000;

// A map. Cell (x, y) has the number y * width + x.
struct Grid {
  std::size_t width = 0;
  std::vector<bool> free;
  std::vector<double> costs = {};  // of crossing each cell; empty if all cost 1

  [[nodiscard]] std::size_t height() const { return free.size() / width; }
  // Appends a cell. Throws if the grid already has kMaxGridCells.
  void add(bool is_free);
};

// Reads rows of 0 and 1, or a Moving AI map. An error names the line and the column.
Grid parse_map(std::string_view text, Interrupts interrupts);

// The graph of the free cells and the steps between them. Throws if it would be too large for a graph value. An edge's
// id is four times the number of its first cell, plus 0 for east, 1 for south-west, 2 for south or 3 for south-east. A
// step costs its length times the mean cost of its two cells.
EdgeList edges_of(const Grid& grid, bool diagonal, Interrupts interrupts);

// The map with a route over these cells, as an SVG document.
std::string draw_route(const Grid& grid, std::span<const std::int64_t> cells, Interrupts interrupts);

}  // namespace minima::paths
