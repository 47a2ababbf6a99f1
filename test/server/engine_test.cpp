// The engine process as a backend meets it.
#include <csignal>
#include <memory>
#include <vector>

#include "server/with_engine.hpp"

namespace minima::testing {
namespace {

constexpr const char* kManyPairs =
    "minima.slice_pairs('SELECT i, int4send(i) FROM generate_series(1, 800) AS i', 4, 4)";

class Engine : public OnDevice {};

TEST_P(Engine, ItsDeathCostsOneCall) {
  const auto bystander = connect();
  for (const int signal : {SIGKILL, SIGSEGV}) {
    const int restarts = std::stoi(session().value("SELECT restarts FROM minima.engine()"));
    const int pid = engine_pid(session());
    start_in_engine(session(), *bystander);
    ASSERT_EQ(kill(pid, signal), 0);
    EXPECT_EQ(outcome_of(session()), "58000");
    EXPECT_EQ(session().value(kShortCall), kShortAnswer);
    EXPECT_EQ(bystander->value(kShortCall), kShortAnswer);
    EXPECT_EQ(std::stoi(session().value("SELECT restarts FROM minima.engine()")), restarts + 1);
  }
}

TEST_P(Engine, ACursorThatOutlivesItFailsRatherThanEndsEarly) {
  const int pid = engine_pid(session());
  session().run(fmt::format("BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT * FROM {}; FETCH c", kManyPairs));
  ASSERT_EQ(kill(pid, SIGKILL), 0);
  ASSERT_TRUE(eventually([&] { return has_ended(pid); }));
  EXPECT_EQ(session().value(kShortCall), kShortAnswer);
  EXPECT_EQ(outcome_of(session(), "FETCH ALL FROM c"), "58000");
}

TEST_P(Engine, StoppedItBlocksNoCancelAndNoSmallJob) {
  const int pid = engine_pid(session());
  const auto newcomer = connect();
  session().run("SET statement_timeout = '500ms'");
  newcomer->run("SET statement_timeout = '500ms'");
  ASSERT_EQ(kill(pid, SIGSTOP), 0);
  EXPECT_EQ(outcome_of(session(), "SELECT * FROM minima.slice_pairs('VALUES (1, ''a''::bytea), (2, ''b'')', 1, 1)"),
            GetParam() == "gpu" ? "57014" : "no error");
  EXPECT_EQ(outcome_of(session(), kShortCall), "57014");
  EXPECT_EQ(outcome_of(*newcomer, kShortCall), "57014");
  ASSERT_EQ(kill(pid, SIGCONT), 0);
  session().run("RESET statement_timeout");
  EXPECT_EQ(session().value(kShortCall), kShortAnswer);
}

TEST_P(Engine, AShortCallGetsThroughBesideALongOneAndAnIdleCursor) {
  const auto idle = connect();
  idle->run(fmt::format("BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT * FROM {}; FETCH c", kManyPairs));
  const auto other = connect();
  start_in_engine(session(), *other);
  other->run("SET statement_timeout = '20s'");
  EXPECT_EQ(other->value(kShortCall), kShortAnswer);
  session().cancel();
  EXPECT_EQ(outcome_of(session()), "57014");
}

TEST_P(Engine, OpenCursorsHoldNoDescriptorsAndGoOnWhereTheyWere) {
  constexpr int kCursors = 100;
  const int pid = engine_pid(session());
  session().run("BEGIN");
  const std::ptrdiff_t before = open_descriptors(session().backend_pid()) + open_descriptors(pid);
  for (int i = 0; i < kCursors; ++i) {
    session().run(fmt::format("DECLARE c{0} NO SCROLL CURSOR FOR SELECT * FROM {1}; FETCH c{0}", i, kManyPairs));
  }
  EXPECT_LT(open_descriptors(session().backend_pid()) + open_descriptors(pid), before + (kCursors / 2));
  EXPECT_EQ(session().run("FETCH 100000 FROM c3").size(), 100'000);
  EXPECT_EQ(session().run("FETCH ALL FROM c99").size(), (800 * 799 / 2) - 1);
  EXPECT_EQ(session().run("FETCH ALL FROM c3").size(), (800 * 799 / 2) - 100'001);
  session().run("COMMIT");
}

TEST_P(Engine, ShowsProgressAndAWaitEvent) {
  const auto watcher = connect();
  const std::string own = fmt::format(" WHERE pid = {}", session().backend_pid());
  start_in_engine(session(), *watcher);
  EXPECT_EQ(
      watcher->run("SELECT operation, device, state, total, started <= clock_timestamp() FROM minima.activity" + own),
      (Rows{{"slice_pairs", GetParam(), "running", "1", "t"}}));
  const auto done = [&] { return std::stod(watcher->value("SELECT done FROM minima.activity" + own)); };
  const double before = done();
  EXPECT_TRUE(eventually([&] { return done() > before; }));
  EXPECT_LT(done(), 1);
  EXPECT_TRUE(
      eventually([&] { return watcher->value("SELECT wait_event_type FROM pg_stat_activity" + own) == "Extension"; }));
  session().cancel();
  EXPECT_EQ(outcome_of(session()), "57014");

  session().run(fmt::format("BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT * FROM {}; FETCH c", kManyPairs));
  EXPECT_EQ(watcher->run("SELECT state, done, total FROM minima.activity" + own), (Rows{{"idle", "319600", "319600"}}));
}

INSTANTIATE_ON_BOTH_DEVICES(Engine);

class Concurrent : public OnDevice {};

// The graph is a line of 5,000 edges of cost 1, and the cache holds it for all.
TEST_P(Concurrent, CallsOfEveryOperationKeepApart) {
  const std::string sql = fmt::format(
      "SELECT ({}), "
      "(SELECT sum(agg_cost) FROM minima.path_cost((SELECT minima.graph_agg(i, i, i + 1, 1) FROM generate_series(0, "
      "4999) AS i), "
      "ARRAY(SELECT generate_series(0, 99::bigint)), 5000)), "
      "(SELECT sum(distance) FROM minima.vector_neighbors('SELECT i, ARRAY[i] FROM generate_series(1, 3000) AS i', 1, "
      "'l2')), "
      "(SELECT count(DISTINCT pid) <= 6 FROM minima.activity)",
      kShortCall);
  std::vector<std::unique_ptr<Session>> sessions(6);
  for (auto& each : sessions) each = connect();
  for (int round = 0; round < 2; ++round) {
    for (const auto& each : sessions) each->send(sql);
    session().run("SELECT pg_reload_conf()");
    for (const auto& each : sessions) EXPECT_EQ(each->receive(), (Rows{{kShortAnswer, "495050", "3000", "t"}}));
  }
}

INSTANTIATE_ON_BOTH_DEVICES(Concurrent);

class Automatic : public OnDevice {};

TEST_P(Automatic, TakesTheGpuForLargeJobsAlone) {
  const auto device_for = [&](int size, int shift) {
    session().run(
        fmt::format("SELECT count(*) FROM minima.slice_neighbors('SELECT i, repeat(''x'', 4096)::bytea FROM "
                    "generate_series(0, 255) AS i', {}, {})",
                    size, shift));
    return session().value("SELECT device FROM minima.last_run()");
  };
  EXPECT_EQ(device_for(4096, 4096), "cpu");
  session().run("SET minima.threads = 1");
  EXPECT_EQ(device_for(264, 66), server_has_gpu() ? "gpu" : "cpu");
}

TEST_P(Automatic, DemandingAMissingGpuIsAnError) {
  if (server_has_gpu()) GTEST_SKIP() << "needs a machine without a GPU";
  session().run("SET minima.device = gpu");
  EXPECT_EQ(outcome_of(session(), kShortCall), "55000");
  session().run("RESET minima.device");
  EXPECT_EQ(session().value(kShortCall), kShortAnswer);
}

INSTANTIATE_TEST_SUITE_P(Device, Automatic, ::testing::Values("auto"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace minima::testing
