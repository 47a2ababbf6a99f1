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

template <Goal OwnGoal>
class SearchRows : public RowSource {
 public:
  SearchRows(const char* function, const Arguments& arguments) : call_(function) {
    start_search(call_, arguments, arguments.is_true("strong") ? Goal::strong_components : OwnGoal,
                 endpoints_of(arguments));
  }

 protected:
  Call& call() { return call_; }

 private:
  Call call_;
};

class StepRows final : public SearchRows<Goal::paths> {
 public:
  using SearchRows::SearchRows;

  std::optional<Row> next() override {
    while (const auto step = call().next<PathRecord>()) {
      if (step->start == step->other) continue;
      return Row{next_seq(seq_), static_cast<std::int32_t>(step->depth + 1),
                 step->start,    step->other,
                 step->node,     step->edge,
                 step->cost,     step->agg_cost};
    }
    return std::nullopt;
  }

 private:
  std::int32_t seq_ = 0;
};

class AlternativeRows final : public SearchRows<Goal::alternatives> {
 public:
  using SearchRows::SearchRows;

  std::optional<Row> next() override {
    const auto step = call().next<PathRecord>();
    if (!step) return std::nullopt;
    if (step->depth == 0) ++path_;
    return Row{next_seq(seq_), path_,         static_cast<std::int32_t>(step->depth + 1), step->node, step->edge,
               step->cost,     step->agg_cost};
  }

 private:
  std::int32_t seq_ = 0;
  std::int32_t path_ = 0;
};

class TreeRows final : public SearchRows<Goal::trees> {
 public:
  using SearchRows::SearchRows;

  std::optional<Row> next() override {
    const auto step = call().next<PathRecord>();
    if (!step) return std::nullopt;
    return Row{++seq_, step->depth, step->start, step->other, step->node, step->edge, step->cost, step->agg_cost};
  }

 private:
  std::int64_t seq_ = 0;
};

class StretchRows final : public SearchRows<Goal::edge_stretches> {
 public:
  using SearchRows::SearchRows;

  std::optional<Row> next() override {
    const auto stretch = call().next<paths::EdgeStretch>();
    if (!stretch) return std::nullopt;
    return Row{stretch->start, stretch->edge, stretch->from_fraction, stretch->to_fraction};
  }
};

class ComponentRows final : public SearchRows<Goal::weak_components> {
 public:
  using SearchRows::SearchRows;

  std::optional<Row> next() override {
    const auto found = call().next<paths::ComponentRecord>();
    if (!found) return std::nullopt;
    return Row{found->node, found->component};
  }
};

}  // namespace

MINIMA_FUNCTION(shortest_path) { return return_search<StepRows>(fcinfo, "shortest_path"); }
MINIMA_FUNCTION(path_cost) { return return_search<CostRows>(fcinfo, "path_cost"); }
MINIMA_FUNCTION(k_shortest_paths) { return return_search<AlternativeRows>(fcinfo, "k_shortest_paths"); }
MINIMA_FUNCTION(reachable) { return return_search<TreeRows>(fcinfo, "reachable"); }
MINIMA_FUNCTION(reachable_edges) { return return_search<StretchRows>(fcinfo, "reachable_edges"); }
MINIMA_FUNCTION(graph_components) { return return_search<ComponentRows>(fcinfo, "graph_components"); }

}  // namespace minima::pg
