// The SQL functions contract and with_turns. Each replaces its own part of a graph value and keeps the other's, so they
// may be applied in either order.
#include <algorithm>
#include <vector>

#include "core/paths/network/turns.hpp"
#include "core/paths/operation.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/paths/queries.hpp"
#include "pg/paths/value.hpp"

namespace minima::pg {
namespace {

void check_turns(const paths::GraphView& graph, std::span<const std::int64_t> restricted_ids) {
  Interrupts interrupts(check_for_interrupts);
  std::vector ids(restricted_ids.begin(), restricted_ids.end());
  interrupts.sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  std::vector<bool> known(ids.size());
  std::vector<std::uint32_t> degrees(graph.vertex_ids.size());
  std::uint64_t turn_count = 0;
  for (const paths::Edge& edge : graph.edges) {
    interrupts.tick();
    for (const paths::Vertex vertex : {edge.source, edge.target})
      turn_count += (2 * std::uint64_t{degrees[vertex]++}) + 1;
    const auto place = std::ranges::lower_bound(ids, edge.id);
    if (place != ids.end() && *place == edge.id) known[static_cast<std::size_t>(place - ids.begin())] = true;
  }
  paths::require_few_turns(turn_count);
  if (const auto unknown = std::ranges::find(known, false); unknown != known.end()) {
    throw Error(Failure::bad_data,
                fmt::format("a restriction names edge {}, which is not in the graph",
                            ids[static_cast<std::size_t>(unknown - known.begin())]),
                paths::kUnknownEdgeHint);
  }
}

}  // namespace

MINIMA_FUNCTION(contract) {
  Call call("contract");
  paths::GraphView graph = graph_contents(Arguments(fcinfo).datum("graph"));
  Reservation reservation;
  reservation.cover(graph.vertex_ids.size() * sizeof(paths::Vertex));
  std::vector<paths::Vertex> ranks(graph.vertex_ids.size());
  graph.ranks = ranks;
  paths::value_bytes(graph);

  paths::Question{.options = {}, .graph = {{.vertex_ids = graph.vertex_ids, .edges = graph.edges}}}.write(call.input());
  call.start_in_engine(paths::kOrderingName);
  call.fill(std::span(ranks));
  if (!paths::is_order(ranks, Interrupts(check_for_interrupts))) throw malformed_results();
  return make_graph(graph);
}

MINIMA_FUNCTION(with_turns) {
  const Arguments arguments(fcinfo);
  const double u_turn_cost = penalty_of(arguments.float8("u_turn_cost"), "u_turn_cost");
  std::vector<paths::Restriction> restrictions;
  std::vector<std::int64_t> edge_ids;
  for (const auto& [path, cost] : read_restrictions(arguments.text("restrictions"))) {
    restrictions.push_back({.cost = cost, .length = path.size()});
    edge_ids.insert(edge_ids.end(), path.begin(), path.end());
  }
  paths::GraphView graph = graph_contents(arguments.datum("graph"));
  check_turns(graph, edge_ids);
  graph.turns = {.u_turn_cost = u_turn_cost, .restrictions = restrictions, .edge_ids = edge_ids};
  return make_graph(graph);
}

}  // namespace minima::pg
