// A map's text is refused with an Error, or gives a graph value that is valid and a drawing.
#include <cstdlib>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/paths/format.hpp"
#include "core/paths/grid.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace minima;
  paths::Grid grid;
  try {
    grid = paths::parse_map({reinterpret_cast<const char*>(data), size}, Interrupts());
  } catch (const Error&) {
    return 0;
  }
  if (grid.width == 0 || grid.free.size() % grid.width != 0 || grid.free.size() > size) std::abort();

  const paths::EdgeList edges = paths::edges_of(grid, size % 2 == 0, Interrupts());
  std::vector<std::uint8_t> value(paths::value_bytes(edges.vertex_ids.size(), edges.edges.size()));
  paths::write_value(edges.view(), value, Interrupts());
  paths::check_value(value, Interrupts());
  if (!paths::draw_route(grid, edges.vertex_ids, Interrupts()).starts_with("<svg")) std::abort();
  return 0;
}
