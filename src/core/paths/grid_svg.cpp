// Draws a map. Only numbers go into the picture, never the map's text.
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/error.hpp"
#include "core/paths/grid.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kPicturePixels = 800;
constexpr std::size_t kMostCellPixels = 24;

// One rectangle for each run of walls in a row.
void draw_walls(const Grid& grid, std::string& svg, Interrupts& interrupts) {
  svg += R"(<path fill="#37474f" shape-rendering="crispEdges" d=")";
  for (std::size_t y = 0; y < grid.height(); ++y) {
    std::size_t run = 0;
    for (std::size_t x = 0; x <= grid.width; ++x) {
      interrupts.tick();
      if (x < grid.width && !grid.free[(y * grid.width) + x]) {
        ++run;
      } else if (run > 0) {
        fmt::format_to(std::back_inserter(svg), "M{0} {1}h{2}v1h-{2}z", x - run, y, run);
        run = 0;
      }
    }
  }
  svg += "\"/>\n";
}

}  // namespace

std::string draw_route(const Grid& grid, std::span<const std::int64_t> cells, Interrupts interrupts) {
  const std::size_t cell_pixels =
      std::clamp<std::size_t>(kPicturePixels / std::max(grid.width, grid.height()), 1, kMostCellPixels);
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{2}\" height=\"{3}\" viewBox=\"0 0 {0} {1}\">\n"
      "<rect width=\"{0}\" height=\"{1}\" fill=\"#fafafa\"/>\n",
      grid.width, grid.height(), grid.width * cell_pixels, grid.height() * cell_pixels);
  draw_walls(grid, svg, interrupts);

  if (!cells.empty()) {
    const auto place = [&](std::int64_t cell) {
      if (cell < 0 || std::cmp_greater_equal(cell, grid.free.size())) {
        throw Error(Failure::bad_argument,
                    fmt::format("node {} is outside the map of {} x {} cells", cell, grid.width, grid.height()),
                    "Cell (x, y) is node y * width + x, counting from 0.");
      }
      return std::pair(static_cast<std::size_t>(cell) % grid.width, static_cast<std::size_t>(cell) / grid.width);
    };
    const double stroke = std::max(0.25, 2.0 / static_cast<double>(cell_pixels));
    const auto out = std::back_inserter(svg);
    fmt::format_to(out,
                   R"(<polyline fill="none" stroke="#e53935" stroke-width="{:.2f}" stroke-linejoin="round" points=")",
                   stroke);
    for (const std::int64_t cell : cells) {
      interrupts.tick();
      const auto [x, y] = place(cell);
      fmt::format_to(out, "{}.5,{}.5 ", x, y);
    }
    svg.pop_back();
    svg += "\"/>\n";
    for (const auto& [cell, colour] : {std::pair(cells.front(), "#43a047"), {cells.back(), "#1e88e5"}}) {
      const auto [x, y] = place(cell);
      fmt::format_to(out, "<circle cx=\"{}.5\" cy=\"{}.5\" r=\"{:.2f}\" fill=\"{}\"/>\n", x, y, 1.6 * stroke, colour);
    }
  }
  return svg += "</svg>";
}

}  // namespace minima::paths
