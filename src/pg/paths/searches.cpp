// shortest_path, path_cost and reachable. Each serves all its overloads, and tells them apart by the arguments' names.
#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "core/paths/operation.hpp"
#include "core/paths/question.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/paths/edges.hpp"
#include "pg/paths/value.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

using paths::Goal;
using paths::StepRecord;

template <class T>
void sort_distinct(std::vector<T>& values) {
  Interrupts(check_for_interrupts).sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
}

std::vector<std::int64_t> vertices_of(const Arguments& arguments, Arguments::Name one, Arguments::Name many) {
  if (arguments.has(one)) return {arguments.bigint(one)};
  const auto elements = arguments.array<std::int64_t>(many).elements;
  std::vector ids(elements.begin(), elements.end());
  sort_distinct(ids);
  return ids;
}

struct Endpoints {
  std::vector<paths::Start> starts;
  std::vector<std::int64_t> ends;
};

// Starts and ends, or starts alone for trees, or a query of pairs.
Endpoints endpoints_of(const Arguments& arguments, Goal goal) {
  Endpoints endpoints;
  if (!arguments.has("pairs")) {
    if (goal != Goal::trees) endpoints.ends = vertices_of(arguments, "end_vid", "end_vids");
    for (const std::int64_t id : vertices_of(arguments, "start_vid", "start_vids")) {
      endpoints.starts.push_back({.id = id, .first_end = 0, .end_count = endpoints.ends.size()});
    }
    return endpoints;
  }

  auto pairs = read_pairs(arguments.text("pairs"));
  sort_distinct(pairs);
  for (const auto& [start, end] : pairs) {
    if (endpoints.starts.empty() || endpoints.starts.back().id != start) {
      endpoints.starts.push_back({.id = start, .first_end = endpoints.ends.size(), .end_count = 0});
    }
    ++endpoints.starts.back().end_count;
    endpoints.ends.push_back(end);
  }
  return endpoints;
}

class PathRows : public RowSource {
 public:
  PathRows(const char* function, const Arguments& arguments, const paths::Options& options) : call_(function) {
    const Endpoints endpoints = endpoints_of(arguments, options.goal);
    paths::Question question{
        .options = options, .starts = endpoints.starts, .ends = endpoints.ends, .graph = std::nullopt};
    if (arguments.has("edges")) {
      const paths::EdgeList list = read_edges(arguments.text("edges"));
      question.options.vertex_count = list.vertex_ids.size();
      question.options.edge_count = list.edges.size();
      question.graph = list.view();
      question.write(call_.input());
    } else {
      const paths::Header header = graph_header(arguments.datum("graph"));
      question.options.vertex_count = header.vertex_count;
      question.options.edge_count = header.edge_count;
      question.options.digest = header.digest;
      question.write(call_.input());
      if (!call_.is_small(paths::kOperation) && call_.start_if_resident(paths::kOperation)) return;
      call_.clear_input();
      question.graph = graph_edges(arguments.datum("graph"));
      question.write(call_.input());
    }
    call_.start(paths::kOperation);
  }

 protected:
  Call& call() { return call_; }

 private:
  Call call_;
};

class CostRows final : public PathRows {
 public:
  using PathRows::PathRows;

  std::optional<Row> next() override {
    const auto found = call().next<paths::CostRecord>();
    if (!found) return std::nullopt;
    return Row{found->start, found->end, found->agg_cost};
  }
};

class StepRows final : public PathRows {
 public:
  using PathRows::PathRows;

  std::optional<Row> next() override {
    const auto step = call().next<StepRecord>();
    if (!step) return std::nullopt;
    if (seq_ == std::numeric_limits<std::int32_t>::max()) {
      throw Error(Failure::past_limit, fmt::format("the paths are past the limit of {} rows", seq_),
                  "Ask for fewer at a time, or use path_cost.");
    }
    return Row{++seq_,      static_cast<std::int32_t>(step->depth + 1),
               step->start, step->other,
               step->node,  step->edge,
               step->cost,  step->agg_cost};
  }

 private:
  std::int32_t seq_ = 0;
};

class TreeRows final : public PathRows {
 public:
  using PathRows::PathRows;

  std::optional<Row> next() override {
    const auto step = call().next<StepRecord>();
    if (!step) return std::nullopt;
    return Row{++seq_, step->depth, step->start, step->other, step->node, step->edge, step->cost, step->agg_cost};
  }

 private:
  std::int64_t seq_ = 0;
};

template <class Rows>
Datum return_paths(FunctionCallInfo fcinfo, const char* function, Goal goal) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null_but({"max_cost"})) return nullptr;
    const paths::Options options{.goal = goal,
                                 .directed = arguments.boolean("directed", true),
                                 .nearest_only = arguments.boolean("nearest_only", false),
                                 .max_cost = arguments.limit("max_cost")};
    return std::make_unique<Rows>(function, arguments, options);
  });
}

}  // namespace

MINIMA_FUNCTION(shortest_path) { return return_paths<StepRows>(fcinfo, "shortest_path", Goal::paths); }
MINIMA_FUNCTION(path_cost) { return return_paths<CostRows>(fcinfo, "path_cost", Goal::costs); }
MINIMA_FUNCTION(reachable) { return return_paths<TreeRows>(fcinfo, "reachable", Goal::trees); }

}  // namespace minima::pg
