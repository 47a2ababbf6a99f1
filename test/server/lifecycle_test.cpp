// How engines start and end. Each test has a cluster of its own.
#include <csignal>
#include <filesystem>
#include <memory>
#include <vector>

#include "core/ipc/build.hpp"
#include "server/with_engine.hpp"
#include "support/cluster.hpp"
#include "support/commands.hpp"

namespace minima::testing {
namespace {

class Lifecycle : public OnDevice {
 protected:
  static std::unique_ptr<Session> connect_to(const Cluster& cluster) { return cluster.connect(GetParam()); }

  // `end` comes while a call is running, and after it the cluster starts again.
  template <class End>
  static void expect_clean_end(const Cluster& cluster, const End& end) {
    const auto busy = connect_to(cluster);
    const int engine = engine_pid(*busy);
    const std::array processes{engine, parent_of(engine), busy->backend_pid(), cluster.postmaster_pid()};
    start_in_engine(*busy, *connect_to(cluster));
    end(engine);
    for (const int pid : processes) EXPECT_TRUE(eventually([&] { return has_ended(pid); }));
    // The other backends of a killed postmaster take a moment to notice.
    EXPECT_TRUE(eventually([&] { return cluster.try_start(); })) << cluster.log();
    EXPECT_EQ(connect_to(cluster)->value(kShortCall), kShortAnswer);
  }
};

TEST_P(Lifecycle, SixtyFourFirstCallsStartOneEngine) {
  const Cluster cluster;
  std::vector<std::unique_ptr<Session>> sessions(64);
  for (auto& each : sessions) each = connect_to(cluster);
  for (const auto& each : sessions)
    each->send(fmt::format("SELECT ({}), pid, restarts FROM minima.engine()", kShortCall));
  const int engine = engine_pid(*connect_to(cluster));
  for (const auto& each : sessions) {
    EXPECT_EQ(each->receive(), (Rows{{kShortAnswer, std::to_string(engine), "0"}}));
    EXPECT_FALSE(has_mapped(each->backend_pid(), "libcuda"));
  }
  EXPECT_EQ(has_mapped(engine, "libcuda"), GetParam() == "gpu");
}

TEST_P(Lifecycle, ShutdownsLeaveNothingEvenOfAStoppedEngine) {
  const Cluster cluster;
  for (const std::string mode : {"fast", "immediate"}) {
    expect_clean_end(cluster, [&](int /*engine*/) { cluster.stop(mode); });
    expect_clean_end(cluster, [&](int engine) {
      kill(engine, SIGSTOP);
      cluster.stop(mode);
    });
  }
}

TEST_P(Lifecycle, AKilledPostmasterLeavesNothing) {
  const Cluster cluster;
  expect_clean_end(cluster, [&](int /*engine*/) { kill(cluster.postmaster_pid(), SIGKILL); });
}

TEST_P(Lifecycle, AStandbyAndItsPrimaryHaveAnEngineEach) {
  const Cluster primary;
  const auto writer = connect_to(primary);
  const int engine = engine_pid(*writer);
  const Cluster standby("", &primary);
  const auto reader = connect_to(standby);
  EXPECT_EQ(reader->value("SELECT pg_is_in_recovery()"), "t");
  EXPECT_EQ(reader->value(kShortCall), kShortAnswer);
  EXPECT_NE(engine_pid(*reader), engine);
  standby.stop("fast");
  EXPECT_EQ(writer->value(kShortCall), kShortAnswer);
  EXPECT_EQ(engine_pid(*writer), engine);
}

TEST_P(Lifecycle, ParallelWorkersStartAndUseTheEngine) {
  const Cluster cluster(
      "parallel_setup_cost = 0\nparallel_tuple_cost = 0\nmin_parallel_table_scan_size = "
      "0\nparallel_leader_participation = off");
  const auto session = connect_to(cluster);
  session->run(
      "CREATE TABLE rows AS SELECT i, minima.pack(ARRAY[i + 1, i]) AS data FROM generate_series(1, 1000) AS i; ANALYZE "
      "rows");
  const std::string sql =
      "SELECT sum((minima.unpack(minima.broadcast_min(data, 2)))[1]) FROM rows WHERE (minima.engine()).pid > 0";
  EXPECT_TRUE(mentions(session->value("EXPLAIN (FORMAT json) " + sql), {"Gather"}));
  EXPECT_EQ(session->value(sql), "500500");
  EXPECT_EQ(session->value("SELECT count(*) FROM minima.vector_pairs('TABLE rows', 2, 'l1')"), "999");
}

TEST_P(Lifecycle, WithoutAWorkerSlotTheErrorNamesTheSetting) {
  const Cluster cluster("max_worker_processes = 0");
  const auto session = connect_to(cluster);
  EXPECT_TRUE(mentions(error_of(*session, kShortCall), {"58000", "max_worker_processes"}));
  EXPECT_TRUE(shows_no_calls(*session));
}

// The other build is this one with another id, installed as `make install` does it: in new files.
TEST_P(Lifecycle, AnEngineOfAnotherBuildIsReplaced) {
  const Cluster cluster;
  const auto early = connect_to(cluster);
  const int old_engine = engine_pid(*early);
  const int old_worker = parent_of(old_engine);
  run_command(fmt::format("LC_ALL=C sed -i 's/{}/other{}/' '{}' '{}'", ipc::build_id(), ipc::build_id().substr(5),
                          cluster.installed("minima-engine"), cluster.installed("pg_minima.so")));

  const auto late = connect_to(cluster);
  EXPECT_EQ(late->value(kShortCall), kShortAnswer);
  const int new_engine = engine_pid(*late);
  EXPECT_TRUE(eventually([&] { return has_ended(old_engine) && has_ended(old_worker); }));
  EXPECT_TRUE(mentions(error_of(*early, kShortCall), {"58000", "another build", "Connect again"}));
  EXPECT_EQ(engine_pid(*late), new_engine);
}

// In that engine a vector search reads an illegal address on the GPU, or without one reports such a fault.
TEST_P(Lifecycle, AFaultOnTheGpuReplacesTheEngine) {
  const Cluster cluster;
  std::filesystem::copy_file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("faulty-engine"),
                             cluster.installed("minima-engine"), std::filesystem::copy_options::overwrite_existing);
  const auto session = connect_to(cluster);
  const auto bystander = connect_to(cluster);
  EXPECT_EQ(bystander->value(kShortCall), kShortAnswer);
  EXPECT_EQ(
      outcome_of(*session,
                 "SELECT * FROM minima.vector_neighbors('SELECT i, ARRAY[i] FROM generate_series(1, 9999) AS i')"),
      "58000");
  EXPECT_EQ(session->value(kShortCall), kShortAnswer);
  EXPECT_EQ(bystander->value(kShortCall), kShortAnswer);
  EXPECT_EQ(session->value("SELECT restarts FROM minima.engine()"), "1");
  EXPECT_TRUE(mentions(cluster.log(), {"illegal memory access"}));
}

TEST_P(Lifecycle, AMissingEngineIsAnErrorThatTheLogExplains) {
  const Cluster cluster;
  std::filesystem::remove(cluster.installed("minima-engine"));
  EXPECT_EQ(outcome_of(*connect_to(cluster), kShortCall), "58000");
  EXPECT_TRUE(mentions(cluster.log(), {"could not start", "minima-engine"}));
}

INSTANTIATE_ON_BOTH_DEVICES(Lifecycle);

}  // namespace
}  // namespace minima::testing
