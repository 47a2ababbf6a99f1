#include "paths/new_york.hpp"

#include <fmt/core.h>

#include <map>
#include <memory>
#include <set>

#include "suite.hpp"
#include "support/data_sets.hpp"

namespace minima::bench {
namespace {

std::string some_vertices(int count, std::size_t column, std::int64_t stride) {
  std::string list;
  for (int i = 0; i < count; ++i) {
    list += "," + (i < kRoutes ? routes()[static_cast<std::size_t>(i)][column]
                               : std::to_string((i * stride % kNewYorkVertices) + 1));
  }
  return fmt::format("'{{{}}}'::bigint[]", list.substr(1));
}

}  // namespace

const testing::Rows& routes() {
  static const testing::Rows rows = testing::read_table("graphs/usa-road-ny.expected.csv");
  return rows;
}

testing::Session& new_york() {
  static testing::Session session = [] {
    testing::Session made;
    made.load_edges("roads", "graphs/usa-road-ny.csv.gz");
    made.load_csv("routes", "source bigint, target bigint, cost float8", "graphs/usa-road-ny.expected.csv");
    made.run(
        "CREATE TABLE stored AS SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS graph FROM roads");
    made.run("VACUUM ANALYZE roads, routes, stored");
    return made;
  }();
  session.run("RESET ALL");
  return session;
}

testing::Session& new_york_with(const std::string& statement) {
  static std::set<std::string> done;
  if (done.insert(statement).second) new_york().run(statement);
  return new_york();
}

testing::Session& contracted_new_york() {
  return new_york_with("CREATE TABLE contracted AS SELECT minima.contract(graph) AS graph FROM stored");
}

bool has_pgrouting() {
  testing::Session session;
  if (session.run("SELECT FROM pg_available_extensions WHERE name = 'pgrouting'").empty()) return false;
  session.run("SET client_min_messages = warning; CREATE EXTENSION IF NOT EXISTS pgrouting CASCADE");
  return true;
}

std::string some_sources(int count) { return some_vertices(count, 0, 7919); }
std::string some_targets(int count) { return some_vertices(count, 1, 104'729); }

void add_numbered(const std::string& name, int repetitions, const std::function<Sample(std::size_t)>& measure) {
  add_case({.name = "paths/" + name,
            .repetitions = repetitions,
            .check = [=] { measure(0); },
            .measure = [=, next = std::make_shared<std::size_t>()] { return measure((*next)++); }});
}

// The check alone looks at the routes' own costs, since that join takes as long as a fast matrix.
void add_matrix_case(const std::string& name, int size, const std::string& function, const std::string& graph,
                     const std::string& settings) {
  static std::map<int, std::string> sums;
  const auto run = [=](const char* joined, const char* columns) {
    testing::Session& session = graph.find("contracted") == std::string::npos ? new_york() : contracted_new_york();
    session.run(settings.empty() ? "RESET ALL" : settings);
    const std::string sql = fmt::format("SELECT sum(agg_cost), {} FROM {}({}, {}, {}) {}", columns, function, graph,
                                        some_sources(size), some_targets(size), joined);
    std::vector<std::string> row;
    Sample sample = time_of([&] { row = session.run(sql).at(0); });
    require(sums.try_emplace(size, row[0]).first->second == row[0] && row[1] == "t", "a matrix");
    if (function.starts_with("minima."))
      sample.counters["compute_ms"] = std::stod(session.value("SELECT compute_ms FROM minima.last_run()"));
    return sample;
  };
  const std::string are_right = fmt::format("count(*) FILTER (WHERE agg_cost = cost) = {}", std::min(size, kRoutes));
  add_case({.name = fmt::format("paths/matrix:{}/{}", size, name),
            .repetitions = function.starts_with("minima.") ? 3 : 2,
            .check = [=] { run("LEFT JOIN routes ON (source, target) = (start_vid, end_vid)", are_right.c_str()); },
            .measure = [=] { return run("", "true"); }});
}

}  // namespace minima::bench
