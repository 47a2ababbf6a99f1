// The reference workloads: on the GPU at the sizes of their targets, on one thread at smaller ones but for the
// triangles.
#include "support/workloads.hpp"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <numeric>

#include "engine/thread_pool.hpp"
#include "suite.hpp"
#include "support/session.hpp"
#include "support/vectors.hpp"

namespace minima::bench {
namespace {

template <class Record, class Question>
std::vector<Record> solve(const Question& question, Device device, std::uint32_t threads = 1) {
  engine::PooledWorkers workers(threads);
  return testing::drain<Record>(*testing::start_workload(question, device, workers), 1 << 15);
}

// Timed from the start of the job, with its allocations, until the answer is on the host.
template <class Record, class Question>
void add_exact_case(Device device, const char* name, const Question& question,
                    const std::function<bool(const std::vector<Record>&)>& is_right) {
  add_suite_case(
      device, name, [=] { require(is_right(solve<Record>(question, device)), name); },
      [=] {
        Workers this_thread;
        return time_of(
            [&] { testing::drain<Record>(*testing::start_workload(question, device, this_thread), 1 << 11); });
      });
}

// The published target is out of reach. This one lies among the sums, so that no search could pass orders over.
void add_permutations(Device device) {
  using permutations::Order;
  const std::uint32_t size = device == Device::gpu ? 13 : 11;
  const permutations::Problem problem = testing::weighted_values(size, -1500);
  add_exact_case<Order>(device, "permutations", problem, [=](const std::vector<Order>& found) {
    Order first;
    std::iota(first.items.begin(), first.items.begin() + size, 0);
    const std::vector expected =
        device == Device::gpu ? solve<Order>(problem, Device::cpu, 0) : std::vector{search_plainly(problem, first, 0)};
    return found == expected && problem.score(found.at(0).total) < 0.01;
  });
}

void add_triangles(Device device) {
  using triangles::Triangle;
  testing::Random random(1);
  const auto coordinate = [&] { return static_cast<std::int32_t>(random.between(0, 1U << 31) - (1U << 30)); };
  std::vector<triangles::Point> points(500);
  for (triangles::Point& point : points) point = {coordinate(), coordinate()};
  add_exact_case<Triangle>(device, "triangles", points, [=](const std::vector<Triangle>& found) {
    const std::vector few(points.begin(), points.begin() + 60);
    return found == solve<Triangle>(points, Device::cpu, 0) &&
           solve<Triangle>(few, device) == testing::count_plainly(few);
  });
}

void add_walks(Device device) {
  const walks::RandomWalk walk{.steps = device == Device::gpu ? 2000U : 600U};
  add_exact_case<double>(device, "walks", walk, [=](const std::vector<double>& found) {
    // The mean range grows at each step by the chance that the walk has not come back to its start.
    double expected = 1;
    double away = 1;
    for (std::uint32_t step = 1; step <= walk.steps; expected += away, ++step)
      away *= step % 2 == 0 ? (step - 1.0) / step : 1;
    double mean = 0;
    for (double sites = 0; const double probability : found) mean += ++sites * probability;
    return std::abs(mean - expected) < 1e-10 && found == solve<double>(walk, Device::cpu, 0);
  });
}

void add_photons(Device device) {
  const photons::Scene scene = testing::cube60(device == Device::gpu ? 10'000'000 : 20'000);
  const auto check = [=] {
    const double tolerance = device == Device::gpu ? 0.001 : 0.008;
    require(std::abs(testing::absorbed_share(scene, solve<float>(scene, device)) - 0.1769) < tolerance,
            "the absorbed share");
  };
  add_suite_case(device, "photons", check, [=] {
    Workers this_thread;
    return Sample{.ms = compute_ms(*testing::start_workload(scene, device, this_thread))};
  });
}

// The compute time that last_run() gives, which includes the copies to the host.
void add_sql_case(const std::string& name, int repetitions, const std::string& is_right) {
  const auto run = [=] {
    testing::Session session;
    require(session.value(is_right) == "t", name.c_str());
    const auto last = session.run("SELECT compute_ms, total_ms, device FROM minima.last_run()").at(0);
    require(last[2] == "gpu", "the device that auto chose");
    return Sample{.ms = std::stod(last[0]), .counters = {{"total_ms", std::stod(last[1])}}};
  };
  add_case({.name = "workloads/sql/" + name, .repetitions = repetitions, .check = run, .measure = run});
}

}  // namespace

void add_workload_suite(Device device) {
  add_permutations(device);
  add_triangles(device);
  add_walks(device);
  add_photons(device);
}

void add_workload_sql_cases() {
  if (!testing::has_gpu()) return;
  add_sql_case("permutations", 9, R"(
    SELECT miss < 0.01 FROM minima.best_permutation(ARRAY(
      SELECT array_agg(v / (i + 13 - k) ORDER BY i)
      FROM generate_series(1, 13) AS k, unnest('{31.4234, -333.145, 7.1119, 127.001, -12345.7, 2.47, -27.79, 8.888,
        -1111.2, 0.90003, 10.1235, -1.57, -42.0099}'::float8[]) WITH ORDINALITY AS u (v, i)
      GROUP BY k ORDER BY k), -1500))");
  // Three of the points surround the others.
  add_sql_case("triangles", 9, R"(
    SELECT inside = 497 FROM minima.best_triangle('
      SELECT i, hashint4(i) % 100000, hashint4(-i) % 100000 FROM generate_series(4, 500) AS i
      UNION ALL VALUES (1, -200000, -200000), (2, 900000, -200000), (3, -200000, 900000)'))");
  add_sql_case("walks", 9,
               "SELECT abs(sum(sites * probability) - 71.37388359456314) < 1e-10 FROM minima.walk_range(2000)");
  add_sql_case("photons", 2, R"(
    SELECT abs(1 - avg(weight) - 0.1769) < 0.001 FROM minima.photon_transport('{
      "shapes": [{"box": {"min": [0, 0, 0], "max": [60, 60, 60]}, "mua": 0.005, "mus": 1, "g": 0.01, "n": 1}],
      "source": {"position": [29, 29, 0], "direction": [0, 0, 1]}, "max_path": 1094}', 10000000))");
}

}  // namespace minima::bench
