// Searches on a prepared graph that the device already has, without PostgreSQL: what `auto` is set from.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <set>

#include "core/residents.hpp"
#include "core/stopwatch.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "kernels/paths/operation.hpp"
#include "suite.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/path_jobs.hpp"
#include "support/vectors.hpp"

namespace minima::bench {
namespace {

using paths::EdgeList;
using paths::EdgeRow;

// No edge leads to it, so a search for it goes over the whole graph.
constexpr std::int64_t kIsland = -1;

const EdgeList& roads() {
  static const EdgeList list = [] {
    std::vector<EdgeRow> rows{{.source = kIsland, .target = kIsland}};
    for (const auto& row : testing::read_table("graphs/usa-road-ny.csv.gz")) {
      rows.push_back({std::stol(row[0]), std::stol(row[1]), std::stol(row[2]), std::stod(row[3]), std::stod(row[4])});
    }
    return testing::edge_list(rows);
  }();
  return list;
}

// 16 million one-way edges at random between a million vertices.
const EdgeList& low_diameter() {
  static const EdgeList list = [] {
    testing::Random random(1);
    paths::GraphBuilder builder;
    builder.add({.source = kIsland, .target = kIsland});
    for (std::int64_t id = 0; id < 16'000'000; ++id) {
      builder.add({.id = id,
                   .source = random.between(1, 1'000'000),
                   .target = random.between(1, 1'000'000),
                   .cost = 1.0 * random.between(1, 1000)});
    }
    return std::move(builder).finish();
  }();
  return list;
}

// Streets on a square of 300 x 300 corners.
const EdgeList& lattice() {
  static const EdgeList list = [] {
    constexpr std::int64_t kSide = 300;
    testing::Random random(1);
    std::vector<EdgeRow> rows{{.source = kIsland, .target = kIsland}};
    for (std::int64_t corner = 1; corner <= kSide * kSide; ++corner) {
      for (const std::int64_t next : {corner % kSide == 0 ? corner : corner + 1, corner + kSide}) {
        const double cost = random.between(1, 1000);
        if (next <= kSide * kSide) rows.push_back({std::ssize(rows), corner, next, cost, cost});
      }
    }
    return testing::edge_list(rows);
  }();
  return list;
}

bool has_most_routes(const std::vector<double>& costs) {
  return std::ranges::count(costs, paths::kInfinity) * 50 <= std::ssize(costs);
}

class Searches {
 public:
  Searches(const EdgeList& (*graph)(), std::uint8_t graph_number, std::uint32_t count, std::uint32_t threads = 0)
      : graph_(graph), digest_{graph_number}, count_(count), workers_(threads) {}

  std::vector<double> run(Device device) {
    if (!context_.prepared) prepare();
    if constexpr (gpu::kBuiltWithCuda) {
      if (device == Device::gpu) return testing::drain<double>(*paths::start_on_gpu(nothing_, context_));
    }
    return testing::drain<double>(*start_by_method(paths::problem_in(context_), workers_, paths::Method::dijkstra));
  }

  Cost estimate() { return paths::kOperation.estimate(nothing_, context_); }

 private:
  void prepare() {
    static Residents residents;
    residents.set_cache_capacity(std::numeric_limits<std::uint64_t>::max());
    context_.residents = &residents;
    const EdgeList& graph = graph_();
    testing::Random random(2);
    const auto some_vertices = [&](std::set<std::int64_t> ids, std::uint32_t count) {
      while (ids.size() < count) ids.insert(random.between(1, static_cast<std::uint32_t>(graph.vertex_ids.back())));
      return std::vector(ids.begin(), ids.end());
    };
    const std::vector starts = some_vertices({}, count_);
    const std::vector ends = some_vertices({kIsland}, 100);
    testing::prepare_paths({.options = {.digest = digest_},
                            .starts = testing::starts_to_all(starts, ends.size()),
                            .ends = ends,
                            .graph = graph.view()},
                           context_);
  }

  const EdgeList& (*graph_)();
  paths::Digest digest_;
  std::uint32_t count_;
  engine::PooledWorkers workers_;
  Context context_{.workers = &workers_};
  InputBuffer buffer_;
  Input nothing_ = buffer_.finish();  // a prepared job needs no input
};

// The GPU's answer is checked against the CPU's, which the tests hold to the reference.
void add_cases(const char* name, const EdgeList& (*graph)(), std::uint8_t graph_number, std::uint32_t count) {
  const auto searches = std::make_shared<Searches>(graph, graph_number, count);
  for (const Device device : {Device::cpu, Device::gpu}) {
    if (device == Device::gpu && !testing::has_gpu()) continue;
    add_case({.name = fmt::format("paths/{}/starts:{}/{}", name, count, device == Device::gpu ? "gpu" : "cpu"),
              .repetitions = 5,
              .check =
                  [=] {
                    const std::vector<double> found = searches->run(device);
                    require(has_most_routes(found), "the number of costs");
                    require(device == Device::cpu || found == searches->run(Device::cpu), "costs");
                  },
              .measure =
                  [=] {
                    const Stopwatch watch;
                    searches->run(device);
                    const double ms = watch.elapsed_ms();
                    const Cost estimate = searches->estimate();
                    return Sample{
                        .ms = ms,
                        .counters = {{"estimate_ms", device == Device::gpu ? estimate.gpu_ms : estimate.cpu_ms}}};
                  }});
  }
}

}  // namespace

void add_path_suite(Device device) {
  const std::uint32_t count = device == Device::gpu ? 500 : 8;
  const auto searches = std::make_shared<Searches>(lattice, 3, count, device == Device::gpu ? 0 : 1);
  const auto check = [=] {
    const std::vector<double> found = searches->run(device);
    require(has_most_routes(found) && found == searches->run(Device::cpu), "costs");
  };
  add_suite_case(device, "paths", check, [=] { return time_of([&] { searches->run(device); }); });
}

void add_path_kernel_cases() {
  for (const std::uint32_t count : {1U, 16U}) add_cases("low_diameter", low_diameter, 1, count);
  if (!testing::has_data_sets()) return;
  for (const std::uint32_t count : {1U, 16U, 100U}) add_cases("roads", roads, 2, count);
  if (testing::has_gpu()) add_cases("roads", roads, 2, 1000);
}

}  // namespace minima::bench
