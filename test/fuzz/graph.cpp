// A graph value's bytes are refused with an Error, or are the ones that writing its contents gives.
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
  const paths::GraphView graph = paths::graph_in(value);
  for (const paths::Edge& edge : graph.edges) {
    if (std::max(edge.source, edge.target) >= graph.vertex_ids.size()) std::abort();
  }
  // Every byte starts out wrong, but for the two fields that the caller writes.
  std::vector<std::uint8_t> again = value;
  for (std::uint8_t& byte : again) byte ^= 0xff;
  const auto& header = records_in<paths::Header>(Bytes(value)).front();
  records_in<paths::Header>(WritableBytes(again)).front() = {
      .length_word = header.length_word, .version = 0, .vertex_count = 0, .edge_count = 0, .digest = header.digest};
  paths::write_value(graph, again, Interrupts());
  if (again != value) std::abort();
}

}  // namespace

// Chance seldom finds headers that fit, so the input is also tried behind them. Its first bytes give the counts.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_value({data, data + size});
  if (size < 5) return 0;
  const paths::Additions additions{.rank_count = std::uint64_t{data[2] % 2U} * (data[0] % 8U),
                                   .restriction_count = data[3] % 4U,
                                   .restricted_edge_count = data[4] % 8U,
                                   .u_turn_cost = (data[2] % 3) - 1.0};
  const paths::Header header{.length_word = 0,
                             .version = 1 + (data[1] % 2U),
                             .vertex_count = data[0] % 8U,
                             .edge_count = data[1] / 2U % 4,
                             .digest = {}};
  std::vector<std::uint8_t> value;
  Bytes left(data + 5, data + size);
  const auto put = [&](Bytes fixed, std::size_t more) {
    value.insert(value.end(), fixed.begin(), fixed.end());
    const Bytes some = left.first(std::min(more, left.size()));
    value.insert(value.end(), some.begin(), some.end());
    value.resize(value.size() + more - some.size());
    left = left.subspan(some.size());
  };
  put(bytes_of(std::span(&header, 1)), paths::value_bytes(header.vertex_count, header.edge_count) - sizeof header);
  if (header.version == paths::kFormatWithAdditions) {
    put(bytes_of(std::span(&additions, 1)),
        (16 * additions.restriction_count) + (8 * additions.restricted_edge_count) + (4 * additions.rank_count));
  }
  try_value(value);
  return 0;
}
