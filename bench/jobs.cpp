// A batch job beside CREATE TABLE AS, two nodes beside one, and two halves of a card beside the whole. Through SQL,
// timed at the client.
#include <fmt/core.h>

#include <functional>
#include <memory>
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

testing::Rows summary_of(testing::Session& session, const std::string& rows) {
  return session.run(fmt::format("SELECT count(*), sum(hash_record_extended(r, 0)) FROM {} AS r", rows));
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
      load_once(*storing.workload);
      measure();
      require(summary_of(*session, "stored") ==
                  summary_of(*session, fmt::format("minima.slice_pairs({})", storing.arguments)),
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
testing::Session& caller_of_nodes() {
  static const testing::Nodes nodes("minima.device = cpu\nminima.threads = 1");
  static testing::Session caller = [] {
    testing::Session session(nodes.primary.connection_string());
    session.create_table("uniform", uniform().vectors());
    session.create_table("floats", testing::Random(1).float_vectors(40'000, 384));
    nodes.catch_up();
    return session;
  }();
  return caller;
}

void add_node_cases() {
  const auto add = [](const std::string& name, const std::string& call) {
    add_case(
        {.name = name,
         .repetitions = 3,
         .check =
             [=] {
               require(caller_of_nodes().matches(call + " ORDER BY id_a, rank") == uniform().neighbors(), "neighbors");
             },
         .measure = [=] { return time_statement(caller_of_nodes(), "SELECT count(*), sum(distance) FROM " + call); }});
  };
  const std::string arguments = fmt::format("'TABLE uniform', 264, 264, {}", kNeighbors);
  add("nodes/proxy/one", fmt::format("minima.slice_neighbors({})", arguments));
  add("nodes/proxy/two", fmt::format("minima.proxy_slice_neighbors('two', {})", arguments));
}

void add_node_jobs(const std::string& search, const std::string& arguments) {
  for (const char* const server : {"one", "two"}) {
    const auto measure = [=] {
      caller_of_nodes().run("DROP TABLE IF EXISTS stored");
      return time_statement(caller_of_nodes(), fmt::format("CALL minima.store_{}('stored', {}, server => '{}')", search,
                                                           arguments, server));
    };
    const auto check = [=] {
      measure();
      require(summary_of(caller_of_nodes(), "stored") ==
                  summary_of(caller_of_nodes(), fmt::format("minima.{}({})", search, arguments)),
              "the stored rows");
    };
    add_case(
        {.name = fmt::format("nodes/{}/{}", search, server), .repetitions = 3, .check = check, .measure = measure});
  }
}

// The rows of the halves are checked against those of the whole card.
void add_card_cases(const std::string& name, const std::function<void(testing::Session&)>& load,
                    const std::string& call) {
  const auto session = std::make_shared<testing::Session>();
  const auto use = [session](const char* cards) {
    session->run("SELECT minima.engine()");  // loads the module, which has the setting
    session->run(fmt::format("ALTER SYSTEM SET minima.gpus = '{}'", cards));
    session->run("SELECT pg_reload_conf(), pg_sleep(0.3)");
    session->run("SET minima.device = gpu; SELECT minima.devices()");
  };
  const auto of_whole = std::make_shared<testing::Rows>();
  for (const auto& [way, cards] : {std::pair("halves", "0,0"), {"whole", "all"}}) {
    const auto check = [=, cards = cards] {
      if (of_whole->empty()) {
        load(*session);
        *of_whole = summary_of(*session, call);
      }
      use(cards);
      require(summary_of(*session, call) == *of_whole, "the rows");
    };
    add_case({.name = fmt::format("cards/{}/{}", name, way), .repetitions = 3, .check = check, .measure = [=] {
                return time_statement(*session, "SELECT count(*) FROM " + call);
              }});
  }
}

}  // namespace

void add_job_cases() {
  const bool on_gpu = testing::has_gpu();
  add_storing_cases({"uniform", &uniform(), fmt::format("'TABLE uniform', 264, 264, {}", kThreshold), on_gpu ? 9 : 3});
  add_storing_cases({"every_pair", &uniform(), "'SELECT * FROM uniform WHERE id < 2000', 264, 264", 3});
  if (on_gpu) add_storing_cases({"large", &large(), fmt::format("'TABLE large', 264, 264, {}", kThreshold), 2});
  add_node_cases();
  add_node_jobs("slice_pairs", fmt::format("'TABLE uniform', 264, 264, {}", kThreshold));
  add_node_jobs("slice_neighbors", fmt::format("'TABLE uniform', 264, 264, {}", kNeighbors));
  add_node_jobs("vector_neighbors", fmt::format("'TABLE floats', {}", kNeighbors));
  if (!on_gpu) return;
  const auto load_large = [](testing::Session& /*session*/) { load_once(large()); };
  add_card_cases("slice_pairs", load_large, fmt::format("minima.slice_pairs('TABLE large', 264, 264, {})", kThreshold));
  add_card_cases("slice_neighbors", load_large,
                 fmt::format("minima.slice_neighbors('TABLE large', 264, 264, {})", kNeighbors));
  add_card_cases(
      "vector_neighbors",
      [](testing::Session& session) { session.create_table("floats", testing::Random(1).float_vectors(500'000, 384)); },
      fmt::format("minima.vector_neighbors('TABLE floats', {})", kNeighbors));
}

}  // namespace minima::bench
