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

class CostRows final : public RowSource {
 public:
  CostRows(const char* function, const Arguments& arguments) : call_(function), left_(endpoints_of(arguments)) {
    reservation_.cover(held_bytes(left_.starts, left_.ends));
    start_search(call_, arguments, Goal::costs, left_);
  }

  // The records are bare costs, in the order of the pairs. Each one consumes the first end left in its start's range.
  std::optional<Row> next() override {
    while (const std::optional<double> cost = call_.next<double>()) {
      while (start_ < left_.starts.size() && left_.starts[start_].ends.empty()) ++start_;
      if (start_ == left_.starts.size()) throw malformed_results();
      paths::Start& start = left_.starts[start_];
      const std::int64_t end = left_.ends[start.ends.begin++];
      if (*cost < paths::kInfinity && end != start.id) return Row{start.id, end, *cost};
    }
    return std::nullopt;
  }

 private:
  Call call_;
  Reservation reservation_;
  Endpoints left_;
  std::size_t start_ = 0;
};

template <Plain Record, class ToRow>
Datum return_records(FunctionCallInfo fcinfo, const char* function, Goal goal, ToRow to_row) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.lacks_a_value({"max_cost"})) return nullptr;
    auto call = std::make_unique<Call>(function);
    start_search(*call, arguments, arguments.is_true("strong") ? Goal::strong_components : goal,
                 endpoints_of(arguments));
    return rows_of<Record>(std::move(call), to_row);
  });
}

}  // namespace

MINIMA_FUNCTION(path_cost) { return return_search<CostRows>(fcinfo, "path_cost"); }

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
