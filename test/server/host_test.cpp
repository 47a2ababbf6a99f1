// The engine under the limits and the layouts of real hosts. Each test has a cluster of its own.
#include <fmt/core.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernels/gpu.hpp"
#include "server/with_engine.hpp"
#include "support/cluster.hpp"

namespace minima::testing {
namespace {

class Host : public OnDevice {
 protected:
  static void restart(const Cluster& cluster, const std::string& through = "") {
    cluster.stop("fast");
    ASSERT_TRUE(cluster.try_start(through)) << cluster.log();
  }
};

TEST_P(Host, TheEngineRaisesItsLimitOfDescriptorsAndNamesTheHardOne) {
  static constexpr const char* kCall = "SELECT count(*) FROM minima.walk_range(300)";
  const Cluster cluster;
  const auto first_failure = [&] {
    std::vector<std::unique_ptr<Session>> sessions;
    std::string error = "no error";
    while (sessions.size() < 90 && error == "no error")
      error = error_of(*sessions.emplace_back(cluster.connect("cpu")), kCall);
    sessions.resize(1);
    EXPECT_TRUE(eventually([&] { return outcome_of(*cluster.connect("cpu"), kCall) == "no error"; }));
    EXPECT_EQ(sessions.front()->value("SELECT restarts FROM minima.engine()"), "0");
    return error;
  };
  restart(cluster, "prlimit --nofile=80:");
  EXPECT_EQ(first_failure(), "no error");
  restart(cluster, "prlimit --nofile=80:80");
  EXPECT_TRUE(mentions(first_failure(), {"58000", "limit of open files"}));
}

TEST_P(Host, ParallelScansLeaveTheEngineItsWorkerSlot) {
  const Cluster cluster(
      "max_worker_processes = 2\nmax_logical_replication_workers = 0\nparallel_setup_cost = 0\nparallel_tuple_cost = "
      "0");
  cluster.connect("cpu")->run(
      "CREATE TABLE wide WITH (parallel_workers = 2) AS "
      "SELECT i, repeat(md5(i::text), 8)::bytea AS data FROM generate_series(1, 100000) AS i; ANALYZE wide");
  // The scan is in the query argument, and then in the query around the call.
  for (const char* const sql : {"SELECT id_b FROM minima.slice_neighbors($$VALUES (0, repeat(md5('7'), 8)::bytea)$$, "
                                "256, 256, against => 'SELECT * FROM wide WHERE i % 9 > 0')",
                                "SELECT 7 FROM wide WHERE i % 9 > 0 AND (minima.engine()).pid > 0 LIMIT 1"}) {
    restart(cluster);
    EXPECT_EQ(cluster.connect(GetParam())->value(sql), "7");
  }
}

// As with PostgreSQL 18's dynamic_library_path.
TEST_P(Host, TheEngineIsFoundBesideTheModule) {
  const Cluster cluster;
  for (const std::string name : {"pg_minima.so", "minima-engine"}) {
    std::filesystem::rename(cluster.installed(name), cluster.folder() + "/" + name);
  }
  const auto session = cluster.connect(GetParam());
  session->run(
      fmt::format("UPDATE pg_proc SET probin = '{}/pg_minima' WHERE probin = '$libdir/pg_minima'", cluster.folder()));
  EXPECT_EQ(session->value(kShortCall), kShortAnswer);
}

TEST_P(Host, TheSameEngineFindsADriverThatWasMended) {
  if (!gpu::kBuiltWithCuda) GTEST_SKIP() << "built without CUDA";
  const std::string cards = "SELECT usable, detail FROM minima.devices() WHERE device = 'gpu'";
  const Cluster cluster;
  const std::string driver = cluster.folder() + "/libcuda.so.1";
  std::filesystem::copy_file(std::filesystem::read_symlink("/proc/self/exe").replace_filename("libold-driver.so"),
                             driver);
  restart(cluster, "LD_LIBRARY_PATH=" + cluster.folder() + R"(:"$LD_LIBRARY_PATH")");

  const auto user = cluster.connect("gpu");
  const int engine = engine_pid(*user);
  EXPECT_TRUE(mentions(error_of(*user, kShortCall), {"55000", "driver supports CUDA 9.0"}));
  std::filesystem::remove(driver);
  EXPECT_EQ(outcome_of(*user, kShortCall), server_has_gpu() ? "no error" : "55000");
  EXPECT_EQ(user->run(cards), session().run(cards));
  EXPECT_EQ(engine_pid(*user), engine);
}

TEST_P(Host, OurOwnKernelServesWhereCublasFails) {
  if (GetParam() != "gpu") GTEST_SKIP() << "only the GPU uses cuBLAS";
  const Cluster cluster;
  const auto stand_in = std::filesystem::read_symlink("/proc/self/exe").replace_filename("libold-cublas.so");
  for (const int major : {12, 13, 14})
    std::filesystem::copy_file(stand_in, fmt::format("{}/libcublas.so.{}", cluster.folder(), major));
  restart(cluster, "LD_LIBRARY_PATH=" + cluster.folder() + R"(:"$LD_LIBRARY_PATH")");
  const auto user = cluster.connect("gpu");
  user->run("CREATE TABLE line AS SELECT i, array_fill(i::real, ARRAY[128]) FROM generate_series(1, 30000) AS i");
  for (int call = 0; call < 3; ++call)
    EXPECT_EQ(user->value("SELECT count(*) FROM minima.vector_pairs('TABLE line', 12, 'l2')"), "29999");
  EXPECT_TRUE(mentions(cluster.log(), {"cublasCreate 2", "cublasGemmEx 2"}));
  EXPECT_EQ(user->value("SELECT restarts FROM minima.engine()"), "0");
}

INSTANTIATE_ON_BOTH_DEVICES(Host);

}  // namespace
}  // namespace minima::testing
