// Matrices and short tours in New York, through SQL.
#include <fmt/core.h>

#include <string>

#include "harness.hpp"
#include "paths/new_york.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

// A length is twice its edge's cost, so that both arrays can be checked.
void add_cost_matrix(int size, bool has_lengths) {
  const auto run = [=](std::size_t /*number*/) {
    contracted_new_york();
    testing::Session& session = new_york_with("CREATE TABLE lengths AS SELECT id, 2 * cost AS length FROM roads");
    const std::string sql = fmt::format(
        "SELECT count(*), count(*) FILTER (WHERE costs[n] = cost AND (lengths IS NULL OR lengths[n] = 2 * cost)) "
        "FROM (SELECT row_number() OVER ()::int AS n, costs, lengths FROM contracted, minima.cost_matrix(graph, {}, "
        "{}{})) AS m "
        "LEFT JOIN (SELECT row_number() OVER ()::int AS n, cost FROM routes) AS r USING (n)",
        some_sources(size), some_targets(size), has_lengths ? ", lengths => 'TABLE lengths'" : "");
    testing::Rows rows;
    const Sample sample = time_call(session, [&] { rows = session.run(sql); });
    require(rows == testing::Rows{{std::to_string(size), std::to_string(kRoutes)}}, "a matrix of costs");
    return sample;
  };
  add_numbered(fmt::format("rounds/matrix:{}{}", size, has_lengths ? "/lengths" : ""), 5, run);
}

// pgr_TSP gets the same costs, and its time leaves theirs out.
Sample measure_short_tour(int size) {
  testing::Session& session = contracted_new_york();
  const std::string stops = some_sources(size);
  double cost = 0;
  Sample sample = time_call(session, [&] {
    cost = std::stod(
        session.value(fmt::format("SELECT max(agg_cost) FROM contracted, minima.short_tour(graph, {})", stops)));
  });
  if (size > 1000 || !has_pgrouting()) return sample;
  session.run(fmt::format(
      "CREATE TEMP TABLE legs AS SELECT c.* FROM contracted, minima.path_cost(graph, {0}, {0}) AS c", stops));
  sample.counters["of_peer"] = cost / std::stod(session.value("SELECT max(agg_cost) FROM pgr_TSP('TABLE legs')"));
  sample.counters["peer_ms"] = session.last_ms();
  session.run("DROP TABLE legs");
  require(sample.counters["of_peer"] <= 1, "a tour that is no longer than pgRouting's");
  return sample;
}

}  // namespace

void add_round_cases() {
  if (!testing::has_data_sets()) return;
  for (const int size : {1000, 5000}) {
    for (const bool has_lengths : {false, true}) add_cost_matrix(size, has_lengths);
  }
  for (const int size : {200, 1000, 2000})
    add_measured_once(fmt::format("paths/rounds/short_tour:{}", size), [size] { return measure_short_tour(size); });
}

}  // namespace minima::bench
