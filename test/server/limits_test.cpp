// The limits on memory. Each test has a cluster of its own.
#include <memory>
#include <vector>

#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

class Limits : public OnDevice {};

constexpr const char* kEndlessIds = "FROM (SELECT generate_series(1, 1e11::bigint) AS i) AS s";

TEST_P(Limits, AQueryPastTheMemoryLimitIsRefusedAsItIsRead) {
  const Cluster cluster("minima.memory_limit = 64MB\njit = off");  // LLVM takes more than that
  const auto session = cluster.connect(GetParam());
  session->run("SET statement_timeout = '30s'");
  for (const char* const call : {"slice_pairs('SELECT i, repeat(''x'', 1000)::bytea {}', 264, 264)",
                                 "vector_neighbors('SELECT i, ARRAY[i] {}')", "components('SELECT i, -i {}')",
                                 "path_cost('SELECT i AS id, i AS source, i * 100 AS target, 1 AS cost {}', 1, 2)",
                                 "path_cost(minima.grid('00'), 'SELECT i AS source, i AS target {}')"}) {
    EXPECT_TRUE(mentions(error_of(*session, "SELECT * FROM minima." + fmt::format(fmt::runtime(call), kEndlessIds)),
                         {"53200", "minima.memory_limit (64 MB)"}));
  }
  EXPECT_LT(peak_kb(session->backend_pid()), 128'000);
  EXPECT_EQ(session->value(kShortCall), kShortAnswer);
}

// The whole index would take 100 MB. Each track ends in the silence that a tenth of them consist of.
TEST_P(Limits, ASeededSearchIndexesWhatFits) {
  const Cluster cluster("minima.memory_limit = 64MB\nminima.gpu_memory_limit = 32MB\njit = off");
  const auto session = cluster.connect(GetParam());
  Random random(1);
  std::vector<Vector> tracks;
  for (std::uint32_t i = 0; i < 1000; ++i) {
    tracks.push_back(i < 900 ? random.vector(27'000) : tracks[i - 900]);
    if (i % 10 == 0) tracks.back().clear();
    tracks.back().resize(30'000);
  }
  session->create_table("tracks", Vectors(tracks));
  const std::string pairs =
      "SELECT count(*), sum(id_b - id_a) FROM minima.slice_pairs('TABLE tracks', 264, 4, 0, seeded => true";
  EXPECT_EQ(session->run(pairs + ", min_activity => 17)"), (Rows{{"90", "81000"}}));
  EXPECT_EQ(session->value(pairs + ")"), "499500");
}

TEST_P(Limits, WhatWouldRunInPlaceCountsToo) {
  const Cluster cluster("minima.memory_limit = 32MB\njit = off");
  const auto session = cluster.connect("cpu");
  for (const char* const sql :
       {"SELECT * FROM minima.slice_neighbors('SELECT i, int8send(i) FROM generate_series(1, 10000) AS i', 8, 8, k => "
        "9999, "
        "part => 0, parts => 4000)",
        "SELECT minima.graph_agg(i, i, i + 1, 1) FROM (SELECT generate_series(1, 9000000) AS i) AS s",
        "SELECT minima.grid(array_fill(0, ARRAY[2000, 2000]))",
        "SELECT minima.closest_pair(i, repeat('x', 9000000)::bytea, 8, 9000000) OVER () FROM generate_series(1, 4) AS "
        "i"}) {
    EXPECT_TRUE(mentions(error_of(*session, sql), {"53200", "minima.memory_limit"})) << sql;
  }
  EXPECT_LT(peak_kb(session->backend_pid()), 200'000);
}

// The table of seeds takes 17 bytes for every 4.
TEST_P(Limits, TheSeedsOfTwoValuesCountToo) {
  const Cluster cluster("minima.memory_limit = 32MB\njit = off");
  const auto session = cluster.connect(GetParam());
  session->run(
      "CREATE TABLE noise AS SELECT string_agg(sha512(int4send(i)), '') AS data FROM generate_series(1, 160000) AS i");
  const auto distance_of = [](const char* value) {
    return fmt::format("SELECT minima.slice_distance({0}, {0}, 64, 4, seeded => true) FROM noise", value);
  };
  EXPECT_TRUE(mentions(error_of(*session, distance_of("data")), {"53200", "minima.memory_limit"}));
  EXPECT_EQ(session->value(distance_of("substr(data, 1, 3000000)")), "0");
}

// Every second item is the same in all vectors, and each two of those make a stretch that covers no other. At 28 bytes
// each, one pair of the first search takes 4.5 MB and all ten would take 45 MB. The second search takes 18 MB.
TEST_P(Limits, StretchesTakeWhatTheManualSays) {
  const Cluster cluster("minima.memory_limit = 32MB\nminima.threads = 2\njit = off");
  const auto session = cluster.connect(GetParam());
  const auto overlaps_of = [&](int vectors, int repeats) {
    return session->value(fmt::format(
        "SELECT count(*) FROM minima.slice_overlaps($$SELECT i, repeat('same' || repeat(i::text, 4), {})::bytea "
        "FROM generate_series(1, {}) AS i$$, 4, 4, 0)",
        repeats, vectors));
  };
  EXPECT_EQ(overlaps_of(5, 400), "1600000");
  EXPECT_EQ(overlaps_of(2, 800), "640000");
}

TEST_P(Limits, OpenCursorsOfEveryKindAreRefusedAtTheLimit) {
  const Cluster cluster("minima.memory_limit = 40MB\njit = off");
  for (const char* const call :
       {// Little work on much input; much output; and groups, which are always found in place.
        "slice_pairs('SELECT i, repeat(''xxxxxxxxxx'', 100000)::bytea FROM generate_series(1, 4) AS i', 64, 500000)",
        "slice_pairs('SELECT i, repeat(md5(i::text), 13)::bytea FROM generate_series(1, 400) AS i', 400, 400)",
        "components('SELECT i, -i FROM generate_series(1, 40000) AS i')"}) {
    const auto session = cluster.connect(GetParam());
    ASSERT_TRUE(eventually([&] { return shows_no_calls(*session); }));
    session->run("BEGIN");
    std::string outcome = "no error";
    int open = 0;
    for (; open < 50 && outcome == "no error"; ++open) {
      EXPECT_FALSE(has_mapped(session->backend_pid(), "minima-input")) << call;
      outcome = outcome_of(*session,
                           fmt::format("DECLARE c{0} NO SCROLL CURSOR FOR SELECT minima.{1}; FETCH c{0}", open, call));
    }
    EXPECT_EQ(outcome, "53200") << call;
    EXPECT_GT(open, 3) << call;
  }
}

TEST_P(Limits, IdleConnectionsGiveTheirResultBuffersBack) {
  constexpr const char* kManyRows =
      "SELECT count(*), sum(id_a * id_b) FROM minima.slice_pairs('SELECT i, repeat(''x'', 999)::bytea FROM "
      "generate_series(1, 500) AS i', 999, 999)";
  const Rows expected{{"124750", "7822885375"}};  // half of (1 + ... + 500)^2 - (1^2 + ... + 500^2)
  const Cluster cluster("minima.memory_limit = 40MB");
  std::vector<std::unique_ptr<Session>> sessions;
  while (sessions.size() < 30) ASSERT_EQ(sessions.emplace_back(cluster.connect(GetParam()))->run(kManyRows), expected);
  const int backend = sessions.back()->backend_pid();
  EXPECT_TRUE(eventually([&] { return resident_kb_of(backend, "minima-results") <= 64; }));
  EXPECT_EQ(sessions.back()->run(kManyRows), expected);
}

TEST_P(Limits, WhatTheEngineAllocatesCountsAndAReloadRaisesTheLimit) {
  const Cluster cluster("minima.memory_limit = 32MB");
  const auto session = cluster.connect(GetParam());
  session->run("CREATE TABLE maps AS SELECT minima.grid(array_fill(0, ARRAY[500, 500])) AS graph");
  const std::string corner = "SELECT agg_cost FROM maps, minima.path_cost(graph, 0, 249999)";
  EXPECT_TRUE(mentions(error_of(*session, corner), {"53200", "minima.memory_limit"}));
  EXPECT_EQ(outcome_of(*session, "SET minima.memory_limit = '1GB'"), "55P02");

  session->run("ALTER SYSTEM SET minima.memory_limit = '1GB'");
  session->run("SELECT pg_reload_conf()");
  EXPECT_TRUE(eventually([&] { return outcome_of(*session, corner) == "no error"; }));
  EXPECT_EQ(session->value(corner), "998");
}

TEST_P(Limits, IdleCursorsCountAndARefusalCostsTheCacheNothing) {
  const Cluster cluster("minima.memory_limit = 200MB");
  const auto session = cluster.connect(GetParam());
  const auto other = cluster.connect(GetParam());
  session->run("SELECT * FROM minima.path_cost(minima.grid(array_fill(0, ARRAY[200, 200])), 0, 1)");
  const auto cache_bytes = [&] { return std::stol(other->value("SELECT cache_bytes FROM minima.engine()")); };
  const long cached = cache_bytes();

  // Each has 30 MB of input.
  const auto open_cursor = [](Session& holder, int i) {
    return outcome_of(
        holder,
        fmt::format(
            "DECLARE c{0} NO SCROLL CURSOR FOR SELECT * FROM minima.slice_pairs("
            "'SELECT i, repeat(''xxxxxxxxxx'', 5000)::bytea FROM generate_series(1, 600) AS i', 8, 50000); FETCH c{0}",
            i));
  };
  session->run("BEGIN");
  int open = 0;
  while (open < 10 && (session->run("SAVEPOINT s"), open_cursor(*session, open) == "no error")) ++open;
  session->run("ROLLBACK TO s");
  EXPECT_GE(open, 4);
  EXPECT_LE(open, 6);
  EXPECT_GT(cached, 0);
  EXPECT_EQ(cache_bytes(), cached);
  EXPECT_EQ(open_cursor(*other, 0), "53200");

  session->run("COMMIT");
  EXPECT_TRUE(eventually([&] { return open_cursor(*other, 0) == "no error"; }));
}

INSTANTIATE_ON_BOTH_DEVICES(Limits);

class GpuLimits : public OnDevice {
 protected:
  // A digest of the call's rows in their order, and the device that made them.
  static Rows rows_of(const Cluster& cluster, const std::string& device, const std::string& call) {
    const auto session = cluster.connect(device);
    return {
        session->run(fmt::format("SELECT count(*), md5(string_agg(r::text, '')) FROM (SELECT * FROM {}) AS r", call))
            .at(0),
        session->run("SELECT device FROM minima.last_run()").at(0)};
  }
};

TEST_P(GpuLimits, LargerWorkGoesThroughInTiles) {
  const Cluster cluster("minima.gpu_memory_limit = 12MB");
  const auto session = cluster.connect("cpu");
  session->create_table("bytes", Random(1).vectors(8000, 100, 8000));
  session->create_table("floats", Random(2).float_vectors(30'000, 256));
  for (const std::string call :
       {"minima.slice_neighbors('TABLE bytes', 264, 1000, k => 3)",
        "minima.slice_pairs('SELECT * FROM bytes WHERE id < 9', 264, 4, against => 'TABLE bytes') ORDER BY 1, 2",
        "minima.slice_pairs('SELECT * FROM bytes WHERE id % 500 = 0', 264, 4, 10, against => 'TABLE bytes') ORDER BY "
        "1, 2",
        "minima.slice_pairs('SELECT * FROM bytes WHERE id % 500 = 0', 264, 4, 1, against => 'TABLE bytes', "
        "metric => 'hamming') ORDER BY 1, 2",
        "minima.slice_matrix('TABLE bytes', 100, 4000) ORDER BY 1",
        "minima.vector_neighbors('SELECT * FROM floats WHERE id < 3000', 5, against => 'TABLE floats')",
        "minima.segment_min((SELECT string_agg(data, '' ORDER BY id) FROM floats), 513)"}) {
    EXPECT_EQ(rows_of(cluster, "gpu", call), (Rows{rows_of(cluster, "cpu", call).at(0), {"gpu"}})) << call;
  }
}

TEST_P(GpuLimits, WhatCannotFitIsRefusedOrLeftToTheCpu) {
  const std::string call =
      "minima.path_cost(minima.grid(array_fill(0, ARRAY[400, 400])), ARRAY(SELECT generate_series(0, 199)), "
      "ARRAY(SELECT generate_series(159900, 159999)))";
  const Rows with_room = rows_of(Cluster(), "auto", call);
  EXPECT_EQ(with_room.at(1).at(0), "gpu");
  const Cluster cluster("minima.gpu_memory_limit = 4MB");
  EXPECT_TRUE(mentions(error_of(*cluster.connect("gpu"), "SELECT * FROM " + call),
                       {"53200", "minima.gpu_memory_limit (4 MB)"}));
  EXPECT_EQ(rows_of(cluster, "auto", call), (Rows{with_room.at(0), {"cpu"}}));
}

INSTANTIATE_TEST_SUITE_P(On, GpuLimits, ::testing::Values("gpu"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace minima::testing
