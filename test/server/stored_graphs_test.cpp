// Graph values in tables, and the engine's cache of them.
#include <fmt/core.h>

#include <cstdlib>

#include "server/on_device.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

// Graph n is a line of 20,000 edges that cost n each.
class StoredGraphs : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped()) return;
    session().run(R"(
        DROP TABLE IF EXISTS lines;
        CREATE TABLE lines AS
        SELECT n, minima.graph_agg(i, i, i + 1, n) AS graph FROM generate_series(1, 3) AS n, generate_series(0, 19999) AS i GROUP BY n)");
    // Only a cache that holds something shows when the new size has arrived.
    ASSERT_TRUE(eventually([&] { return was_cached(session(), 1); }));
    set_cache_size(0);
  }

  void TearDown() override {
    if (IsSkipped()) return;
    session().run("ALTER SYSTEM RESET minima.cache_size");
    session().run("SELECT pg_reload_conf()");
  }

  long cache_bytes() { return std::stol(session().value("SELECT cache_bytes FROM minima.engine()")); }

  // The setting reaches the engine a moment later.
  void set_cache_size(long kilobytes) {
    session().run(fmt::format("ALTER SYSTEM SET minima.cache_size = {}", kilobytes));
    session().run("SELECT pg_reload_conf()");
    ASSERT_TRUE(eventually([&] { return cache_bytes() <= kilobytes * 1024; }));
  }

  static bool was_cached(Session& session, int n) {
    EXPECT_EQ(session.value(fmt::format("SELECT agg_cost FROM lines, minima.path_cost(graph, 0, 100) WHERE n = {}", n)),
              std::to_string(100 * n));
    return session.value("SELECT cached FROM minima.last_run()") == "t";
  }
};

TEST_P(StoredGraphs, AreCachedForAllConnectionsLeastRecentlyUsedFirstOut) {
  EXPECT_FALSE(was_cached(session(), 1));
  EXPECT_FALSE(was_cached(session(), 1));

  set_cache_size(100'000);
  ASSERT_TRUE(eventually([&] { return was_cached(session(), 1); }));
  EXPECT_TRUE(was_cached(*connect(), 1));
  const long one_graph = cache_bytes();

  EXPECT_FALSE(was_cached(session(), 2));
  EXPECT_TRUE(was_cached(session(), 1));
  EXPECT_FALSE(was_cached(session(), 3));
  EXPECT_EQ(cache_bytes(), 3 * one_graph);
  set_cache_size((2 * one_graph / 1024) + 1);
  EXPECT_TRUE(was_cached(session(), 3));
  EXPECT_TRUE(was_cached(session(), 1));
  EXPECT_FALSE(was_cached(session(), 2));
}

TEST_P(StoredGraphs, StayCachedWhenOnlyTheHostsCopyFits) {
  set_cache_size(100'000);
  ASSERT_TRUE(eventually([&] { return was_cached(session(), 1); }));
  const long both = cache_bytes();
  set_cache_size(0);
  set_cache_size(GetParam() == "gpu" ? (both / 1024) - 1 : (both / 1024) + 1);
  EXPECT_TRUE(eventually([&] { return was_cached(session(), 1); }));
  EXPECT_TRUE(was_cached(session(), 1));
}

TEST_P(StoredGraphs, AreCachedApartForEachDirection) {
  set_cache_size(100'000);
  ASSERT_TRUE(eventually([&] { return was_cached(session(), 1); }));
  const auto backwards = [&](const char* directed) {
    return session().run(
        fmt::format("SELECT agg_cost FROM lines, minima.path_cost(graph, 100, 0, {}) WHERE n = 1", directed));
  };
  EXPECT_EQ(backwards("false"), Rows{{"100"}});
  EXPECT_EQ(backwards("true"), Rows{});
}

// The whole value has about 100 pages.
TEST_P(StoredGraphs, AHitReadsOnlyTheHeader) {
  set_cache_size(100'000);
  ASSERT_TRUE(eventually([&] { return was_cached(session(), 1); }));
  const std::string pages =
      "SELECT pg_stat_get_xact_blocks_fetched(reltoastrelid) FROM pg_class WHERE oid = 'lines'::regclass";
  session().run("BEGIN");
  const long before = std::stol(session().value(pages));
  EXPECT_TRUE(was_cached(session(), 1));
  EXPECT_EQ(std::stol(session().value(pages)) - before, 1);
  session().run("COMMIT");
}

TEST_P(StoredGraphs, SurviveADumpAndABinaryCopy) {
  const std::string contents =
      "SELECT n, md5(graph::text), agg_cost FROM lines, minima.path_cost(graph, 0, 20000) ORDER BY n";
  const Rows before = session().run(contents);
  ASSERT_EQ(before.size(), 3);
  for (
      const char* command :
      {R"(pg_dump -d "$MINIMA_TEST_CLUSTER" --clean -t lines >$F && psql -Xq -d "$MINIMA_TEST_CLUSTER" -v ON_ERROR_STOP=1 -o /dev/null <$F)",
       R"(psql -Xq -d "$MINIMA_TEST_CLUSTER" -c 'COPY lines TO STDOUT BINARY' -c 'TRUNCATE lines' >$F &&
           psql -Xq -d "$MINIMA_TEST_CLUSTER" -c 'COPY lines FROM STDIN BINARY' <$F)"}) {
    const std::string script = fmt::format("F=$(mktemp) && trap 'rm $F' EXIT && {}", command);
    ASSERT_EQ(std::system(script.c_str()), 0);  // NOLINT(bugprone-command-processor, concurrency-mt-unsafe): fixed text
    EXPECT_EQ(session().run(contents), before);
  }
}

TEST_P(StoredGraphs, CanBeARowsIdentityInLogicalReplication) {
  const Cluster cluster("wal_level = logical");
  const auto publisher = cluster.connect(GetParam());
  publisher->run("CREATE DATABASE copy");
  publisher->run(
      "CREATE TABLE maps AS SELECT minima.grid(map) AS graph FROM unnest('{00, 0000}'::text[]) AS map;"
      "ALTER TABLE maps REPLICA IDENTITY FULL; CREATE PUBLICATION maps FOR TABLE maps");
  publisher->run("SELECT FROM pg_create_logical_replication_slot('maps', 'pgoutput')");
  Session subscriber(cluster.connection_string() + " dbname=copy");
  subscriber.run(
      "CREATE EXTENSION pg_minima; CREATE TABLE maps AS SELECT minima.grid(map) AS graph FROM unnest('{0000, "
      "00}'::text[]) AS map");
  subscriber.run(fmt::format(
      "CREATE SUBSCRIPTION maps CONNECTION $${}$$ PUBLICATION maps WITH (create_slot = false, copy_data = false)",
      cluster.connection_string()));
  publisher->run("UPDATE maps SET graph = minima.grid('000') WHERE graph OPERATOR(minima.=) minima.grid('0 0')");
  EXPECT_TRUE(eventually([&] {
    return subscriber.run("SELECT (minima.graph_info(graph)).vertices FROM maps ORDER BY 1") == Rows{{"3"}, {"4"}};
  }));
}

// PostgreSQL compiles a query whose cost is above jit_above_cost, by default 100,000.
TEST_P(StoredGraphs, AViewThatWasNeverAnalysedDoesNotLookCostly) {
  session().run("CREATE MATERIALIZED VIEW one_line AS SELECT graph FROM lines WHERE n = 1");
  for (const std::string search :
       {"reachable(graph, ARRAY[10, 50], max_cost => 5)", "path_cost(graph, ARRAY[10, 50], ARRAY[30, 40])",
        "shortest_path(graph, ARRAY[10, 50], ARRAY[30, 40]) JOIN pg_class ON oid::bigint = node ORDER BY seq"}) {
    const std::string plan = session().value("EXPLAIN SELECT * FROM one_line, minima." + search);
    EXPECT_LT(std::stod(plan.substr(plan.find("..") + 2)), 10'000) << plan;
  }
  session().run("DROP MATERIALIZED VIEW one_line");
}

// A nested loop would search the second matrix again for each row of the first.
TEST_P(StoredGraphs, AJoinOfTwoMatricesSearchesEachOnce) {
  session().run(
      "CREATE MATERIALIZED VIEW one_line AS SELECT graph FROM lines WHERE n = 1;"
      "CREATE TEMPORARY TABLE stops AS SELECT generate_series(1, 20) AS vid");
  for (const char* const vertices :
       {"ARRAY(TABLE stops), ARRAY(TABLE stops)", "1, ARRAY(TABLE stops)", "ARRAY[1, 2, 3], ARRAY[4, 5, 6]",
        "'SELECT 1 AS source, vid AS target FROM stops'"}) {
    int searches = 0;
    for (const auto& line : session().run(fmt::format(
             "EXPLAIN (ANALYZE, TIMING OFF) SELECT * FROM one_line, minima.path_cost(graph, {0}) AS a "
             "JOIN minima.path_cost(graph, {0}, false) AS b USING (start_vid, end_vid) WHERE b.agg_cost <= a.agg_cost",
             vertices))) {
      searches += line[0].find("Function Scan") != std::string::npos && line[0].ends_with("loops=1)") ? 1 : 0;
    }
    EXPECT_EQ(searches, 2) << vertices;
  }
  session().run("DROP MATERIALIZED VIEW one_line; DROP TABLE stops");
}

TEST_P(StoredGraphs, ATimeoutEndsManySearches) {
  session().run("SET statement_timeout = '300ms'");
  EXPECT_EQ(sqlstate_of([&] {
              session().run(
                  "SELECT count(*) FROM minima.path_cost((SELECT graph FROM lines WHERE n = 1), "
                  "'SELECT i AS source, 20000 - i AS target FROM generate_series(0, 19999) AS i', false)");
            }),
            "57014");
  session().run("RESET statement_timeout");
  EXPECT_FALSE(was_cached(session(), 2));
}

INSTANTIATE_ON_BOTH_DEVICES(StoredGraphs);

}  // namespace
}  // namespace minima::testing
