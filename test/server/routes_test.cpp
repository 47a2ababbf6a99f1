// Contracted graphs, and routes with points and turns, on real roads: against the reference, and against pgRouting.
#include <fmt/core.h>

#include <sstream>

#include "core/paths/reference.hpp"
#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/data_sets.hpp"

namespace minima::testing {
namespace {

class Bayreuth : public OnDevice {
 protected:
  void SetUp() override {
    if (!has_data_sets()) GTEST_SKIP() << "no data sets";
    OnDevice::SetUp();
    if (IsSkipped()) return;
    session().load_csv("ways",
                       "id bigint, source bigint, target bigint, cost float8, reverse_cost float8, geometry text",
                       "graphs/bayreuth.csv.gz");
    session().load_csv("bans", "path bigint[], cost float8", "graphs/bayreuth.restrictions.csv");
    session().load_csv("addresses", "pid bigint, edge_id bigint, fraction float8", "graphs/bayreuth.points.csv");
    session().run(R"(
        DROP TABLE IF EXISTS town;
        CREATE TABLE town AS
        SELECT plain, minima.contract(plain) AS contracted, banning, minima.contract(banning) AS contracted_banning
        FROM (SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS plain FROM ways) AS g,
             minima.with_turns(plain, 'TABLE bans') AS banning)");
  }

  // How many rows two queries of key and cost have, and in how many they agree.
  Rows compare(const std::string& ours, const std::string& theirs) {
    return session().run(
        fmt::format("SELECT count(*), count(*) FILTER (WHERE abs(a.cost - b.cost) <= 1e-11 * b.cost) "
                    "FROM ({}) AS a (key, cost) FULL JOIN ({}) AS b (key, cost) USING (key)",
                    ours, theirs));
  }

  void expect_same(const std::string& ours, const std::string& theirs, long least_rows) {
    const auto row = compare(ours, theirs).at(0);
    EXPECT_EQ(row[1], row[0]) << ours;
    EXPECT_GE(std::stol(row[0]), least_rows) << ours;
  }
};

class BayreuthBesidePgRouting : public Bayreuth {
 protected:
  void SetUp() override {
    Bayreuth::SetUp();
    if (IsSkipped()) return;
    if (session().run("SELECT FROM pg_available_extensions WHERE name = 'pgrouting'").empty())
      GTEST_SKIP() << "no pgRouting";
    session().run("CREATE EXTENSION IF NOT EXISTS pgrouting CASCADE");
  }
};

TEST_P(Bayreuth, RoutesBetweenAddressesObeyTheBansAsTheReferenceDoes) {
  paths::reference::Map map{.rows = {}, .u_turn_cost = paths::kInfinity};
  for (const auto& row : session().run("TABLE ways")) {
    map.rows.push_back({std::stol(row[0]), std::stol(row[1]), std::stol(row[2]), std::stod(row[3]), std::stod(row[4])});
  }
  for (const auto& row : session().run("SELECT array_to_string(path, ' ') FROM bans")) {
    std::istringstream ids(row[0]);
    map.restrictions.emplace_back(std::vector<std::int64_t>(std::istream_iterator<std::int64_t>(ids), {}),
                                  paths::kInfinity);
  }
  for (const auto& row : session().run("SELECT -pid, edge_id, fraction FROM addresses WHERE pid % 4 = 0")) {
    map.points.push_back({std::stol(row[0]), std::stol(row[1]), std::stod(row[2])});
  }
  std::string values;
  for (const std::int64_t start : {-4, -400, -744, -784, -792}) {
    for (const auto& [end, cost] : paths::reference::costs_from(map, {&start, 1})) {
      if (end < 0 && end != start) values += fmt::format(",(ARRAY[{}, {}]::bigint[], {}::float8)", start, end, cost);
    }
  }
  const auto ours = [](const char* function, const char* graph) {
    return fmt::format(
        "SELECT ARRAY[start_vid, end_vid], max(agg_cost) FROM town, minima.{}({}, ARRAY[-4, -400, -744, -784, -792], "
        "ARRAY(SELECT generate_series(-800, -1, 4)), points => 'TABLE addresses') GROUP BY 1",
        function, graph);
  };
  for (const char* const graph : {"banning", "contracted_banning"}) {
    for (const char* const function : {"path_cost", "shortest_path"})
      expect_same(ours(function, graph), "VALUES " + values.substr(1), 500);
  }
  const auto without_bans = compare(ours("path_cost", "plain"), "VALUES " + values.substr(1)).at(0);
  EXPECT_NE(without_bans[0], without_bans[1]);
}

TEST_P(BayreuthBesidePgRouting, CostsBetweenAddresses) {
  const std::string some = "ARRAY(SELECT -pid FROM addresses WHERE pid <= 60), ";
  for (const char* const graph : {"plain", "contracted"}) {
    expect_same(
        fmt::format("SELECT ARRAY[start_vid, end_vid], agg_cost FROM town, minima.path_cost({0}, {1}{1}points => "
                    "'TABLE addresses')",
                    graph, some),
        "SELECT ARRAY[start_vid, end_vid], agg_cost FROM pgr_withPointsCostMatrix('TABLE ways', 'TABLE addresses', " +
            some + "true)",
        2000);
  }
}

// Every point has a side and a place of its own, since pgRouting goes wrong otherwise.
TEST_P(BayreuthBesidePgRouting, CostsBetweenSidesOfTheRoad) {
  session().load_edges("sample", "graphs/pgrouting-sample.csv");
  session().run(R"(
      DROP TABLE IF EXISTS doors;
      CREATE TABLE doors AS
      SELECT DISTINCT ON (edge_id, fraction) 'ways' AS roads, *, CASE hashint8(pid) & 1 WHEN 0 THEN 'l' ELSE 'r' END::char AS side
      FROM addresses WHERE pid <= 150 AND fraction > 0 AND fraction < 1
      UNION ALL SELECT 'sample', 2 * id + i, id, 0.3 + 0.4 * ((id + i) % 2), (ARRAY['l', 'r'])[i + 1]::char
      FROM sample, generate_series(0, 1) AS i)");
  for (const char* const roads : {"ways", "sample"}) {
    for (const char* const driving_side : {"r", "l", "b"}) {
      const std::string doors = fmt::format("FROM doors WHERE roads = '{}'", roads);
      const std::string some = fmt::format("ARRAY(SELECT -pid {} UNION SELECT generate_series(1, 9))", doors);
      const std::string costs = "SELECT ARRAY[s, e], cost FROM ";
      expect_same(
          fmt::format("{0}minima.path_cost('TABLE {1}', {2}, {2}, points => $$SELECT *, '{3}' AS driving_side {4}$$) "
                      "AS c (s, e, cost)",
                      costs, roads, some, driving_side, doors),
          fmt::format(
              "{0}pgr_withPointsCost('TABLE {1}', $$SELECT * {4}$$, {2}, {2}, driving_side => '{3}') AS c (s, e, cost)",
              costs, roads, some, driving_side, doors),
          1000);
    }
  }
}

// One two-way road of 100, in traffic that keeps right. From its source, a door on the left at 0.1 is 100 to the far
// end and 90 back, whatever other points there are. Two doors at one place are 0 apart, and not a round of 200.
TEST_P(BayreuthBesidePgRouting, CostsWherePgRouting34GoesWrong) {
  const auto costs_of = [&](const char* doors, const char* ends) {
    const std::string road = "'SELECT 1 AS id, 1 AS source, 2 AS target, 100 AS cost, 100 AS reverse_cost'";
    const std::string points = fmt::format(
        "$$SELECT pid, 1 AS edge_id, fraction, side::char, 'r' AS driving_side FROM (VALUES {}) AS p (pid, fraction, "
        "side)$$",
        doors);
    return session()
        .run(fmt::format("SELECT (SELECT sum(agg_cost) FROM minima.path_cost({0}, {1}, points => {2})), "
                         "(SELECT sum(agg_cost) FROM pgr_withPointsCost({0}, {2}, {1}, driving_side => 'r'))",
                         road, ends, points))
        .at(0);
  };
  const auto beside_another = costs_of("(1, 0.1, 'l'), (2, 0.5, 'b')", "1, -1");
  const auto at_one_place = costs_of("(1, 0.5, 'r'), (2, 0.5, 'r')", "ARRAY[-1, -2], ARRAY[-1, -2]");
  EXPECT_EQ(beside_another[0], "190");
  EXPECT_EQ(at_one_place[0], "0");
  if (!session().value("SELECT pgr_version()").starts_with("3.4")) return;
  EXPECT_EQ(beside_another[1], "");
  EXPECT_EQ(at_one_place[1], "200");
}

// Addresses that can all reach each other.
constexpr const char* kConnectedAddresses = R"(
    DROP TABLE IF EXISTS stops;
    CREATE TABLE stops AS
    WITH parts AS (SELECT * FROM minima.graph_components('TABLE ways', strong => true)),
         city AS (SELECT node FROM parts WHERE component = (SELECT mode() WITHIN GROUP (ORDER BY component) FROM parts))
    SELECT -pid AS vid FROM addresses JOIN ways ON id = edge_id
    WHERE source IN (TABLE city) AND target IN (TABLE city) AND fraction > 0 AND fraction < 1 ORDER BY hashint8(pid))";

// A stop that the route goes on from shows its edge twice, in the same direction. Turning around there is the same edge
// in the other.
TEST_P(Bayreuth, ARoundTakesNoBannedTurnAndSeldomTurnsAround) {
  session().run(kConnectedAddresses);
  for (const int count : {12, 60}) {
    const auto tour =
        session()
            .run(fmt::format(
                "SELECT array_agg(node ORDER BY seq), max(agg_cost) FROM town, minima.short_tour(contracted_banning, "
                "ARRAY(TABLE stops LIMIT {}), points => 'TABLE addresses')",
                count))
            .at(0);
    const auto driven = session()
                            .run(fmt::format(R"(
        WITH steps AS (
            SELECT v.*, lead(node) OVER (ORDER BY seq) AS next FROM town, minima.path_via(banning, '{}', points => 'TABLE addresses') AS v
        ), moves AS (
            SELECT seq, edge, coalesce(b.fraction, (next = target)::int) > coalesce(a.fraction, (node = target)::int) AS is_forward
            FROM steps JOIN ways ON id = edge LEFT JOIN addresses AS a ON a.pid = -node LEFT JOIN addresses AS b ON b.pid = -next
        ), turns AS (
            SELECT ARRAY[lag(edge) OVER w, edge] AS path, is_forward <> lag(is_forward) OVER w AS turns FROM moves WINDOW w AS (ORDER BY seq)
        )
        SELECT abs((SELECT max(agg_cost) FROM steps) / {} - 1) < 1e-12, count(*) FILTER (WHERE path IN (SELECT path FROM bans)),
               count(*) FILTER (WHERE path[1] = path[2] AND turns) FROM turns)",
                                             tour[0], tour[1]))
                            .at(0);
    EXPECT_EQ(driven[0], "t");
    EXPECT_EQ(driven[1], "0");
    EXPECT_LT(std::stoi(driven[2]), count / 2);
  }
}

// pgr_TSP takes no one-way costs.
TEST_P(BayreuthBesidePgRouting, AShortTourIsNoLonger) {
  session().run(kConnectedAddresses);
  for (const int count : {25, 100}) {
    EXPECT_EQ(session().value(fmt::format(R"(
        SELECT (SELECT max(agg_cost) FROM minima.short_tour('TABLE ways', {0}, directed => false, points => 'TABLE addresses')) <=
               (SELECT max(agg_cost) FROM pgr_TSP($$SELECT * FROM minima.path_cost('TABLE ways', {0}, {0}, false, points => 'TABLE addresses')$$)))",
                                          fmt::format("ARRAY(TABLE stops LIMIT {})", count))),
              "t");
  }
}

// pgRouting does not tell parallel edges apart, so this has one edge between any two vertices.
TEST_P(BayreuthBesidePgRouting, AlternativesViaPointsAndComponents) {
  const std::string simple =
      "'SELECT DISTINCT ON (least(source, target), greatest(source, target)) * FROM ways ORDER BY least(source, "
      "target), greatest(source, target), id'";
  const auto paths_by = [&](const char* function) {
    return fmt::format(
        "SELECT ARRAY[s, path_id], max(agg_cost) FROM generate_series(10, 400, 30) AS s, {}({}, s, s + 555, 6) GROUP "
        "BY 1",
        function, simple);
  };
  expect_same(paths_by("minima.k_shortest_paths"), paths_by("pgr_KSP"), 50);

  // Vertices that can all reach each other. The first leg comes twice.
  const std::string stops = session().value(R"(
      SELECT format('%L::bigint[]', ARRAY[v[1], v[300], v[100], v[1], v[300], v[200]])
      FROM (SELECT array_agg(node ORDER BY node) AS v FROM pgr_strongComponents('TABLE ways') GROUP BY component) AS c
      ORDER BY cardinality(v) DESC LIMIT 1)");
  expect_same(
      fmt::format("SELECT leg, max(agg_cost) FROM town, minima.path_via(contracted, {}) GROUP BY 1", stops),
      fmt::format("SELECT path_id, max(route_agg_cost) FROM pgr_dijkstraVia('TABLE ways', {}) GROUP BY 1", stops), 5);
  for (const bool strong : {false, true}) {
    expect_same(
        fmt::format("SELECT node, component FROM town, minima.graph_components(plain, {})", strong),
        fmt::format("SELECT node, component FROM pgr_{}Components('TABLE ways')", strong ? "strong" : "connected"),
        1000);
  }
}

class Contraction : public OnDevice {};

constexpr const char* kLargeContraction =
    "SELECT minima.graph_info(minima.contract(minima.grid(array_fill(0, ARRAY[700, 700]))))";

TEST_P(Contraction, ACancelEndsMetis) {
  const int engine = engine_pid(session());
  session().send(kLargeContraction);
  ASSERT_TRUE(eventually([&] { return has_child(engine, "--dissect"); }));
  session().cancel();
  EXPECT_EQ(outcome_of(session()), "57014");
  EXPECT_TRUE(eventually([&] { return children_of(engine).empty(); }));
  EXPECT_EQ(engine_pid(session()), engine);
}

TEST_P(Contraction, IsRefusedWhereMetisWouldPassTheMemoryLimit) {
  const Cluster cluster("minima.memory_limit = 200MB");
  const auto limited = cluster.connect(GetParam());
  EXPECT_TRUE(mentions(error_of(*limited, kLargeContraction), {"53200", "minima.memory_limit"}));
  EXPECT_EQ(
      limited->value(
          "SELECT agg_cost FROM minima.path_cost(minima.contract(minima.grid(array_fill(0, ARRAY[50, 50]))), 0, 2499)"),
      "98");
}

// The changes are kept with the graph, and however many come they take only so much room.
TEST_P(Contraction, ChangesNeitherRebuildTheGraphNorFillTheCache) {
  const Cluster cluster;
  const auto own = cluster.connect(GetParam());
  own->run("CREATE TABLE maps AS SELECT minima.contract(minima.grid(array_fill(0, ARRAY[60, 60]))) AS graph");
  const auto cache_after = [&](int calls) {
    // Edge 4 * i leads east from cell i, and a detour around it adds 2.
    EXPECT_EQ(own->value(fmt::format(
                  "SELECT bool_and(agg_cost = 3) FROM maps, generate_series(1, {}) AS i, "
                  "minima.path_cost(graph, i, i + 1, changes => format('SELECT %s AS id, -1 AS cost', 4 * i))",
                  calls)),
              "t");
    return std::stol(own->value("SELECT cache_bytes FROM minima.engine()"));
  };
  const long first = cache_after(1);
  EXPECT_LT(cache_after(58), 3 * first);
  EXPECT_EQ(own->value("SELECT cached FROM minima.last_run()"), "t");
}

INSTANTIATE_ON_BOTH_DEVICES(Bayreuth);
INSTANTIATE_ON_BOTH_DEVICES(BayreuthBesidePgRouting);
INSTANTIATE_ON_BOTH_DEVICES(Contraction);

}  // namespace
}  // namespace minima::testing
