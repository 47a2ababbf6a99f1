// A contracted graph of New York through SQL, as a routing back end would use it. All is timed at the client.
#include <fmt/core.h>

#include <atomic>
#include <future>
#include <memory>
#include <string>
#include <vector>

#include "harness.hpp"
#include "paths/new_york.hpp"
#include "suite.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using testing::Rows;
using testing::Session;

constexpr const char* kPreparedRoute =
    "SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE contracted), $1::bigint, $2::bigint)";

double time_route(Session& session, const std::string& statement, std::size_t number) {
  const auto& pair = routes().at(number % kRoutes);
  require(session.last_value(fmt::format("EXECUTE {}({}, {})", statement, pair[0], pair[1])) == pair[2],
          "a route's cost");
  return session.last_ms();
}

void add_prepared(const std::string& name, const std::string& query) {
  add_numbered("contracted/" + name, kRoutes, [=](std::size_t number) {
    contracted_new_york();
    Session& session = new_york_with(fmt::format("PREPARE {} AS {}", name, query));
    // A back end has served other routes before.
    for (std::int64_t i = 1; number == 0 && i <= 2000; ++i) {
      session.last_value(
          fmt::format("EXECUTE {}({}, {})", name, i * 7919 % kNewYorkVertices, i * 104'729 % kNewYorkVertices));
    }
    return Sample{.ms = time_route(session, name, number)};
  });
}

// Every call closes or slows ten other edges, or with `are_new` off the same ten. The plain graph has the right answer.
void add_changes(const std::string& name, const char* table, bool are_new) {
  add_numbered(name, 100, [=, calls = std::make_shared<std::size_t>()](std::size_t number) {
    const std::size_t first = are_new ? 10 * ++*calls : 0;
    const auto& pair = routes().at(number);
    const auto route_on = [&](const char* graph) {
      return fmt::format(
          "SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE {}), {}, {}, changes => 'SELECT i * "
          "104729 % 366923 + 1 AS id, "
          "i % 2 * 9000 - 1 AS cost, i % 2 * 9000 - 1 AS reverse_cost FROM generate_series({}::bigint, {}) AS i')",
          graph, pair[0], pair[1], first, first + 9);
    };
    Session& session = contracted_new_york();
    const std::string cost = session.last_value(route_on(table));
    const Sample sample{.ms = session.last_ms()};
    require(cost == session.last_value(route_on(std::string(table) == "stored" ? "contracted" : "stored")),
            "a route with changes");
    return sample;
  });
}

Sample change_every_edge(std::size_t /*number*/) {
  static int calls = 0;
  const auto route_on = [factor = ++calls](const char* graph) {
    return fmt::format(
        "SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE {0}), {1}, {2}, changes => "
        "'SELECT id, cost * (id % 3 + {3}) AS cost, reverse_cost * (id % 5 + {3}) AS reverse_cost FROM roads')",
        graph, routes()[0][0], routes()[0][1], factor + 1);
  };
  Rows rows;
  Session& session = contracted_new_york();
  Sample sample = time_call(session, [&] { rows = session.run(route_on("contracted")); });
  require(rows.at(rows.size() - 1) == session.run(route_on("stored")).back(), "a route with all costs changed");
  return sample;
}

// 1,000 starts to one end, or the reverse. Sums of sevenths are rounded, so they need a guided search from each start.
void add_lopsided(const char* costs, const char* table, bool is_many_to_one) {
  add_numbered(
      fmt::format("lopsided/{}/{}", costs, is_many_to_one ? "to_one" : "from_one"), 21, [=](std::size_t number) {
        Session& session = new_york_with(
            "CREATE TABLE sevenths AS SELECT minima.graph_agg(id, source, target, cost / 7, reverse_cost / 7) FROM "
            "roads");
        session.run("SET minima.device = cpu");
        const auto total_of = [&](bool to_one) {
          const std::string ends = to_one ? some_sources(1000) + ", " + routes()[number][1]
                                          : routes()[number][1] + ", " + some_sources(1000);
          return session.value(
              fmt::format("SELECT sum(agg_cost)::numeric(12, 0) FROM minima.path_cost((TABLE {}), {})", table, ends));
        };
        std::string total;
        const Sample sample = time_of([&] { total = total_of(is_many_to_one); });
        require(total == total_of(!is_many_to_one), "the costs of two-way roads in both directions");
        return sample;
      });
}

// In the select list, where the rows stream.
Sample compute_large_matrix(const char* device) {
  Session& session = contracted_new_york();
  session.run(fmt::format("SET minima.device = {}", device));
  const std::string sql =
      fmt::format("SELECT sum((c).agg_cost) FROM (SELECT minima.path_cost((TABLE contracted), {}, {}) AS c) AS s",
                  some_sources(10'000), some_targets(10'000));
  static std::string first_sum;
  std::string sum;
  Sample sample = time_call(session, [&] { sum = session.value(sql); });
  if (first_sum.empty()) first_sum = sum;
  require(sum == first_sum, "a large matrix");
  return sample;
}

// Each client asks for one route after another, for a second.
Sample serve_clients(std::size_t count) {
  contracted_new_york();
  std::atomic<std::size_t> served = 0;
  std::vector<std::unique_ptr<Session>> sessions;
  while (sessions.size() < count) {
    sessions.push_back(std::make_unique<Session>());
    sessions.back()->run(std::string("PREPARE route AS ") + kPreparedRoute);
    time_route(*sessions.back(), "route", 0);
  }
  const Stopwatch watch;
  std::vector<std::future<void>> clients;
  clients.reserve(count);
  for (const auto& session : sessions) {
    clients.push_back(std::async(std::launch::async, [&] {
      while (watch.elapsed_ms() < 1000) time_route(*session, "route", served++);
    }));
  }
  for (auto& client : clients) client.get();
  return {.ms = watch.elapsed_ms(),
          .counters = {{"per_second", static_cast<double>(served) * 1000 / watch.elapsed_ms()}}};
}

// Ten copies in a row, each joined to the next by 20 roads.
Session& ten_copies() {
  return new_york_with(R"(
      CREATE TABLE ten AS SELECT minima.graph_agg(id, source, target, cost, reverse_cost) AS graph FROM (
          SELECT id + copy * 1e6::int, source + copy * 1e6::int, target + copy * 1e6::int, cost, reverse_cost
          FROM roads, generate_series(0, 9) AS copy
          UNION ALL SELECT -20 * copy - i, 264346 - 500 * i + copy * 1e6::int, 500 * i + (copy + 1) * 1e6::int, 5000, 5000
          FROM generate_series(1, 20) AS i, generate_series(0, 8) AS copy
      ) AS edges (id, source, target, cost, reverse_cost))");
}

void add_growth() {
  add_measured_once("paths/ten/contract", [] {
    Session& session = ten_copies();
    return time_of([&] { session.run("CREATE TABLE ten_contracted AS SELECT minima.contract(graph) FROM ten"); });
  });
  add_numbered("ten/route", 40, [](std::size_t number) {
    const auto route_on = [&](const char* table) {
      return fmt::format("SELECT node, edge, cost, agg_cost FROM minima.shortest_path((TABLE {}), {} + {}, {} + {})",
                         table, routes()[number][0], number % 10 * 1'000'000, routes()[number][1],
                         number * 7 % 11 % 10 * 1'000'000);
    };
    Session& session = ten_copies();
    const Rows rows = session.run(route_on("ten_contracted"));
    const Sample sample{.ms = session.last_ms(), .counters = {{"steps", static_cast<double>(rows.size())}}};
    if (number < 3) require(rows.at(rows.size() - 1) == session.run(route_on("ten")).back(), "a long route");
    return sample;
  });
}

}  // namespace

void add_contracted_cases() {
  if (!testing::has_data_sets()) return;
  add_measured_once("paths/contracted/contract", [] {
    Session& session = new_york();
    return time_of([&] { session.run("SELECT minima.graph_info(minima.contract(graph)) FROM stored"); });
  });
  add_numbered("contracted/after_restart", 3, [](std::size_t number) {
    restart_engine(contracted_new_york());
    return Sample{.ms = time_route(new_york_with(std::string("PREPARE first AS ") + kPreparedRoute), "first", number)};
  });
  add_prepared("route", kPreparedRoute);
  add_prepared("cost", "SELECT agg_cost FROM minima.path_cost((TABLE contracted), $1::bigint, $2::bigint)");
  for (const char* const work : {"route", "matrix"}) {
    add_peer_script(fmt::format("paths/contracted/routingkit/{}", work), "routingkit_cch", [work] {
      contracted_new_york();
      return fmt::format("paths_routingkit.py {}", work);
    });
  }
  add_matrix_case("contracted", 1000, "minima.path_cost", "(TABLE contracted)", "SET minima.device = cpu");
  add_changes("contracted/ten_changes", "contracted", true);
  add_changes("contracted/same_changes", "contracted", false);
  add_changes("plain/ten_changes", "stored", true);
  add_numbered("contracted/all_changes", 5, change_every_edge);
  for (const bool is_many_to_one : {false, true}) {
    add_lopsided("whole", "stored", is_many_to_one);
    add_lopsided("sevenths", "sevenths", is_many_to_one);
  }
  for (const char* const table : {"stored", "contracted"}) {
    add_numbered(fmt::format("tree/{}", table), 5, [table](std::size_t number) {
      Session& session = contracted_new_york();
      const std::string sql =
          fmt::format("SELECT count(*) FROM minima.reachable((TABLE {}), {})", table, routes()[number][0]);
      session.run("SET minima.device = cpu");
      return time_call(session, [&] { require(session.value(sql) == std::to_string(kNewYorkVertices), "a tree"); });
    });
  }
  for (const std::size_t count : {1U, 16U}) {
    add_numbered(fmt::format("contracted/clients:{}", count), 3,
                 [count](std::size_t /*number*/) { return serve_clients(count); });
  }
  if (testing::has_gpu()) {
    for (const char* const device : {"cpu", "gpu"}) {
      add_measured_once(fmt::format("paths/matrix:10000/{}", device),
                        [device] { return compute_large_matrix(device); });
    }
  }
  add_growth();
}

}  // namespace minima::bench
