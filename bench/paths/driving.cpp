// Points, turns, alternatives and tours on the contracted roads of New York, beside pgRouting, timed at the client.
#include <fmt/core.h>

#include <cmath>
#include <string>

#include "harness.hpp"
#include "paths/new_york.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

// `bans` has 5,000 turns at random. Each row of `addresses` is a point, and each of `near` two vertices 100 edges
// apart.
testing::Session& with_driving_tables() {
  contracted_new_york();
  return new_york_with(R"(
      CREATE TABLE bans AS SELECT ARRAY[a.id, b.id] AS path, 1e9::float8 AS cost
      FROM roads AS a JOIN roads AS b ON a.target = b.source ORDER BY hashint8(a.id * 1000003 + b.id) LIMIT 5000;
      CREATE TABLE banning AS SELECT minima.with_turns(graph, 'SELECT path, -1 AS cost FROM bans') AS graph FROM contracted;
      CREATE TABLE plain_banning AS SELECT minima.with_turns(graph, 'SELECT path, -1 AS cost FROM bans') AS graph FROM stored;
      CREATE TABLE addresses AS SELECT pid, pid * 104729 % 366923 + 1 AS edge_id, (pid % 7 + 1) / 8::float8 AS fraction
      FROM generate_series(1::bigint, 400) AS pid;
      CREATE TABLE near AS SELECT row_number() OVER (ORDER BY source) - 1 AS number, source, node AS target
      FROM routes, minima.shortest_path((TABLE contracted), source, target) WHERE path_seq = 101)");
}

// The query gives a route's steps with agg_cost last. Its cost must be that of the other query, which is slow and would
// empty the processor's caches, and so runs for every tenth.
void add_compared(const std::string& name, int repetitions, const std::function<std::string(std::size_t)>& query,
                  const std::function<std::string(std::size_t)>& other) {
  add_numbered("driving/" + name, repetitions, [=](std::size_t number) {
    testing::Session& session = with_driving_tables();
    const std::string sql = query(number);
    const testing::Rows rows = session.run(sql);
    const Sample sample{.ms = session.last_ms()};
    const auto cost_in = [](const testing::Rows& steps) { return steps.empty() ? -1 : std::stod(steps.back().back()); };
    if (other && number % 10 == 0)
      require(std::abs(cost_in(rows) - cost_in(session.run(other(number)))) < 1e-6, name.c_str());
    return sample;
  });
}

std::string between_points(const char* table, std::size_t number) {
  return fmt::format(
      "SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE {0}), -{1}, -{2}, points => 'SELECT * FROM "
      "addresses WHERE pid IN ({1}, {2})')",
      table, (2 * number) + 1, (2 * number) + 2);
}

std::string with_bans(const char* table, std::size_t number) {
  return fmt::format("SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE {}), {}, {})", table,
                     routes()[number][0], routes()[number][1]);
}

std::string five_paths(const std::string& call, std::size_t number) {
  const auto pair =
      with_driving_tables().run(fmt::format("SELECT source, target FROM near WHERE number = {}", number)).at(0);
  return fmt::format("SELECT path_id, node, edge, cost, agg_cost FROM {}, {}, {}, 5)", call, pair[0], pair[1]);
}

std::string our_five_paths(std::size_t number) {
  return five_paths("minima.k_shortest_paths((TABLE contracted)", number);
}

// The same stops in another order must cost the same.
void add_tour(int stops, const char* device) {
  add_numbered(fmt::format("driving/tour:{}/{}", stops, device), 5, [=](std::size_t /*number*/) {
    testing::Session& session = contracted_new_york();
    session.run(fmt::format("SET minima.device = {}", device));
    const auto cost_of = [&](const std::string& vids) {
      return session.value(fmt::format("SELECT max(agg_cost) FROM minima.tour((TABLE contracted), {})", vids));
    };
    std::string cost;
    const Sample sample = time_call(session, [&] { cost = cost_of(some_sources(stops)); });
    require(cost == cost_of(fmt::format("ARRAY(SELECT unnest({}) ORDER BY 1)", some_sources(stops))), "a tour");
    return sample;
  });
}

}  // namespace

void add_driving_cases() {
  if (!testing::has_data_sets()) return;
  const auto our_points = [](std::size_t number) { return between_points("contracted", number); };
  add_compared("points/ours", 100, our_points, [](std::size_t number) { return between_points("stored", number); });
  add_compared(
      "turns/ours", 50, [](std::size_t number) { return with_bans("banning", number); },
      [](std::size_t number) { return with_bans("plain_banning", number); });
  add_compared("alternatives/ours", 50, our_five_paths, nullptr);
  if (has_pgrouting()) {
    add_compared(
        "points/pgrouting", 9,
        [](std::size_t number) {
          return fmt::format(
              "SELECT node, edge, cost, agg_cost FROM pgr_withPoints({0}, 'SELECT * FROM addresses WHERE pid IN ({1}, "
              "{2})', -{1}, -{2})",
              kEdges, (2 * number) + 1, (2 * number) + 2);
        },
        our_points);
    // It sometimes differs from a search of all turns, so only its time counts.
    add_compared(
        "turns/pgrouting", 9,
        [](std::size_t number) {
          return fmt::format("SELECT node, edge, cost, agg_cost FROM pgr_trsp({}, 'TABLE bans', {}, {})", kEdges,
                             routes()[number][0], routes()[number][1]);
        },
        nullptr);
    add_compared(
        "alternatives/pgrouting", 5,
        [](std::size_t number) { return five_paths(std::string("pgr_KSP(") + kEdges, number); }, nullptr);
  }
  add_tour(20, "cpu");
  add_tour(22, "cpu");
  if (testing::has_gpu()) add_tour(22, "gpu");
}

}  // namespace minima::bench
