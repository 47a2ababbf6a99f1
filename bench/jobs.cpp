// A batch job beside CREATE TABLE AS, and two nodes beside one. Through SQL, timed at the client.
#include <fmt/core.h>

#include <memory>
#include <optional>
#include <string>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "slices/workloads.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"
#include "support/nodes.hpp"

namespace minima::bench {
namespace {

Sample time_statement(testing::Session& session, const std::string& sql) {
  const Stopwatch watch;
  session.run(sql);
  return {.ms = watch.elapsed_ms()};
}

struct Storing {
  std::string name;
  Workload* workload;
  std::string arguments;
  int repetitions;
};

void add_storing_cases(const Storing& storing) {
  const auto session = std::make_shared<testing::Session>();
  const auto add = [&](const std::string& way, const std::string& sql) {
    const auto measure = [=] {
      session->run("DROP TABLE IF EXISTS stored; CHECKPOINT");
      return time_statement(*session, sql);
    };
    const auto check = [=] {
      const std::string summary = "SELECT count(*), sum(hash_record_extended(r, 0)) FROM ";
      load_once(*storing.workload);
      measure();
      require(session->run(summary + "stored AS r") ==
                  session->run(fmt::format("{}minima.slice_pairs({}) AS r", summary, storing.arguments)),
              "the stored pairs");
    };
    add_case({.name = fmt::format("jobs/{}/{}", storing.name, way),
              .repetitions = storing.repetitions,
              .check = check,
              .measure = measure});
  };
  add("create_table_as", fmt::format("CREATE TABLE stored AS SELECT * FROM minima.slice_pairs({})", storing.arguments));
  add("job", fmt::format("CALL minima.store_slice_pairs('stored', {})", storing.arguments));
  add("job_of_16_parts", fmt::format("CALL minima.store_slice_pairs('stored', {}, parts => 16)", storing.arguments));
}

// The nodes last from the first case's check to the end of the run.
void add_node_cases() {
  static std::optional<testing::Nodes> nodes;
  static std::optional<testing::Session> caller;
  const auto add = [](const std::string& name, const std::string& call) {
    const auto check = [=] {
      if (!nodes) {
        nodes.emplace("minima.device = cpu\nminima.threads = 1");
        caller.emplace(nodes->primary.connection_string()).create_table("uniform", uniform().vectors());
        nodes->catch_up();
      }
      require(caller->matches(call + " ORDER BY id_a, rank") == uniform().neighbors(), "neighbors");
    };
    add_case({.name = name, .repetitions = 3, .check = check, .measure = [=] {
                return caller ? time_statement(*caller, "SELECT count(*), sum(distance) FROM " + call) : Sample();
              }});
  };
  const std::string arguments = fmt::format("'TABLE uniform', 264, 264, {}", kNeighbors);
  add("nodes/one", fmt::format("minima.slice_neighbors({})", arguments));
  add("nodes/two", fmt::format("minima.proxy_slice_neighbors('two', {})", arguments));
}

}  // namespace

void add_job_cases() {
  const bool on_gpu = testing::has_gpu();
  add_storing_cases({"uniform", &uniform(), fmt::format("'TABLE uniform', 264, 264, {}", kThreshold), on_gpu ? 9 : 3});
  add_storing_cases({"every_pair", &uniform(), "'SELECT * FROM uniform WHERE id < 2000', 264, 264", 3});
  if (on_gpu) add_storing_cases({"large", &large(), fmt::format("'TABLE large', 264, 264, {}", kThreshold), 2});
  add_node_cases();
}

}  // namespace minima::bench
