#include "pg/paths/graph_call.hpp"

#include <limits>
#include <optional>
#include <utility>

#include "core/paths/operation.hpp"
#include "pg/paths/edges.hpp"
#include "pg/paths/queries.hpp"
#include "pg/paths/road_index.hpp"
#include "pg/paths/value.hpp"

namespace minima::pg {
namespace {

// Gives a notice when a graph with turns or a hierarchy misses the engine's cache twice in a row. Preparing those takes
// far longer than they save in any one search.
void warn_if_never_cached(const paths::Header& header, bool was_cached) {
  static std::optional<paths::Digest> last_missed;
  const bool is_missed = !was_cached && header.version != paths::kPlainFormat;
  if (std::exchange(last_missed, is_missed ? std::optional(header.digest) : std::nullopt) == header.digest &&
      is_missed) {
    notice("the graph was prepared again, since the engine's cache did not keep it",
           "Raise minima.cache_size. A contracted graph takes about 200 bytes an edge, and with turns 1,500.");
  }
}

void start_on_stored(Call& call, Datum graph, paths::Question question) {
  const paths::Header header = graph_header(graph);
  question.options.vertex_count = header.vertex_count;
  question.options.edge_count = header.edge_count;
  question.options.is_plain = header.version == paths::kPlainFormat;
  question.options.digest = header.digest;
  question.write(call.input());
  const bool is_small = call.is_small(paths::kOperation);
  if (is_small || !call.start_if_resident(paths::kOperation.name)) {
    call.input().clear();
    question.graph = graph_contents(graph);
    question.write(call.input());
    call.start(paths::kOperation);
  }
  if (!is_small) warn_if_never_cached(header, call.info().cached);
}

void start_on_query(Call& call, const std::string& sql, paths::Question question) {
  Oid index = InvalidOid;
  paths::EdgeList list = read_edges(sql, [&](Query* query) {
    index = from_postgres([query] { return find_road_index(query); });
    return OidIsValid(index);
  });
  if (OidIsValid(index)) {
    if (start_on_index(call, index, question)) return;
    list = read_edges(sql);
  }
  question.options.vertex_count = list.vertex_ids.size();
  question.options.edge_count = list.edges.size();
  question.graph = list.view();
  question.write(call.input());
  list = {};
  call.start(paths::kOperation);
}

}  // namespace

Endpoints Endpoints::of_all(std::span<const std::int64_t> start_ids, std::vector<std::int64_t> end_ids) {
  Endpoints endpoints{.starts = {}, .ends = std::move(end_ids), .are_stops = false};
  endpoints.starts.reserve(start_ids.size());
  const Range all{.begin = 0, .end = static_cast<std::uint32_t>(endpoints.ends.size())};
  for (const std::int64_t id : start_ids) endpoints.starts.push_back({.id = id, .ends = all});
  return endpoints;
}

void start_search(Call& call, const Arguments& arguments, paths::Goal goal, const Endpoints& endpoints) {
  const paths::Options options{.goal = goal,
                               .directed = !arguments.has("directed") || arguments.is_true("directed"),
                               .nearest_only = arguments.is_true("nearest_only"),
                               .inward = arguments.is_true("inward"),
                               .through_stops = endpoints.are_stops,
                               .k = arguments.has("k") ? arguments.int_from(1, "k") : 1,
                               .max_cost = arguments.limit("max_cost")};
  const auto changes =
      arguments.is_null("changes") ? std::vector<paths::Change>() : read_changes(arguments.text("changes"));
  const auto points = arguments.is_null("points") ? std::vector<paths::Point>() : read_points(arguments.text("points"));
  const auto lengths =
      goal == paths::Goal::lengths ? read_lengths(arguments.text("lengths")) : std::vector<paths::Length>();
  const paths::Question question{.options = options,
                                 .starts = endpoints.starts,
                                 .ends = endpoints.ends,
                                 .changes = changes,
                                 .points = points,
                                 .lengths = lengths};
  if (arguments.has("edges")) {
    start_on_query(call, arguments.text("edges"), question);
  } else {
    start_on_stored(call, arguments.datum("graph"), question);
  }
}

std::int32_t next_seq(std::int32_t& seq) {
  if (seq == std::numeric_limits<std::int32_t>::max()) {
    throw Error(Failure::past_limit, fmt::format("the paths are past the limit of {} rows", seq),
                "Ask for fewer at a time, or use path_cost.");
  }
  return ++seq;
}

}  // namespace minima::pg
