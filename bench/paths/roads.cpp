// Routes from an index of roads, through SQL, while the table changes. Each is held to the same query without the
// index.
#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <future>
#include <string>
#include <thread>
#include <vector>

#include "harness.hpp"
#include "paths/new_york.hpp"
#include "suite.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using testing::Session;

constexpr const char* kIndexOfWays =
    "CREATE INDEX ON ways USING minima (minima.edge(id, source, target, cost, reverse_cost))";

// Its ends lie in the first and the last of that many copies of the city.
std::string route_on_ways(std::size_t number, const char* suffix = "", int copies = 1) {
  const auto& pair = routes().at(number % kRoutes);
  return fmt::format("SELECT node, edge, cost, agg_cost FROM minima.shortest_path('TABLE ways{}', {}, {})", suffix,
                     pair[0], std::stoi(pair[1]) + ((copies - 1) * 1'000'000));
}

double checked_route_ms(Session& session, std::size_t number, int copies = 1) {
  const std::string cost = session.last_value(route_on_ways(number, "", copies));
  const double ms = session.last_ms();
  require(session.value("SELECT cached FROM minima.last_run()") == "t", "the use of the index");
  require(cost == session.last_value(route_on_ways(number, " OFFSET 0", copies)), "a route from the index");
  return ms;
}

void await_hierarchy(Session& session) {
  while (!session.run("SELECT FROM minima.activity WHERE pid IS NULL").empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

void fill_ways(Session& session, const std::string& rows) {
  session.run("SET client_min_messages = warning; DROP TABLE IF EXISTS ways");
  session.run("CREATE TABLE ways WITH (autovacuum_enabled = off) AS " + rows);
}

void warm_up(Session& session, const char* graph) {
  for (std::int64_t i = 1; i <= 2000; ++i) {
    session.last_value(fmt::format("SELECT * FROM minima.shortest_path({}, {}, {})", graph, i * 7919 % kNewYorkVertices,
                                   i * 104'729 % kNewYorkVertices));
  }
}

// Vacuumed, with its hierarchy, and after other routes.
Session& fresh_ways() {
  Session& session = new_york();
  fill_ways(session, "TABLE roads");
  session.run(std::string("ALTER TABLE ways ADD PRIMARY KEY (id);") + kIndexOfWays);
  session.run("VACUUM ANALYZE ways");
  session.last_value(route_on_ways(0));
  await_hierarchy(session);
  warm_up(session, "'TABLE ways'");
  return session;
}

// A case whose table is made once, before its check.
void add_on_ways(const std::string& name, int repetitions,
                 const std::function<Sample(Session&, std::size_t)>& measure) {
  add_numbered("indexed/" + name, repetitions, [=, session = std::make_shared<Session*>()](std::size_t number) {
    if (*session == nullptr) *session = &fresh_ways();
    return measure(**session, number);
  });
}

// The two take turns, since the time to wake a process changes from second to second by more than they differ.
Sample route_beside_stored_graph(Session& session, std::size_t number) {
  const auto route_ms = [&](const char* graph, const auto& pair) {
    require(session.last_value(fmt::format("SELECT node, edge, cost, agg_cost FROM minima.shortest_path({}, {}, {})",
                                           graph, pair[0], pair[1])) == pair[2],
            "a route's cost");
    return session.last_ms();
  };
  if (number == 0) {
    contracted_new_york();
    warm_up(session, "(TABLE contracted)");
  }
  const auto& pair = routes().at(number);
  return {.ms = route_ms("'TABLE ways'", pair), .counters = {{"stored_ms", route_ms("(TABLE contracted)", pair)}}};
}

std::string update_costs(std::size_t first, std::size_t count) {
  return fmt::format(
      "UPDATE ways SET cost = cost + 100, reverse_cost = reverse_cost + 200 WHERE id = ANY (ARRAY("
      "SELECT i * 104729 % 366923 + 1 FROM generate_series({}::bigint, {}) AS i))",
      first, first + count - 1);
}

Sample route_after_updates(Session& session, std::size_t number) {
  static std::size_t updated = 0;
  session.run(update_costs(std::exchange(updated, updated + 100), 100));
  session.last_value(route_on_ways(number));
  const double first_ms = session.last_ms();
  return {.ms = first_ms, .counters = {{"next_ms", checked_route_ms(session, number + 100)}}};
}

Sample route_after_new_road(Session& session, std::size_t number) {
  static int added = 0;
  await_hierarchy(session);
  session.run(fmt::format("INSERT INTO ways VALUES (-2 * {0}, {1}, -{0}, 9, 9), (1 - 2 * {0}, -{0}, {2}, 9, 9)",
                          ++added, routes().at(number)[0], routes().at(number)[1]));
  const Stopwatch watch;
  require(session.last_value(route_on_ways(number)) == "18", "a route over new roads");
  const double first_ms = session.last_ms();
  await_hierarchy(session);
  return {.ms = first_ms, .counters = {{"hierarchy_ms", watch.elapsed_ms()}}};
}

// A new connection has no verdicts on the pages yet.
Sample route_on_changed_pages(Session& session, std::size_t number) {
  static std::size_t changes = 0;
  session.run(fmt::format("UPDATE ways SET cost = cost WHERE id % 50 = {}", changes++ % 50));
  session.last_value(route_on_ways(number));
  const double first_ms = session.last_ms();
  Session other;
  other.last_value(route_on_ways(number + 50));
  return {.ms = checked_route_ms(session, number + 100),
          .counters = {{"first_ms", first_ms}, {"new_connection_ms", other.last_ms()}}};
}

// It starts with every page changed, as a busy table has them.
Sample serve_beside_updates(Session& session, std::size_t number) {
  constexpr double kMs = 5000;
  static std::size_t updated = 0;
  session.run("UPDATE ways SET cost = cost WHERE id % 50 = 0");
  std::atomic<std::size_t> served = 0;
  const Stopwatch watch;
  std::vector<std::future<void>> clients(4);
  for (auto& client : clients) {
    client = std::async(std::launch::async, [&] {
      for (Session own; watch.elapsed_ms() < kMs;) own.last_value(route_on_ways(served++));
    });
  }
  for (auto next = std::chrono::steady_clock::now(); watch.elapsed_ms() < kMs; next += std::chrono::milliseconds(50)) {
    std::this_thread::sleep_until(next);
    session.run(update_costs(updated++, 1));
  }
  for (auto& client : clients) client.get();
  const double ms = watch.elapsed_ms();
  checked_route_ms(session, number);
  return {.ms = ms, .counters = {{"per_second", static_cast<double>(served) * 1000 / ms}}};
}

Sample first_route(Session& session) {
  const Stopwatch watch;
  require(session.last_value(route_on_ways(0)) == routes()[0][2], "the first route");
  const double first_ms = session.last_ms();
  await_hierarchy(session);
  return {.ms = first_ms, .counters = {{"hierarchy_ms", watch.elapsed_ms()}}};
}

// 69 copies of the city, each joined to the next by 20 roads.
Sample serve_large_table() {
  constexpr int kCopies = 69;
  Session& session = new_york();
  fill_ways(session, fmt::format(R"(
      SELECT id + copy * 1e6::int AS id, source + copy * 1e6::int AS source, target + copy * 1e6::int AS target, cost, reverse_cost
      FROM generate_series(0, {0} - 1) AS copy, LATERAL (SELECT *, copy AS own FROM roads OFFSET 0) AS city
      UNION ALL SELECT -20 * copy - i, 264346 - 500 * i + copy * 1e6::int, 500 * i + (copy + 1) * 1e6::int, 5000, 5000
      FROM generate_series(1, 20) AS i, generate_series(0, {0} - 2) AS copy)",
                                 kCopies));
  session.run("VACUUM ways");
  Sample sample;
  const auto timed = [&](const char* name, const std::string& sql) {
    const std::string value = session.last_value(sql);
    sample.counters[name] = session.last_ms();
    return value;
  };
  const auto note_memory = [&](const char* name, const char* column) {
    sample.counters[name] = std::stod(session.value(fmt::format("SELECT max({}) FROM minima.indexes", column)));
  };
  timed("create_ms", kIndexOfWays);
  const std::string across = route_on_ways(0, "", kCopies);
  const std::string cost = timed("first_ms", across);
  const Stopwatch watch;
  require(timed("plain_ms", across) == cost, "the second route");
  note_memory("plain_bytes", "host_bytes");
  note_memory("gpu_bytes", "gpu_bytes");
  require(timed("table_ms", route_on_ways(0, " OFFSET 0", kCopies)) == cost, "the first route");
  await_hierarchy(session);
  sample.counters["hierarchy_ms"] = watch.elapsed_ms();
  note_memory("contracted_bytes", "host_bytes");
  require(sample.counters["contracted_bytes"] > sample.counters["plain_bytes"], "room for the hierarchy");
  session.last_value(across);
  require(timed("across_ms", across) == cost, "a route on the hierarchy");
  require(timed("within_ms", route_on_ways(1)) == routes()[1][2], "a route within one city");
  session.run(update_costs(0, 100));
  require(timed("updated_ms", across) == session.last_value(route_on_ways(0, " OFFSET 0", kCopies)), "a changed route");
  sample.counters["index_bytes"] = std::stod(session.value("SELECT pg_indexes_size('ways')"));
  sample.ms = sample.counters["across_ms"];
  session.run("DROP TABLE ways; TABLE minima.indexes");
  return sample;
}

}  // namespace

void add_road_cases() {
  if (!testing::has_data_sets()) return;
  add_on_ways("route", kRoutes, route_beside_stored_graph);
  add_on_ways("hundred_updates", 11, route_after_updates);
  add_on_ways("new_road", 5, route_after_new_road);
  add_on_ways("changed_pages", 11, route_on_changed_pages);
  add_on_ways("beside_updates", 3, serve_beside_updates);
  add_on_ways("after_restart", 3, [](Session& session, std::size_t /*number*/) {
    restart_engine(session);
    return first_route(session);
  });
  add_numbered("indexed/after_create", 3, [](std::size_t /*number*/) {
    Session& session = new_york();
    fill_ways(session, "TABLE roads");
    session.run(kIndexOfWays);
    const double create_ms = session.last_ms();
    Sample sample = first_route(session);
    sample.counters["create_ms"] = create_ms;
    return sample;
  });
  if (testing::has_gpu()) add_measured_once("paths/indexed/large", serve_large_table);
}

}  // namespace minima::bench
