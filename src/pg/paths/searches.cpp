// The SQL search functions whose rows come straight from their job's records. Each C function serves all overloads of
// its name, and tells them apart by the names of their arguments.
#include <algorithm>
#include <optional>
#include <vector>

#include "pg/paths/graph_call.hpp"
#include "pg/paths/queries.hpp"

namespace minima::pg {
namespace {

using paths::Goal;
using paths::PathRecord;

// The vertex ids in the scalar argument `one` or the array argument `many`, ascending and without repeats. Empty if the
// function has neither argument.
std::vector<std::int64_t> vertices_of(const Arguments& arguments, Arguments::Name one, Arguments::Name many) {
  if (arguments.has(one)) return {arguments.bigint(one)};
  if (!arguments.has(many)) return {};
  const auto elements = arguments.array<std::int64_t>(many).elements;
  std::vector ids(elements.begin(), elements.end());
  Interrupts(check_for_interrupts).sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

Endpoints endpoints_of(const Arguments& arguments) {
  if (!arguments.has("pairs")) {
    return Endpoints::of_all(vertices_of(arguments, "start_vid", "start_vids"),
                             vertices_of(arguments, "end_vid", "end_vids"));
  }
  constexpr std::size_t kMostPairs = 500'000'000;
  Endpoints endpoints;
  for (const auto& [start, end] : read_pairs(arguments.text("pairs"))) {
    const auto count = static_cast<std::uint32_t>(endpoints.ends.size());
    if (count == kMostPairs)
      throw Error(Failure::past_limit, fmt::format("pairs is past the limit of {} rows", kMostPairs));
    if (endpoints.starts.empty() || endpoints.starts.back().id != start)
      endpoints.starts.push_back({.id = start, .ends = {count, count}});
    ++endpoints.starts.back().ends.end;
    endpoints.ends.push_back(end);
  }
  return endpoints;
}

// The records are bare costs, in the order of the pairs. Each one consumes the first end left in its start's range.
std::unique_ptr<RowSource> cost_rows(const Arguments& arguments) {
  auto call = std::make_unique<Call>("path_cost");
  auto reservation = std::make_unique<Reservation>();
  Endpoints pairs = endpoints_of(arguments);
  reservation->cover(held_bytes(pairs.starts, pairs.ends));
  start_search(*call, arguments, Goal::costs, pairs);
  return rows_of<double>(std::move(call), [left = std::move(pairs), reserved = std::move(reservation),
                                           next = std::size_t{0}](double cost) mutable {
    while (next < left.starts.size() && left.starts[next].ends.empty()) ++next;
    if (next == left.starts.size()) throw malformed_results();
    paths::Start& start = left.starts[next];
    const std::int64_t end = left.ends[start.ends.begin++];
    return cost < paths::kInfinity && end != start.id ? std::optional(Row{start.id, end, cost}) : std::nullopt;
  });
}

template <Plain Record, class ToRow>
Datum return_records(FunctionCallInfo fcinfo, const char* function, Goal goal, ToRow to_row) {
  const auto open = [&](const Arguments& arguments) {
    auto call = std::make_unique<Call>(function);
    start_search(*call, arguments, arguments.is_true("strong") ? Goal::strong_components : goal,
                 endpoints_of(arguments));
    return rows_of<Record>(std::move(call), to_row);
  };
  return return_rows(fcinfo, open, {"max_cost"});
}

}  // namespace

MINIMA_FUNCTION(path_cost) { return return_rows(fcinfo, cost_rows); }

MINIMA_FUNCTION(shortest_path) {
  const auto to_row = [seq = 0](const PathRecord& step) mutable -> std::optional<Row> {
    if (step.start == step.other) return std::nullopt;
    const auto place = static_cast<std::int32_t>(step.depth + 1);
    return Row{next_seq(seq), place, step.start, step.other, step.node, step.edge, step.cost, step.agg_cost};
  };
  return return_records<PathRecord>(fcinfo, "shortest_path", Goal::paths, to_row);
}

MINIMA_FUNCTION(k_shortest_paths) {
  const auto to_row = [seq = 0, path = 0](const PathRecord& step) mutable {
    if (step.depth == 0) ++path;
    const auto place = static_cast<std::int32_t>(step.depth + 1);
    return Row{next_seq(seq), path, place, step.node, step.edge, step.cost, step.agg_cost};
  };
  return return_records<PathRecord>(fcinfo, "k_shortest_paths", Goal::alternatives, to_row);
}

MINIMA_FUNCTION(reachable) {
  const auto to_row = [seq = std::int64_t{0}](const PathRecord& step) mutable {
    return Row{++seq, step.depth, step.start, step.other, step.node, step.edge, step.cost, step.agg_cost};
  };
  return return_records<PathRecord>(fcinfo, "reachable", Goal::trees, to_row);
}

MINIMA_FUNCTION(reachable_edges) {
  const auto to_row = [](const auto& own) { return Row{own.start, own.edge, own.from_fraction, own.to_fraction}; };
  return return_records<paths::EdgeStretch>(fcinfo, "reachable_edges", Goal::edge_stretches, to_row);
}

MINIMA_FUNCTION(graph_components) {
  const auto to_row = [](const auto& found) { return Row{found.node, found.component}; };
  return return_records<paths::ComponentRecord>(fcinfo, "graph_components", Goal::weak_components, to_row);
}

}  // namespace minima::pg
