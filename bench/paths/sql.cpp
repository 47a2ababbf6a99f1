// The path functions through SQL beside pgRouting, on the roads of New York, timed at the client.
#include <fmt/core.h>

#include <memory>
#include <string>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "paths/new_york.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using testing::Session;

constexpr const char* kStored = "(TABLE stored)";

// Each repetition takes the next pair of the expected file, so their median is over the pairs.
void add_route_case(const std::string& name, const std::string& function, const char* graph, bool reconnect) {
  add_numbered("route/" + name, function.starts_with("pgr_") ? kPeerRoutes : kRoutes, [=](std::size_t number) {
    const auto& pair = routes().at(number);
    Session& loaded = new_york();
    const auto fresh = reconnect ? std::make_unique<Session>() : nullptr;
    Session& session = fresh ? *fresh : loaded;
    const std::string sql =
        fmt::format("SELECT node, edge, cost, agg_cost FROM {}({}, {}, {})", function, graph, pair[0], pair[1]);
    require(session.last_value(sql) == pair[2], "a route's cost");
    return Sample{.ms = session.last_ms()};
  });
}

void add_query_case(const std::string& name, int repetitions, const std::string& sql, const std::string& expected) {
  add_numbered(name, repetitions, [=](std::size_t /*number*/) {
    Session& session = new_york();
    const Stopwatch watch;
    const std::string found = session.value(sql);
    const double ms = watch.elapsed_ms();
    require(found == expected && session.value("SELECT device FROM minima.last_run()") == "cpu", name.c_str());
    return Sample{.ms = ms};
  });
}

}  // namespace

void add_path_sql_cases() {
  if (!testing::has_data_sets()) return;
  if (has_pgrouting()) {
    add_route_case("pgrouting", "pgr_dijkstra", kEdges, false);
    add_matrix_case("pgrouting", 100, "pgr_dijkstraCost", kEdges, "");
  }
  add_route_case("edges", "minima.shortest_path", kEdges, false);
  add_route_case("stored", "minima.shortest_path", kStored, false);
  add_route_case("new_connection", "minima.shortest_path", kStored, true);
  add_matrix_case("one_thread", 100, "minima.path_cost", kStored, "SET minima.device = cpu; SET minima.threads = 1");
  if (testing::has_gpu()) {
    add_matrix_case("gpu", 100, "minima.path_cost", kStored, "SET minima.device = gpu");
    add_matrix_case("cpu", 1000, "minima.path_cost", kStored, "SET minima.device = cpu");
    add_matrix_case("gpu", 1000, "minima.path_cost", kStored, "SET minima.device = gpu");
  }
  add_query_case("small_map", 101,
                 "SELECT max(agg_cost) FROM minima.shortest_path(minima.grid('" +
                     testing::read_data_set("examples/gridmap.txt") + "'), 1, 783)",
                 "53");
  // The two ends of an edge are never further apart than its cost.
  add_query_case("lateral", 2,
                 "SELECT count(*) FROM stored, (SELECT * FROM roads WHERE source <> target LIMIT 100000) AS r, "
                 "minima.path_cost(graph, source, target) WHERE agg_cost <= cost",
                 "100000");
}

}  // namespace minima::bench
