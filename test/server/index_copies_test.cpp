// What the engine keeps of indexes, and what lookups see under old snapshots. Each test has a cluster of its own.
#include <fmt/core.h>

#include <memory>
#include <string>
#include <vector>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

// Vector i has the value i in every component.
std::string table_of_vectors(const std::string& name, int rows, int dimensions) {
  return fmt::format(
      "CREATE TABLE {0} AS SELECT i AS id, minima.pack(array_fill(i, ARRAY[{2}])) AS v FROM generate_series(1, {1}) AS "
      "i;"
      "CREATE INDEX {0}_v ON {0} USING minima (v minima.float_ops); ANALYZE {0};",
      name, rows, dimensions);
}

std::string nearest_to_zero(const std::string& table, int dimensions) {
  return fmt::format("SELECT id FROM {} ORDER BY minima.l2_distance(v, minima.pack(array_fill(0, ARRAY[{}]))) LIMIT 1",
                     table, dimensions);
}

// How much a query adds to one of an index's counters, such as blocks_fetched.
long counted(Session& session, const std::string& counter, const std::string& index, const std::string& query) {
  const std::string read = fmt::format("SELECT pg_stat_get_xact_{}('{}'::regclass)", counter, index);
  const long before = std::stol(session.value("BEGIN; " + read));
  session.run(query);
  const long after = std::stol(session.value(read));
  session.run("COMMIT");
  return after - before;
}

constexpr const char* kUsesIndexes = "\nenable_seqscan = off\njit = off\nautovacuum = off";

class Copies : public OnDevice {
 protected:
  static Cluster cluster_with(const std::string& settings = "") { return Cluster(settings + kUsesIndexes); }
};

TEST_P(Copies, OutlastARefusedCallAndAGrantButGiveWayToACallThatFits) {
  const Cluster cluster = cluster_with("minima.memory_limit = 64MB");
  const auto session = cluster.connect(GetParam());
  session->run(table_of_vectors("t", 20'000, 256));
  const auto pages_read = [&] { return counted(*session, "blocks_fetched", "t_v", nearest_to_zero("t", 256)); };
  EXPECT_GT(pages_read(), 2000);
  const auto neighbors = [](int k) {
    return fmt::format(
        "SELECT count(*) FROM minima.slice_neighbors('SELECT i, int8send(i) FROM generate_series(1::bigint, 20000) AS "
        "i', 8, 8, {})",
        k);
  };
  // Rows i and i + 30 are equal.
  const auto pairs_in_megabytes = [](int megabytes) {
    return fmt::format(
        "SELECT count(*), min(id_b::int - id_a::int), max(id_b::int - id_a::int) FROM "
        "minima.slice_pairs_by(NULL::text, "
        "'SELECT (i + 100)::text, repeat(md5((i % 30)::text), 31250)::bytea FROM generate_series(1, {}) AS i', 32, "
        "1000000, 0)",
        megabytes);
  };
  session->run("SET minima.device = cpu");
  for (const std::string& call : {neighbors(132), neighbors(136), neighbors(1000), pairs_in_megabytes(80)}) {
    EXPECT_EQ(outcome_of(*session, call), "53200") << call;
    EXPECT_LT(pages_read(), 5) << call;
  }
  session->run("GRANT CONNECT ON DATABASE postgres TO PUBLIC");
  session->run("ALTER DATABASE postgres CONNECTION LIMIT 50");
  EXPECT_LT(pages_read(), 5);

  EXPECT_EQ(session->run(pairs_in_megabytes(50)), (Rows{{"20", "30", "30"}}));
  EXPECT_GT(pages_read(), 2000);
}

TEST_P(Copies, ThatDoNotFitTogetherDoNotEvictEachOther) {
  const Cluster cluster = cluster_with("minima.memory_limit = 32MB");
  const auto session = cluster.connect(GetParam());
  constexpr int kTables = 8;
  for (int i = 0; i < kTables; ++i) session->run(table_of_vectors(fmt::format("t{}", i), 4000, 256));
  const std::string route = "SELECT * FROM minima.path_cost(minima.grid(array_fill(0, ARRAY[70, 70])), 0, 4899)";
  session->run(route);
  const auto look_up_all = [&] {
    for (int i = 0; i < kTables; ++i) EXPECT_EQ(session->value(nearest_to_zero(fmt::format("t{}", i), 256)), "1");
    return session->run("SELECT index FROM minima.indexes WHERE rows > 0 ORDER BY 1");
  };
  const Rows loaded = look_up_all();
  EXPECT_GE(loaded.size(), 3);
  EXPECT_LT(loaded.size(), kTables);
  EXPECT_EQ(look_up_all(), loaded);
  EXPECT_LT(counted(*session, "blocks_fetched", "t0_v", nearest_to_zero("t0", 256)), 5);
  session->run(route);
  EXPECT_EQ(session->value("SELECT cached FROM minima.last_run()"), "t");

  session->run("SET log_min_messages = notice; " + nearest_to_zero("t7", 256));
  EXPECT_TRUE(mentions(cluster.log(), {"minima.memory_limit (32 MB) has no room"}));
}

TEST_P(Copies, OfDroppedIndexesAreFreed) {
  const Cluster cluster = cluster_with();
  const auto session = cluster.connect(GetParam());
  const int engine = engine_pid(*session);
  for (int i = 0; i < 20; ++i)
    session->run(table_of_vectors("t", 700, 256) + nearest_to_zero("t", 256) + "; DROP TABLE t");
  const std::string mappings = output_of(fmt::format("grep -c minima-input /proc/{}/maps", engine));
  EXPECT_EQ(std::stoi(mappings), 1);
}

TEST_P(Copies, AreAwaitedDespiteALockTimeout) {
  const Cluster cluster = cluster_with("lock_timeout = 1ms");
  std::vector<std::unique_ptr<Session>> sessions;
  while (sessions.size() < 4) engine_pid(*sessions.emplace_back(cluster.connect(GetParam())));
  sessions[0]->run(table_of_vectors("t", 10'000, 384));
  for (const auto& session : sessions) session->send(nearest_to_zero("t", 384));
  for (const auto& session : sessions) EXPECT_EQ(session->receive(), (Rows{{"1"}}));
}

TEST_P(Copies, SkipRowsOnceNoSnapshotSeesThem) {
  const Cluster cluster = cluster_with();
  const auto session = cluster.connect(GetParam());
  const auto old = cluster.connect(GetParam());
  session->run(table_of_vectors("t", 2000, 4));
  const std::string nearest = nearest_to_zero("t", 4);
  old->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  session->run("DELETE FROM t WHERE id <= 1000");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(counted(*session, "tuples_returned", "t_v", nearest), 1001);
  EXPECT_EQ(old->value(nearest), "1");
  old->run("COMMIT");
  session->run("SELECT txid_current()");  // PostgreSQL looks for the oldest snapshot only after a write
  for (const int returned : {1001, 1}) EXPECT_EQ(counted(*session, "tuples_returned", "t_v", nearest), returned);
  session->run("VACUUM t");
  session->run("INSERT INTO t SELECT i, minima.pack(ARRAY[0, 0, 0, i]) FROM generate_series(7, 999) AS i");
  EXPECT_EQ(session->value(nearest), "7");
}

TEST_P(Copies, AnOldSnapshotSeesTheVectorsOfTheOldLength) {
  const Cluster cluster = cluster_with();
  const auto session = cluster.connect(GetParam());
  const auto old = cluster.connect(GetParam());
  session->run(table_of_vectors("t", 100, 2) + "DROP INDEX t_v");
  old->run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  session->run(
      "WITH gone AS (DELETE FROM t RETURNING id) INSERT INTO t SELECT id, minima.pack(ARRAY[100 - id, 0, 0]) FROM "
      "gone");
  session->run("CREATE INDEX t_v ON t USING minima (v minima.float_ops)");
  EXPECT_EQ(session->value(nearest_to_zero("t", 3)), "100");
  EXPECT_EQ(old->value(nearest_to_zero("t", 2)), "1");
  EXPECT_EQ(old->value("SELECT pg_stat_get_xact_numscans('t_v'::regclass)"), "1");
  EXPECT_EQ(outcome_of(*old, nearest_to_zero("t", 3)), "22000");
}

INSTANTIATE_ON_BOTH_DEVICES(Copies);

// A threshold of 0 stands for five seconds. It removes no rows, so a new one makes the change.
TEST(OldSnapshots, AreTooOldForALookupInAnIndexThatHasChanged) {
  if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
  if (Session().run("SELECT FROM pg_settings WHERE name = 'old_snapshot_threshold'").empty())
    GTEST_SKIP() << "PostgreSQL has no old_snapshot_threshold from 17 on";
  const Cluster cluster(std::string("old_snapshot_threshold = 0") + kUsesIndexes);
  const auto session = cluster.connect("cpu");
  const auto old = cluster.connect("cpu");
  session->run(table_of_vectors("t", 1000, 4) + "CREATE INDEX prints ON t USING minima (v)");
  const std::string first = "SELECT id FROM t WHERE minima.slices_within(v, minima.pack('{1,1,1,1}'), 16, 4, 0)";
  old->run("BEGIN ISOLATION LEVEL REPEATABLE READ");
  EXPECT_EQ(old->value(first), "1");
  session->run("INSERT INTO t VALUES (0, NULL); SELECT pg_sleep(5.1)");
  EXPECT_EQ(session->value(first), "1");
  EXPECT_EQ(outcome_of(*old, first), "72000");
}

}  // namespace
}  // namespace minima::testing
