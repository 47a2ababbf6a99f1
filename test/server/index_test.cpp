// The index under faults, memory limits and copies of its pages. sql/index.sql has its queries.
#include <fmt/core.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <future>
#include <set>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

// Values come from a few hundred seeds, so that many rows match. One in fifty takes several pages.
constexpr const char* kIndexedTable = R"(
  CREATE FUNCTION print(seed int) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN (
      SELECT string_agg(sha256(int4send(seed % 40 + i)), '' ORDER BY i)
      FROM generate_series(1, CASE WHEN seed % 50 = 0 THEN 600 ELSE seed % 9 END) AS i);
  CREATE FUNCTION embedding(seed int) RETURNS bytea LANGUAGE sql IMMUTABLE
      RETURN minima.pack(ARRAY(SELECT sin(seed * i) FROM generate_series(1, 40) AS i));
  CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY, slot int, print bytea, embedding bytea, note int) WITH (fillfactor = 70);
  CREATE INDEX prints ON t USING minima (print);
  CREATE INDEX embeddings ON t USING minima (embedding minima.float_ops);
  CREATE VIEW ways AS SELECT id, slot AS source, id * 7 % 200 AS target, coalesce(note, 50) AS cost, 99 AS reverse_cost FROM t;
  CREATE INDEX ways_of_t ON t USING minima (minima.edge(id, slot, id * 7 % 200, coalesce(note, 50), 99));
  INSERT INTO t (slot, print, embedding) SELECT i, print(i), embedding(i) FROM generate_series(0, 199) AS i)";

// One statement, and so one snapshot. No index serves a column with something appended, or an edge query with an
// OFFSET. A join on a volatile condition is a nested loop.
std::string lookups_agree(std::uint32_t kind, std::uint32_t seed) {
  constexpr std::array kLookups{
      "SELECT id FROM t WHERE minima.slices_within(print{0}, print({1}), 32, 4, 0, seeded => true) ORDER BY id",
      "SELECT id FROM t WHERE minima.slices_within(print({1}), print{0}, 32, 32, 1) ORDER BY id",
      "SELECT id FROM t ORDER BY minima.slice_distance(print{0}, print({1}), 32, 32), id",
      "SELECT id FROM t ORDER BY minima.l2_distance(embedding{0}, embedding({1})), id",
      "SELECT id FROM t WHERE id % 7 = 0 ORDER BY minima.cosine_distance(embedding{0}, embedding({1})), id LIMIT 5",
      "WITH s AS (TABLE t) SELECT (a.id, b.id) FROM s AS a JOIN s AS b ON a.id < b.id AND "
      "minima.l2_distance(a.embedding, b.embedding){2} < {1} % 7 ORDER BY 1",
      "SELECT n FROM t AS q, LATERAL (SELECT q.id AS own, id FROM t ORDER BY minima.l2_distance(embedding{0}, "
      "q.embedding), "
      "id LIMIT 3) AS n "
      "WHERE q.slot % 10 = {1} % 10 ORDER BY 1",
      "SELECT c FROM minima.path_cost('SELECT * FROM ways{3}', ARRAY[{1} % 200], ARRAY(SELECT generate_series(0, "
      "199))) AS c"};
  const auto query = [&](const auto&... plainly) {
    return fmt::format(fmt::runtime(kLookups.at(kind % kLookups.size())), plainly...);
  };
  return fmt::format("SELECT ARRAY({}) = ARRAY({})", query("", seed, "", ""),
                     query(" || ''", seed, " + 0 * random()", " OFFSET 0"));
}

std::unique_ptr<Session> connect_for_lookups(const Cluster& cluster, const std::string& device) {
  auto session = cluster.connect(device);
  session->run("SET enable_seqscan = off; SET jit = off; SET synchronous_commit = off");
  return session;
}

class IndexUnderFaults {
 public:
  explicit IndexUnderFaults(std::string device) : device_(std::move(device)) {
    primary_.connect("cpu")->run(kIndexedTable);
    standby_.catch_up(primary_);
  }

  void run(std::uint32_t faults) {
    std::vector<std::future<void>> threads;
    const auto start = [&](const Cluster& cluster, void (IndexUnderFaults::*act)(Session&, Random&)) {
      threads.push_back(
          std::async(std::launch::async, [=, this, &cluster, seed = static_cast<std::uint32_t>(threads.size())] {
            keep_going(cluster, act, Random(seed));
          }));
    };
    for (const auto act :
         {&IndexUnderFaults::write, &IndexUnderFaults::write, &IndexUnderFaults::maintain, &IndexUnderFaults::look_up})
      start(primary_, act);
    start(standby_, &IndexUnderFaults::look_up);
    Random random(99);
    EXPECT_NO_THROW(inject_all(faults, random));
    stopped_ = true;
    threads.clear();

    standby_.catch_up(primary_);
    for (const Cluster* cluster : {&primary_, &standby_}) {
      const auto session = connect_for_lookups(*cluster, device_);
      for (int i = 0; i < 10; ++i) look_up(*session, random);
      EXPECT_NE(session->value("SELECT count(*) FROM minima.indexes"), "0");
      for (const char* sign : {"terminating any other active server processes", "WARNING: ThreadSanitizer"}) {
        EXPECT_EQ(cluster->log().find(sign), std::string::npos) << cluster->log();
      }
    }
    fmt::print("{} faults, {} lookups compared, {} writes\n", faults, lookups_.load(), writes_.load());
  }

 private:
  // A fault may end a statement or its connection, and nothing else may.
  void keep_going(const Cluster& cluster, void (IndexUnderFaults::*act)(Session&, Random&), Random random) {
    const std::set<std::string> expected{"08001", "08006", "40001", "40P01", "57014", "57P01", "57P02", "57P03"};
    while (!stopped_) {
      try {
        for (const auto session = connect_for_lookups(cluster, device_); !stopped_;) (this->*act)(*session, random);
      } catch (const SqlError& error) {
        const bool lost_engine = error.sqlstate() == "58000" && act == &IndexUnderFaults::look_up;
        EXPECT_TRUE(lost_engine || expected.contains(error.sqlstate())) << error.sqlstate() << " " << error.what();
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
      }
    }
  }

  void write(Session& session, Random& random) {
    constexpr std::array kWrites{
        "DELETE FROM t WHERE slot = {0}; INSERT INTO t (slot, print, embedding) VALUES ({0}, print({1}), "
        "embedding({1}))",
        "UPDATE t SET print = print({1}), embedding = nullif(embedding({1}), embedding(7)) WHERE slot BETWEEN {0} AND "
        "{0} + 5",
        "UPDATE t SET note = {1} WHERE slot % 20 = {0} % 20",
        "BEGIN; INSERT INTO t (slot, print) SELECT {0}, print({1} + i) FROM generate_series(1, 20) AS i; ROLLBACK",
        "BEGIN; SAVEPOINT s; DELETE FROM t WHERE slot < {0}; ROLLBACK TO s; UPDATE t SET print = print({1}) WHERE slot "
        "= {0}; COMMIT"};
    const char* const statement = kWrites.at(random.between(0, kWrites.size() - 1));
    const std::uint32_t slot = random.between(0, 199);
    session.run(fmt::format(fmt::runtime(statement), slot, random.between(0, 300)));
    ++writes_;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  // No REINDEX: after one, any kind of index lacks rows that an older snapshot on a standby still sees.
  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): one of the acts
  void maintain(Session& session, Random& random) {
    session.run("VACUUM (INDEX_CLEANUP on) t");
    std::this_thread::sleep_for(std::chrono::milliseconds(random.between(0, 60)));
  }

  // The second lookup of a transaction may have a snapshot from before a VACUUM.
  void look_up(Session& session, Random& random) {
    session.run(random.between(0, 1) == 0 ? "BEGIN ISOLATION LEVEL REPEATABLE READ" : "BEGIN");
    for (int i = 0; i < 2; ++i, ++lookups_) {
      const std::uint32_t kind = random.between(0, 15);
      const std::string query = lookups_agree(kind, (50 * random.between(0, 5)) + random.between(1, 49));
      EXPECT_EQ(session.value(query), "t") << query;
    }
    session.run("COMMIT");
  }

  void inject_all(std::uint32_t faults, Random& random) {
    for (std::uint32_t fault = 0; fault < faults && !::testing::Test::HasFailure(); ++fault) {
      const std::uint32_t before = lookups_;
      EXPECT_TRUE(eventually([&] { return lookups_ > before + 8; }));
      const Cluster& cluster = random.between(0, 2) == 0 ? standby_ : primary_;
      EXPECT_TRUE(eventually([&] { return sqlstate_of([&] { inject(cluster, fault % 4, random); }) == "no error"; }));
    }
  }

  static void inject(const Cluster& cluster, std::uint32_t kind, Random& random) {
    if (kind == 0) {
      cluster.stop("immediate");
      EXPECT_TRUE(cluster.try_start());
    } else if (kind == 1) {
      cluster.connect("cpu")->run(
          fmt::format("SELECT pg_{}_backend(pid) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid "
                      "<> pg_backend_pid()",
                      random.between(0, 1) == 0 ? "cancel" : "terminate"));
    } else {
      kill(engine_pid(*cluster.connect("cpu")), SIGKILL);
    }
  }

  std::string device_;
  // Few buffers, so that pages are written and read again.
  Cluster primary_{
      "shared_buffers = 1MB\nwal_keep_size = 1GB\nwal_retrieve_retry_interval = 50ms\nmax_standby_streaming_delay = "
      "20ms\n"
      "deadlock_timeout = 50ms\nwal_consistency_checking = generic"};
  Cluster standby_{"", &primary_};
  std::atomic<bool> stopped_ = false;
  std::atomic<std::uint32_t> lookups_ = 0;
  std::atomic<std::uint32_t> writes_ = 0;
};

class Indexes : public OnDevice {};

TEST_P(Indexes, TheTestOfFaultsReachesEveryFastWay) {
  const Cluster cluster;
  const auto session = connect_for_lookups(cluster, GetParam());
  session->run(kIndexedTable);
  EXPECT_TRUE(mentions(session->value("EXPLAIN (FORMAT json) " + lookups_agree(5, 3)), {"Minima Join", "Nested Loop"}));
  session->run("SELECT FROM minima.path_cost('SELECT * FROM ways', 1, 2)");
  EXPECT_EQ(session->value("SELECT cached FROM minima.last_run()"), "t");
}

TEST_P(Indexes, LookupsJoinsAndRoutesAreRightThroughFaults) { IndexUnderFaults(GetParam()).run(faults_to_inject()); }

TEST_P(Indexes, WritesStartNoEngineAndOneThatDoesNotFitIsStillRight) {
  const Cluster cluster("minima.memory_limit = 8MB\nminima.gpu_memory_limit = 1MB");
  const auto session = connect_for_lookups(cluster, GetParam());
  session->run(kIndexedTable);
  session->run("DELETE FROM t WHERE id < 50");
  session->run("VACUUM t");
  const auto has_engine = [&] { return has_child(cluster.postmaster_pid(), "minima engine"); };
  EXPECT_FALSE(has_engine());
  // Seeds' tables fit at first, then the values alone, and then nothing.
  for (const int rows : {1, 150, 150}) {
    session->run(fmt::format(
        "INSERT INTO t (print, embedding) SELECT print(50 * i), embedding(i) FROM generate_series(1, {}) AS i", rows));
    for (std::uint32_t kind = 0; kind < 5; ++kind)
      EXPECT_EQ(session->value(lookups_agree(kind, 3)), "t") << rows << " " << kind;
  }
  EXPECT_TRUE(has_engine());
  EXPECT_EQ(session->value("SELECT coalesce(sum(host_bytes), 0) < 8e6 FROM minima.indexes"), "t");
}

// Pages that start the same and go on differently must not share a copy.
TEST_P(Indexes, CopiedPagesAreAnotherIndex) {
  const Cluster cluster("allow_in_place_tablespaces = on");
  auto session = connect_for_lookups(cluster, GetParam());
  session->run(kIndexedTable);
  session->run("CREATE TABLESPACE other LOCATION ''");
  const auto insert_and_look_up = [](Session& own, std::uint32_t seed) {
    own.run(
        fmt::format("INSERT INTO t (embedding) SELECT embedding({}) FROM generate_series(1, {})", seed, 1000 - seed));
    EXPECT_EQ(own.value(lookups_agree(3, seed)), "t") << seed;
  };
  session->run("BEGIN; ALTER INDEX embeddings SET TABLESPACE other");
  insert_and_look_up(*session, 901);
  session->run("ROLLBACK");
  insert_and_look_up(*session, 902);

  for (const std::uint32_t seed : {903U, 906U}) {
    session->run("DROP DATABASE IF EXISTS twin WITH (FORCE)");
    session->run("CREATE DATABASE twin TEMPLATE postgres OID 50000");
    Session twin(cluster.connection_string() + " dbname=twin options='-c enable_seqscan=off -c jit=off'");
    insert_and_look_up(twin, seed);
  }
  insert_and_look_up(*session, 904);

  session->run("CREATE DATABASE restored TEMPLATE template0");
  run_command(fmt::format(R"(pg_dump -d "{0}" | psql -Xq -v ON_ERROR_STOP=1 -d "{0} dbname=restored" >/dev/null)",
                          cluster.connection_string()));
  Session restored(cluster.connection_string() + " dbname=restored options='-c enable_seqscan=off -c jit=off'");
  insert_and_look_up(restored, 905);
  EXPECT_EQ(restored.value("SELECT index FROM minima.indexes"), "embeddings");
}

TEST_P(Indexes, AnUnloggedOneIsEmptyAfterACrashAndSerializableLookupsConflict) {
  const Cluster cluster;
  cluster.connect("cpu")->run(std::string(kIndexedTable) + "; ALTER TABLE t SET UNLOGGED");
  cluster.stop("immediate");
  ASSERT_TRUE(cluster.try_start());
  const std::array sessions{connect_for_lookups(cluster, GetParam()), connect_for_lookups(cluster, GetParam())};
  for (const auto& own : sessions) {
    own->run("BEGIN ISOLATION LEVEL SERIALIZABLE");
    EXPECT_TRUE(own->run("SELECT FROM t WHERE minima.slices_within(print, print(3), 32, 4, 0)").empty());
  }
  for (const auto& own : sessions) own->run("INSERT INTO t (print) VALUES (print(3))");
  sessions[0]->run("COMMIT");
  EXPECT_EQ(outcome_of(*sessions[1], "COMMIT"), "40001");
  EXPECT_EQ(sessions[1]->value("SELECT count(*) FROM t WHERE minima.slices_within(print, print(3), 32, 4, 0)"), "1");
}

INSTANTIATE_ON_BOTH_DEVICES(Indexes);

}  // namespace
}  // namespace minima::testing
