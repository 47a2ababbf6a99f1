// A graph value's bytes are refused with an Error, or are the ones that writing its edges gives.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/error.hpp"
#include "core/paths/format.hpp"

namespace {

using namespace minima;

void try_value(const std::vector<std::uint8_t>& value) {
  try {
    paths::check_value(value, Interrupts());
  } catch (const Error&) {
    return;
  }
  const paths::EdgeView graph = paths::edges_in(value);
  for (const paths::Edge& edge : graph.edges) {
    if (std::max(edge.source, edge.target) >= graph.vertex_ids.size()) std::abort();
  }
  std::vector<std::uint8_t> again = value;
  paths::write_value(graph, again, Interrupts());
  if (again != value) std::abort();
}

}  // namespace

// Chance seldom finds a header that fits, so the input is also tried behind one. Its first byte counts the vertices.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_value({data, data + size});
  if (size == 0) return 0;
  const std::uint64_t vertices = std::min<std::uint64_t>(data[0], (size - 1) / sizeof(std::int64_t));
  const std::uint64_t edges = (size - 1 - (vertices * sizeof(std::int64_t))) / sizeof(paths::Edge);
  std::vector<std::uint8_t> value(paths::value_bytes(vertices, edges));
  records_in<paths::Header>(WritableBytes(value)).front() = {
      .length_word = 0, .version = paths::kFormatVersion, .vertex_count = vertices, .edge_count = edges, .digest = {}};
  std::copy_n(data + 1, value.size() - sizeof(paths::Header), value.begin() + sizeof(paths::Header));
  try_value(value);
  return 0;
}
