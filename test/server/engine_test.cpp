// The engine process as a backend meets it.
#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "server/on_device.hpp"

namespace minima::testing {
namespace {

using namespace std::chrono_literals;

// Vector i is 4,096 times the byte i, so neighbouring ids are at distance 1.
constexpr const char* kSteps =
    "'SELECT i, decode(repeat(lpad(to_hex(i), 2, ''0''), 4096), ''hex'') FROM generate_series(0, 255) AS i'";
// One pair of 10^14 slice pairs: half a minute on the fastest device.
constexpr const char* kEndless =
    "SELECT * FROM minima.slice_pairs('SELECT i, repeat(''x'', 10000000)::bytea FROM generate_series(1, 2) AS i', 264, "
    "1)";

std::string count_close_pairs() {
  return fmt::format("SELECT count(*) FROM minima.slice_pairs({}, 264, 264, 1)", kSteps);
}

// User and system time, in clock ticks.
long cpu_ticks(int pid) {
  std::ifstream stat(fmt::format("/proc/{}/stat", pid));
  std::string skipped;
  for (int field = 1; field < 14; ++field) stat >> skipped;
  long user = 0;
  long system = 0;
  stat >> user >> system;
  return user + system;
}

std::ptrdiff_t open_descriptors(int pid) {
  return std::distance(std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", pid)), {});
}

class Engine : public OnDevice {
 protected:
  int engine_pid() { return std::stoi(session().value("SELECT pid FROM minima.engine()")); }

  // Returns once the engine is working on it.
  void start_endless_call(int pid) {
    const long before = cpu_ticks(pid);
    session().send(kEndless);
    ASSERT_TRUE(eventually([&] { return cpu_ticks(pid) > before + 10; }));
  }

  void cancel() { connect()->run(fmt::format("SELECT pg_cancel_backend({})", session().backend_pid())); }

  static bool is_idle(int pid) {
    const long before = cpu_ticks(pid);
    std::this_thread::sleep_for(200ms);
    return cpu_ticks(pid) == before;
  }
};

TEST_P(Engine, ACancelReachesInsideOnePairAndEndsTheWork) {
  const int pid = engine_pid();
  start_endless_call(pid);
  cancel();
  EXPECT_EQ(sqlstate_of([&] { session().receive(); }), "57014");
  EXPECT_TRUE(is_idle(pid) || is_idle(pid) || is_idle(pid));
  EXPECT_EQ(session().value(count_close_pairs()), "255");
}

TEST_P(Engine, ATimeoutEndsAFunctionOfTwoVectors) {
  session().run("SET statement_timeout = '300ms'");
  EXPECT_EQ(sqlstate_of([&] {
              session().run("SELECT minima.slice_distance(v, v, 264, 1) FROM CAST(repeat('x', 1000000) AS bytea) AS v");
            }),
            "57014");
}

TEST_P(Engine, AShortCallGetsThroughBesideALongOne) {
  start_endless_call(engine_pid());
  const auto other = connect();
  other->run("SET statement_timeout = '30s'");
  EXPECT_EQ(other->value(count_close_pairs()), "255");
  cancel();
  EXPECT_EQ(sqlstate_of([&] { session().receive(); }), "57014");
}

TEST_P(Engine, ItsDeathCostsOneCall) {
  const int restarts = std::stoi(session().value("SELECT restarts FROM minima.engine()"));
  const int pid = engine_pid();
  const auto bystander = connect();
  EXPECT_EQ(bystander->value(count_close_pairs()), "255");

  start_endless_call(pid);
  ASSERT_EQ(kill(pid, SIGSEGV), 0);
  EXPECT_EQ(sqlstate_of([&] { session().receive(); }), "58000");
  EXPECT_EQ(session().value(count_close_pairs()), "255");
  EXPECT_EQ(bystander->value(count_close_pairs()), "255");
  EXPECT_EQ(std::stoi(session().value("SELECT restarts FROM minima.engine()")), restarts + 1);
}

TEST_P(Engine, SmallJobsRunWithoutItUnlessTheGpuIsDemanded) {
  const int pid = engine_pid();
  session().run("SET statement_timeout = '1s'");
  ASSERT_EQ(kill(pid, SIGSTOP), 0);
  const std::string small = sqlstate_of(
      [&] { session().run("SELECT * FROM minima.slice_pairs('VALUES (1, ''a''::bytea), (2, ''b'')', 1, 1)"); });
  const std::string large = sqlstate_of([&] { session().run(count_close_pairs()); });
  ASSERT_EQ(kill(pid, SIGCONT), 0);
  EXPECT_EQ(small, GetParam() == "gpu" ? "57014" : "no error");
  EXPECT_EQ(large, "57014");
  session().run("RESET statement_timeout");
  EXPECT_EQ(session().value(count_close_pairs()), "255");
}

TEST_P(Engine, OpenCursorsHoldNoDescriptorsAndGoOnWhereTheyWere) {
  constexpr int kCursors = 100;
  constexpr const char* kRows = "'SELECT i, int4send(i) FROM generate_series(1, 800) AS i'";
  const int pid = engine_pid();
  session().run("BEGIN");
  const std::ptrdiff_t before = open_descriptors(session().backend_pid()) + open_descriptors(pid);
  for (int i = 0; i < kCursors; ++i) {
    session().run(fmt::format(
        "DECLARE c{0} NO SCROLL CURSOR FOR SELECT * FROM minima.slice_pairs({1}, 4, 4); FETCH c{0}", i, kRows));
  }
  EXPECT_LT(open_descriptors(session().backend_pid()) + open_descriptors(pid), before + (kCursors / 2));
  EXPECT_EQ(session().run("FETCH 100000 FROM c3").size(), 100'000);
  EXPECT_EQ(session().run("FETCH ALL FROM c99").size(), (800 * 799 / 2) - 1);
  EXPECT_EQ(session().run("FETCH ALL FROM c3").size(), (800 * 799 / 2) - 100'001);
  session().run("COMMIT");
}

TEST_P(Engine, ManyFirstCallsStartOneEngine) {
  // Stopping the engine's parent, the worker, leaves the cluster as it was before its first call.
  const int old_engine = engine_pid();
  std::ifstream stat(fmt::format("/proc/{}/stat", old_engine));
  std::string skipped;
  int worker = 0;
  stat >> skipped >> skipped >> skipped >> worker;
  ASSERT_GT(worker, 1);
  ASSERT_EQ(kill(worker, SIGTERM), 0);
  ASSERT_TRUE(eventually([&] { return kill(worker, 0) != 0 && kill(old_engine, 0) != 0; }));

  std::vector<std::unique_ptr<Session>> sessions(24);
  for (auto& each : sessions) each = connect();
  for (const auto& each : sessions)
    each->send(fmt::format("SELECT ({}), pid FROM minima.engine()", count_close_pairs()));
  const Rows expected{{"255", std::to_string(engine_pid())}};
  for (const auto& each : sessions) EXPECT_EQ(each->receive(), expected);
}

INSTANTIATE_ON_BOTH_DEVICES(Engine);

class Automatic : public OnDevice {};

TEST_P(Automatic, TakesTheGpuForLargeJobsAlone) {
  const auto device_for = [&](const std::string& sql) {
    session().run(sql);
    return session().value("SELECT device FROM minima.last_run()");
  };
  EXPECT_EQ(device_for(fmt::format("SELECT count(*) FROM minima.slice_neighbors({}, 4096, 4096)", kSteps)), "cpu");
  session().run("SET minima.threads = 1");
  EXPECT_EQ(device_for(fmt::format("SELECT count(*) FROM minima.slice_neighbors({}, 264, 66)", kSteps)),
            server_has_gpu() ? "gpu" : "cpu");
}

TEST_P(Automatic, DemandingAMissingGpuIsAnError) {
  if (server_has_gpu()) GTEST_SKIP() << "needs a machine without a GPU";
  session().run("SET minima.device = gpu");
  EXPECT_EQ(sqlstate_of([&] { session().run(count_close_pairs()); }), "55000");
  session().run("RESET minima.device");
  EXPECT_EQ(session().value(count_close_pairs()), "255");
}

INSTANTIATE_TEST_SUITE_P(Device, Automatic, ::testing::Values("auto"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace minima::testing
