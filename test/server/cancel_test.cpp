// The ways to stop a call end its work and free its memory. The benchmark measures how soon.
#include <chrono>
#include <thread>

#include "server/with_engine.hpp"

namespace minima::testing {
namespace {

class Cancel : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (!IsSkipped() && !HasFatalFailure()) copies_ = count_mappings(engine_pid(session()), "minima-input");
  }

  // The engine's mapped inputs, apart from the copies of indexes that earlier tests left.
  [[nodiscard]] int inputs_of(int engine) const { return count_mappings(engine, "minima-input") - copies_; }

  void expect_work_to_end(Session& watcher) const {
    EXPECT_TRUE(eventually([&] { return shows_no_calls(watcher); }));
    const int pid = engine_pid(watcher);
    EXPECT_TRUE(eventually([&] {
      const long before = cpu_ticks(pid);
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      return cpu_ticks(pid) == before;
    }));
    EXPECT_TRUE(eventually([&] { return inputs_of(pid) <= 0; }));
  }

 private:
  int copies_ = 0;
};

TEST_P(Cancel, ReachesEveryOperationInTheEngine) {
  const auto watcher = connect();
  for (const LongCall& call : kLongCalls) {
    if (!call.uses_engine) continue;
    SCOPED_TRACE(call.name);
    start_in_engine(session(), *watcher, call.sql);
    session().cancel();
    EXPECT_EQ(outcome_of(session()), "57014");
    expect_work_to_end(*watcher);
  }
  EXPECT_EQ(session().value(kShortCall), kShortAnswer);
}

TEST_P(Cancel, ATimeoutReachesTheEarlyPhasesAndCallsInPlace) {
  for (const LongCall& call : kLongCalls) {
    for (const int ms : {30, 400}) {
      EXPECT_EQ(outcome_of(session(), fmt::format("SET statement_timeout = {}; {}", ms, call.sql)), "57014")
          << call.name;
    }
  }
  expect_work_to_end(session());
}

TEST_P(Cancel, ATerminatedBackendLeavesNoWork) {
  const auto watcher = connect();
  start_in_engine(session(), *watcher);
  watcher->run(fmt::format("SELECT pg_terminate_backend({})", session().backend_pid()));
  EXPECT_EQ(outcome_of(session()), "57P01");
  expect_work_to_end(*watcher);
}

TEST_P(Cancel, AClosedCursorLeavesNoWork) {
  const auto watcher = connect();
  session().run(
      "BEGIN; DECLARE c NO SCROLL CURSOR FOR SELECT * FROM minima.slice_pairs("
      "'SELECT i, sha512(int4send(i)) FROM generate_series(1, 50000) AS i', 8, 8); FETCH c");
  EXPECT_FALSE(shows_no_calls(*watcher));
  EXPECT_GT(inputs_of(engine_pid(*watcher)), 0);
  session().run("CLOSE c");
  expect_work_to_end(*watcher);
}

// Each call has an input of 500 kB and a result buffer of 2 MB, so a leak of either would be far past the tolerance.
TEST_P(Cancel, AThousandStoppedCallsLeaveDescriptorsAndMemoryFlat) {
  constexpr long kToleranceKb = 20'000;
  constexpr const char* kRows = "SELECT i, repeat(''xxxxxxxxxx'', 25000)::bytea FROM generate_series(1, 2) AS i";
  const auto stop_calls = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      ASSERT_EQ(outcome_of(session(),
                           fmt::format("SET statement_timeout = {}; SELECT * FROM minima.slice_pairs('{}', 264, 1)",
                                       1 + (round % 10), kRows)),
                "57014");
      ASSERT_EQ(
          outcome_of(session(), fmt::format("SELECT * FROM minima.slice_pairs('{0} UNION ALL {0}', 264, 1)", kRows)),
          "22000");
      ASSERT_EQ(
          outcome_of(session(), fmt::format("SELECT 1 / (id_a - 1) FROM minima.slice_pairs('{}', 264, 500)", kRows)),
          "22012");
      ASSERT_EQ(outcome_of(session(),
                           "SELECT minima.broadcast_min(repeat('xxxxxxxx', 60000)::bytea || '\\xffffff7f00000080', 2, "
                           "'int32', true)"),
                "22000");
    }
    expect_work_to_end(session());
  };

  session().run("SET minima.threads = 1");
  stop_calls(10);
  const int engine = engine_pid(session());
  const int backend = session().backend_pid();
  const auto descriptors = std::pair(open_descriptors(engine), open_descriptors(backend));
  const auto memory = std::pair(resident_kb(engine), resident_kb(backend));
  stop_calls(250);
  EXPECT_LE(open_descriptors(engine), descriptors.first);
  EXPECT_EQ(open_descriptors(backend), descriptors.second);
  EXPECT_LT(resident_kb(engine), memory.first + kToleranceKb);
  EXPECT_LT(resident_kb(backend), memory.second + kToleranceKb);
}

INSTANTIATE_ON_BOTH_DEVICES(Cancel);

}  // namespace
}  // namespace minima::testing
