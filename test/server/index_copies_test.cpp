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
  for (int i = 0; i < kTables; ++i) {
    session->run(table_of_vectors(fmt::format("t{}", i), 4000, 256) +
                 fmt::format("DROP INDEX t{0}_v; CREATE INDEX t{0}_v ON t{0} USING minima (v)", i));
  }
  // Bytes have no codes, and so their copies cannot become lean.
  const auto nearest = [](int table) {
    return fmt::format(
        "SELECT id FROM t{} ORDER BY minima.hamming_distance(v, minima.pack(array_fill(1, '{{256}}'))) LIMIT 1", table);
  };
  const std::string route = "SELECT * FROM minima.path_cost(minima.grid(array_fill(0, ARRAY[70, 70])), 0, 4899)";
  session->run(route);
  const auto look_up_all = [&] {
    for (int i = 0; i < kTables; ++i) EXPECT_EQ(session->value(nearest(i)), "1");
    return session->run("SELECT index FROM minima.indexes WHERE rows > 0 ORDER BY 1");
  };
  const Rows loaded = look_up_all();
  EXPECT_GE(loaded.size(), 3);
  EXPECT_LT(loaded.size(), kTables);
  EXPECT_EQ(look_up_all(), loaded);
  EXPECT_LT(counted(*session, "blocks_fetched", "t0_v", nearest(0)), 5);
  session->run(route);
  EXPECT_EQ(session->value("SELECT cached FROM minima.last_run()"), "t");

  session->run("SET log_min_messages = notice; " + nearest(7));
  EXPECT_TRUE(mentions(cluster.log(), {"minima.memory_limit (32 MB) has no room"}));
}

// Rows near a plane, as embeddings have few directions that matter. They take 64 MB.
constexpr const char* kLargeTable = R"(
  CREATE FUNCTION embedding(seed int) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN minima.pack(ARRAY(
      SELECT sin(seed) * hashint4(i) + sin(2.1 * seed) * hashint4(-i) + sin(3.7 * seed) * hashint8(i * 1000) +
             sin(5.3 * seed) * hashint8(i * -1000) FROM generate_series(1, 32) AS i));
  CREATE FUNCTION wide(part bytea) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN decode(repeat(encode(part, 'hex'), 12), 'hex');
  INSERT INTO t SELECT i, wide(embedding(i)) FROM generate_series(1, 40000) AS i;
  INSERT INTO t VALUES (0, NULL), (-1, minima.pack(array_fill(0, '{384}')));
  CREATE INDEX t_v ON t USING minima (v minima.float_ops); ANALYZE t; SET log_min_messages = notice)";

std::string nearest_in_large(const char* function, const char* more, const char* limit = "LIMIT 10") {
  return fmt::format("SELECT id FROM t ORDER BY minima.{}(v{}, wide(embedding(-3))), id {}", function, more, limit);
}

void expect_lookups_equal_scans(Session& session) {
  for (const char* const function : {"cosine_distance", "l2_distance", "l1_distance", "negative_inner_product"})
    EXPECT_EQ(session.run(nearest_in_large(function, "")), session.run(nearest_in_large(function, " || ''")));
}

TEST_P(Copies, OfFourTimesTheLimitKeepTheirCodes) {
  const Cluster cluster = cluster_with("minima.memory_limit = 16MB");
  const auto session = cluster.connect(GetParam());
  session->run(std::string("CREATE TABLE t (id int, v bytea);") + kLargeTable);
  expect_lookups_equal_scans(*session);
  EXPECT_LT(counted(*session, "blocks_fetched", "t_v", nearest_in_large("l2_distance", "")),
            GetParam() == "gpu" ? 100 : 700);
  EXPECT_EQ(session->run("SELECT rows, gpu_bytes > 0 FROM minima.indexes"),
            (Rows{{"40002", GetParam() == "gpu" ? "t" : "f"}}));
  for (int i = 1; i <= 4; ++i) {
    session->run(fmt::format("UPDATE t SET v = wide(embedding(-id)) WHERE id % 100 = {}", i));
    expect_lookups_equal_scans(*session);
  }
  EXPECT_FALSE(mentions(cluster.log(), {"for want of memory"}));
}

TEST_P(Copies, OfPartitionsShedTheirValuesForEachOther) {
  const Cluster cluster = cluster_with("minima.memory_limit = 16MB");
  const auto session = cluster.connect(GetParam());
  session->run("CREATE TABLE t (id int, v bytea) PARTITION BY HASH (id)");
  for (int i = 0; i < 16; ++i)
    session->run(fmt::format("CREATE TABLE t{0} PARTITION OF t FOR VALUES WITH (MODULUS 16, REMAINDER {0})", i));
  session->run(kLargeTable);
  expect_lookups_equal_scans(*session);
  EXPECT_EQ(session->value("SELECT sum(rows) FROM minima.indexes"), "40002");
  const std::size_t logged = cluster.log().size();
  expect_lookups_equal_scans(*session);
  EXPECT_FALSE(mentions(cluster.log().substr(logged), {"for want of memory"}));
}

// VACUUM moves the rows that the cursor has yet to read, and new rows take their pages.
TEST_P(Copies, ThatAreLeanServeACursorThatVacuumOvertakes) {
  const Cluster cluster = cluster_with("minima.memory_limit = 16MB");
  const auto session = cluster.connect(GetParam());
  const auto other = cluster.connect(GetParam());
  session->run(std::string("CREATE TABLE t (id int, v bytea);") + kLargeTable);
  session->run("DELETE FROM t WHERE id % 4 > 0");
  const Rows expected = session->run(nearest_in_large("cosine_distance", " || ''", ""));
  session->run("BEGIN; SET LOCAL enable_sort = off; DECLARE c CURSOR FOR " +
               nearest_in_large("cosine_distance", "", ""));
  Rows found = session->run("FETCH 5 FROM c");
  other->run("VACUUM (TRUNCATE off) t");
  other->run("INSERT INTO t SELECT -id, v FROM t");
  for (const auto& row : session->run("FETCH ALL FROM c")) found.push_back(row);
  EXPECT_EQ(found, expected);
  EXPECT_EQ(session->value("SELECT pg_stat_get_xact_numscans('t_v'::regclass)"), "1");
}

TEST_P(Copies, OfDroppedIndexesAreFreed) {
  const Cluster cluster = cluster_with();
  const auto session = cluster.connect(GetParam());
  const int engine = engine_pid(*session);
  for (int i = 0; i < 20; ++i)
    session->run(table_of_vectors("t", 700, 256) + nearest_to_zero("t", 256) + "; DROP TABLE t");
  EXPECT_EQ(count_mappings(engine, "minima-input"), 1);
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
