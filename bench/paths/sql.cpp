// The path functions through SQL beside pgRouting, on the roads of New York, timed at the client.
#include <fmt/core.h>

#include <memory>
#include <string>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using testing::Rows;
using testing::Session;

constexpr int kRoutes = 200;
constexpr const char* kEdges = "'SELECT id, source, target, cost, reverse_cost FROM roads'";
constexpr const char* kStored = "(TABLE stored)";

const Rows& routes() {
  static const Rows rows = testing::read_table("graphs/usa-road-ny.expected.csv");
  return rows;
}

Session& loaded_session() {
  static Session session = [] {
    Session made;
    made.load_edges("roads", "graphs/usa-road-ny.csv.gz");
    made.load_csv("routes", "source bigint, target bigint, cost float8", "graphs/usa-road-ny.expected.csv");
    made.run("CREATE TABLE stored AS SELECT minima.graph_agg(id, source, target, cost, reverse_cost) FROM roads");
    return made;
  }();
  return session;
}

bool has_pgrouting() {
  return Session().value("SELECT count(*) FROM pg_available_extensions WHERE name = 'pgrouting'") == "1";
}

void set_up(const std::string& function) {
  loaded_session().run(function.starts_with("pgr_") ? "CREATE EXTENSION IF NOT EXISTS pgrouting CASCADE" : "RESET ALL");
}

// Each repetition takes the next pair of the expected file, so their median is over all pairs.
void add_route_case(const std::string& name, const std::string& function, const char* graph, bool reconnect) {
  const auto route = [=](std::size_t number) {
    const auto& pair = routes().at(number);
    const auto fresh = reconnect ? std::make_unique<Session>() : nullptr;
    const Stopwatch watch;
    const Rows rows = (fresh ? *fresh : loaded_session())
                          .run(fmt::format("SELECT node, edge, cost, agg_cost FROM {}({}, {}, {})", function, graph,
                                           pair[0], pair[1]));
    const double ms = watch.elapsed_ms();
    require(!rows.empty() && rows.back()[3] == pair[2], "a route's cost");
    return Sample{.ms = ms};
  };
  add_case({.name = "paths/route/" + name,
            .repetitions = kRoutes,
            .check =
                [=] {
                  set_up(function);
                  route(0);
                },
            .measure = [=, next = std::make_shared<std::size_t>()] { return route((*next)++); }});
}

// From the sources to the targets of the expected file's first pairs, with other vertices beyond its 200. All that
// compute a matrix must agree on its sum, and have the file's costs on its diagonal.
void add_matrix_case(const std::string& name, int size, const std::string& function, const char* graph,
                     const std::string& settings) {
  static std::map<int, std::string> sums;
  std::string starts;
  std::string ends;
  for (int i = 0; i < size; ++i) {
    const auto at = static_cast<std::size_t>(i);
    starts += i < kRoutes ? "," + routes()[at][0] : fmt::format(",{}", (i * 7919 % 264'346) + 1);
    ends += i < kRoutes ? "," + routes()[at][1] : fmt::format(",{}", (i * 104'729 % 264'346) + 1);
  }
  const std::string sql = fmt::format(
      "SELECT sum(agg_cost), count(*) FILTER (WHERE agg_cost = cost) FROM {}({}, ARRAY[{}], ARRAY[{}]) "
      "LEFT JOIN routes ON (source, target) = (start_vid, end_vid)",
      function, graph, starts.substr(1), ends.substr(1));
  const bool is_ours = function.starts_with("minima.");

  const auto measure = [=] {
    Session& session = loaded_session();
    session.run("RESET ALL;" + settings);
    const Stopwatch watch;
    const auto row = session.run(sql).at(0);
    Sample sample{.ms = watch.elapsed_ms()};
    require(std::stoi(row[1]) == std::min(size, kRoutes) && sums.try_emplace(size, row[0]).first->second == row[0],
            "a matrix");
    if (is_ours) sample.counters["compute_ms"] = std::stod(session.value("SELECT compute_ms FROM minima.last_run()"));
    return sample;
  };
  add_case({.name = fmt::format("paths/matrix:{}/{}", size, name),
            .repetitions = is_ours ? 3 : 2,
            .check =
                [=] {
                  set_up(function);
                  if (is_ours) measure();
                },
            .measure = measure});
}

void add_query_case(const std::string& name, int repetitions, const std::string& sql, const std::string& expected) {
  const auto measure = [=] {
    const Stopwatch watch;
    const std::string found = loaded_session().value(sql);
    const double ms = watch.elapsed_ms();
    require(found == expected && loaded_session().value("SELECT device FROM minima.last_run()") == "cpu", name.c_str());
    return Sample{.ms = ms};
  };
  add_case({.name = name,
            .repetitions = repetitions,
            .check =
                [=] {
                  set_up("minima");
                  measure();
                },
            .measure = measure});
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
  add_query_case("paths/small_map", 101,
                 "SELECT max(agg_cost) FROM minima.shortest_path(minima.grid('" +
                     testing::read_data_set("examples/gridmap.txt") + "'), 1, 783)",
                 "53");
  // The two ends of an edge are never further apart than its cost.
  add_query_case("paths/lateral", 2,
                 "SELECT count(*) FROM stored, (SELECT * FROM roads WHERE source <> target LIMIT 100000) AS r, "
                 "minima.path_cost(graph_agg, source, target) WHERE agg_cost <= cost",
                 "100000");
}

}  // namespace minima::bench
