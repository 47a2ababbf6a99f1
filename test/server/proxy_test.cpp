// pg_minima_proxy. A primary and two standbys take seconds to make, so one test does all that needs them.
#include <fmt/core.h>

#include <fstream>

#include "server/examples.hpp"
#include "server/with_engine.hpp"
#include "support/commands.hpp"
#include "support/nodes.hpp"

namespace minima::testing {
namespace {

constexpr const char* kTablesOfNodes = R"(
  CREATE TABLE corpus AS SELECT i, substr(sha512(int4send(i % 150)), 1, 5 + i % 60) FROM generate_series(1, 200) AS i;
  CREATE TABLE points AS SELECT i, ARRAY[i % 7, i % 11, i % 13] FROM generate_series(1, 200) AS i;
  CREATE TABLE roads AS SELECT i AS id, i % 97 AS source, i * i % 101 AS target, 1 + i % 7 / 3.0 AS cost FROM generate_series(1, 400) AS i;
  CREATE TABLE graphs AS SELECT minima.graph_agg(id, source, target, cost) AS graph FROM roads)";

struct ProxyCall {
  const char* function;
  const char* arguments;
};

constexpr std::array kProxyCalls{
    ProxyCall{"slice_pairs", "'TABLE corpus; -- it''s all', 8, 4"},
    ProxyCall{"slice_pairs",
              "'TABLE corpus', 8, 2, 3, 'SELECT * FROM corpus WHERE i < 50', metric => 'hamming', lags => '[-8,20)', "
              "min_activity => 60.5"},
    ProxyCall{"slice_neighbors", "'TABLE corpus', 8, 4, k => 5"},
    ProxyCall{"slice_neighbors",
              "'SELECT * FROM corpus WHERE i = 9', 8, 2, 70, 3.5, 'TABLE corpus', metric => 'hamming', lags => "
              "'[-8,20)', min_activity => 10"},
    ProxyCall{"slice_pairs", "'TABLE corpus', 8, 4, seeded => true"},
    ProxyCall{"slice_neighbors", "'TABLE corpus', 8, 4, seeded => true"},
    ProxyCall{"vector_pairs", "'TABLE points', 0.01"},
    ProxyCall{"vector_neighbors", "'TABLE points', 4, 'l1', 5, 'SELECT * FROM points WHERE i < 50'"},
    ProxyCall{"vector_neighbors", "'SELECT i, hashint4(i) FROM points', 3, 'hamming'"},
    ProxyCall{"path_cost", "'TABLE roads', ARRAY[5, 1, 5, 1000, 7, 90], ARRAY(SELECT generate_series(0, 100))"},
    ProxyCall{"path_cost", "(TABLE graphs), ARRAY[3], ARRAY(SELECT generate_series(0, 100)), false"}};

std::string proxy_query(const ProxyCall& call, const char* server) {
  return fmt::format("SELECT * FROM minima.proxy_{}('{}', {}) ORDER BY 1, 2", call.function, server, call.arguments);
}

void expect_the_rows_of_one_node(Session& session) {
  session.run("SET extra_float_digits = 1");
  for (const ProxyCall& call : kProxyCalls) {
    const Rows expected =
        session.run(fmt::format("SELECT * FROM minima.{}({}) ORDER BY 1, 2", call.function, call.arguments));
    EXPECT_GT(expected.size(), 20) << call.arguments;
    for (const char* server : {"one", "two", "three"}) {
      EXPECT_TRUE(session.run(proxy_query(call, server)) == expected) << proxy_query(call, server);
    }
  }
  session.run("RESET extra_float_digits");
  EXPECT_EQ(session.value(R"(SELECT count(*) FROM minima.proxy_slice_pairs(
      'two', $$VALUES (1, bytea 'aaa'), (2, 'aab')$$, 3, 1, 1 / 3::float8))"),
            "1");
  EXPECT_TRUE(session.run("SELECT * FROM minima.proxy_path_cost('two', 'TABLE roads', '{}', '{1}')").empty());
  EXPECT_TRUE(session.run("SELECT * FROM minima.proxy_slice_pairs(NULL, 'TABLE corpus', 8, 4)").empty());
  EXPECT_TRUE(session.run("SELECT * FROM minima.proxy_slice_neighbors('two', NULL, 8, 4)").empty());
  EXPECT_EQ(outcome_of(session, "SELECT * FROM minima.proxy_slice_pairs('two', 'TABLE corpus', 0, 4)"), "22023");
  EXPECT_EQ(outcome_of(session, "SELECT * FROM minima.proxy_slice_pairs('two', 'DELETE FROM corpus', 8, 4)"), "22023");
}

void expect_other_rows_to_be_refused(const Nodes& nodes, Session& session) {
  const auto lagging = nodes.second.connect("cpu");
  lagging->run("SELECT pg_wal_replay_pause()");
  ASSERT_TRUE(eventually([&] { return lagging->value("SELECT pg_get_wal_replay_pause_state()") == "paused"; }));
  session.run(
      "INSERT INTO corpus VALUES (500, 'late'); INSERT INTO points VALUES (500, '{1, 2, 3}');"
      "UPDATE roads SET cost = 9 WHERE id = 1");
  nodes.first.catch_up(nodes.primary);
  for (const ProxyCall& call : std::span(kProxyCalls).first(kProxyCalls.size() - 1)) {
    EXPECT_TRUE(mentions(error_of(session, proxy_query(call, "two")),
                         {"22000", "do not have the same rows", "differ from first: second"}));
  }
  EXPECT_EQ(session.value(
                "SELECT count(*) FROM minima.proxy_slice_pairs('two', 'SELECT * FROM corpus WHERE i <= 200', 8, 4)"),
            "19900");
  lagging->run("SELECT pg_wal_replay_resume()");
  nodes.catch_up();
}

constexpr const char* kEndlessPairs =
    "SELECT * FROM minima.proxy_slice_pairs('two', $$SELECT i, repeat('xxxxxxxxxx', 1000000)::bytea FROM "
    "generate_series(1, 4) AS i$$, 264, 1)";

void expect_all_nodes_to_work_at_once_until_a_cancel(const Nodes& nodes, Session& session) {
  const std::array watchers{nodes.first.connect("cpu"), nodes.second.connect("cpu")};
  const int pid = session.backend_pid();
  session.send(kEndlessPairs);
  for (const auto& watcher : watchers) ASSERT_TRUE(eventually([&] { return !shows_no_calls(*watcher); }));
  nodes.primary.connect("cpu")->run(fmt::format("SELECT pg_cancel_backend({})", pid));
  EXPECT_EQ(outcome_of(session), "57014");
  for (const auto& watcher : watchers)
    EXPECT_TRUE(eventually([&] { return shows_no_calls(*watcher) && has_no_callers(*watcher); }));
}

void expect_a_lost_node_to_be_an_error(const Nodes& nodes, Session& session) {
  const auto watcher = nodes.first.connect("cpu");
  session.send(kEndlessPairs);
  ASSERT_TRUE(eventually([&] { return !shows_no_calls(*watcher); }));
  nodes.second.stop("immediate");
  EXPECT_TRUE(mentions(error_of(session), {"node second: "}));
  EXPECT_TRUE(eventually([&] { return shows_no_calls(*watcher); }));
  for (const ProxyCall& call : kProxyCalls)
    EXPECT_TRUE(mentions(error_of(session, proxy_query(call, "two")), {"node second: "}));
  EXPECT_TRUE(eventually([&] { return has_no_callers(*watcher); }));

  ASSERT_TRUE(nodes.second.try_start());
  nodes.catch_up();
  EXPECT_EQ(session.run(proxy_query(kProxyCalls[0], "two")).size(), 201 * 200 / 2);
}

class Proxy : public OnDevice {};

TEST_P(Proxy, GivesTheRowsOfOneNodeOrAnError) {
  const Nodes nodes("extra_float_digits = 0\nminima.device = " + GetParam());
  const auto caller = nodes.primary.connect(GetParam());
  caller->run(kTablesOfNodes);
  nodes.catch_up();
  expect_the_rows_of_one_node(*caller);
  expect_other_rows_to_be_refused(nodes, *caller);
  expect_all_nodes_to_work_at_once_until_a_cancel(nodes, *caller);
  expect_a_lost_node_to_be_an_error(nodes, *caller);
}

// As after a dump or logical replication, where the nodes are not copies byte for byte.
TEST_P(Proxy, NodesNeedOnlyTheSameValuesInTheColumnsThatAreUsed) {
  const Cluster cluster;
  const auto caller = cluster.connect(GetParam());
  caller->run("CREATE DATABASE other");
  const std::string address = cluster.connection_string() + " dbname=other";
  Session other(address);
  caller->run(R"(CREATE EXTENSION pg_minima_proxy; CREATE EXTENSION postgres_fdw; CREATE TYPE kind AS ENUM ('road');
      CREATE TABLE roads AS SELECT 1 AS id, 10 AS source, 20 AS target, 4.0 AS cost, 'road'::kind;
      CREATE SERVER farm FOREIGN DATA WRAPPER minima OPTIONS (nodes 'here, there');)" +
              server_of_node("here", cluster) + server_of_node("there", cluster, "other"));
  other.run(R"(CREATE EXTENSION pg_minima; CREATE TYPE kind AS ENUM ('road');
      CREATE TABLE roads AS SELECT 'road'::kind, 4.000 AS cost, 1::bigint AS id, 10 AS source, 20 AS target, random())");
  const std::string costs = "SELECT agg_cost FROM minima.proxy_path_cost('farm', 'TABLE roads', '{10}', '{20}')";
  EXPECT_EQ(caller->run(costs), Rows{{"4"}});
  other.run("UPDATE roads SET source = 20, target = 10");
  EXPECT_EQ(outcome_of(*caller, costs), "22000");
}

INSTANTIATE_ON_BOTH_DEVICES(Proxy);

// One cluster stands for the page's hosts. Like Debian's, it lets the server's own user in as postgres without a
// password.
TEST(ProxyOfTheManual, GivesOtherRolesOnlyConnectionsThatNeededTheirPassword) {
  if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
  const Cluster cluster;
  cluster.connect("cpu")->run(std::string(kTablesOfNodes) + R"(;
      CREATE ROLE analyst LOGIN PASSWORD '...'; CREATE ROLE owner LOGIN PASSWORD 'secret';
      CREATE TABLE recordings (id, data) AS TABLE corpus; GRANT SELECT ON recordings TO analyst; GRANT SELECT ON roads TO owner;
      GRANT CREATE ON SCHEMA public TO analyst)");
  cluster.stop("fast");
  std::ofstream(cluster.folder() + "/data/pg_hba.conf") << "local all postgres trust\nlocal all all scram-sha-256\n";
  run_command(fmt::format(
      "cd '{}' && echo '*:*:*:owner:secret' >passwords && chown --reference=data passwords && chmod 600 passwords",
      cluster.folder()));
  ASSERT_TRUE(cluster.try_start(fmt::format("PGPASSFILE='{}/passwords'", cluster.folder())));

  const auto session = cluster.connect("cpu");
  const std::string page = output_of(fmt::format(
      R"(sed "/^## Shards/q; s|host 'gpu[0-9]', dbname 'audio'|host '{}', port '5432', dbname 'postgres'|" docs/machines.md)",
      cluster.folder()));
  ASSERT_EQ(page.find("host 'gpu"), std::string::npos);
  EXPECT_EQ(run_examples(*session, page), 3);
  EXPECT_EQ(session->value("SELECT count(*) FROM nearest JOIN kept USING (id_a, id_b, rank)"), "2000");

  const std::string costs = "SELECT count(*) FROM minima.proxy_path_cost('farm', 'TABLE roads', '{1}', '{4}')";
  const auto outcome_as = [&](const char* options) {
    for (const char* const node : {"gpu1", "gpu2"}) {
      session->run(
          fmt::format("DROP USER MAPPING IF EXISTS FOR CURRENT_USER SERVER {0}; CREATE USER MAPPING FOR CURRENT_USER "
                      "SERVER {0} OPTIONS ({1})",
                      node, options));
    }
    return outcome_of(*session, costs);
  };
  EXPECT_TRUE(mentions(error_of(*session, costs), {"42501", "roads"}));
  EXPECT_EQ(outcome_as("user 'postgres'"), "2F003");
  EXPECT_EQ(outcome_as("user 'postgres', password 'unasked'"), "2F003");
  EXPECT_EQ(outcome_as("user 'owner'"), "2F003");
  EXPECT_EQ(outcome_as("user 'owner', password ''"), "2F003");
  EXPECT_EQ(outcome_as("user 'owner', password 'secret'"), "no error");
  EXPECT_EQ(outcome_of(*session, fmt::format("SELECT minima._proxy_connect($${} user=owner password=secret$$)",
                                             cluster.connection_string())),
            "42704");

  session->run("RESET ROLE");
  EXPECT_EQ(outcome_as("user 'postgres'"), "no error");
  EXPECT_EQ(outcome_as("user 'owner'"), "no error");
  EXPECT_TRUE(eventually([&] { return has_no_callers(*session); }));
  for (const char* const server : {"farm", "gpu2"}) {
    session->run(fmt::format("REVOKE USAGE ON FOREIGN SERVER {} FROM analyst; SET ROLE analyst", server));
    EXPECT_TRUE(mentions(error_of(*session, costs), {"42501", server}));
    session->run(fmt::format("RESET ROLE; GRANT USAGE ON FOREIGN SERVER {} TO analyst", server));
  }
}

}  // namespace
}  // namespace minima::testing
