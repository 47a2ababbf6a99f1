// The slice kernels and their baselines, without PostgreSQL.
#include <fmt/core.h>
#include <hwy/targets.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/job.hpp"
#include "core/slices/tuning.hpp"
#include "core/stopwatch.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "slices/baselines.hpp"
#include "slices/workloads.hpp"
#include "suite.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"

namespace minima::bench {
namespace {

using slices::Goal;
using slices::Match;

// The plain loop would take most of a minute for all rows, and runs at the same rate on each.
constexpr std::uint32_t kPlainRows = 200;

using Starter = std::function<std::unique_ptr<Job>(const slices::Search&)>;

std::unique_ptr<Job> start_on_card(const slices::Search& search) {
  static Workers this_thread;
  return start_loaded(search, Device::gpu, tuning_of(Device::gpu, this_thread), this_thread);
}

void check_job(Job& job, Workload& workload, Goal goal) {
  if (goal == Goal::pairs) {
    require(by_pair(testing::drain<Match>(job)) == workload.pairs(), "pairs");
  } else if (goal == Goal::neighbors) {
    require(testing::drain<Match>(job) == workload.neighbors(), "neighbors");
  } else {
    require(testing::drain<float>(job) == workload.matrix(), "the matrix");
  }
}

void add_job_case(const std::string& name, int repetitions, Workload& workload, Goal goal, const Starter& start) {
  add_case({.name = name,
            .repetitions = repetitions,
            .check = [=, &workload] { check_job(*start(workload.search(goal)), workload, goal); },
            .measure =
                [=, &workload] {
                  return Sample{.ms = compute_ms(*start(workload.search(goal))),
                                .counters = {{"differences", workload.useful_differences()}}};
                }});
}

void add_baseline_case(const std::string& name, std::uint32_t rows, const std::function<TimedMatrix()>& run) {
  add_case(
      {.name = name,
       .repetitions = 3,
       .check =
           [=] {
             const auto expected =
                 std::span(uniform().matrix()).first(slices::triangle_start(rows, uniform().vectors().size()));
             require(std::ranges::equal(run().distances, expected), "a baseline's matrix");
           },
       .measure =
           [=] { return Sample{.ms = run().ms, .counters = {{"differences", uniform().useful_differences(rows)}}}; }});
}

void add_gpu_cases() {
  if constexpr (gpu::kBuiltWithCuda) {
    add_case({.name = "slices/gpu/ceiling", .repetitions = 9, .check = run_ceiling, .measure = run_ceiling});
    add_baseline_case("slices/gpu/naive", uniform().vectors().size(),
                      [] { return run_naive_kernel(uniform().vectors().corpus(), kSlicing); });

    for (const auto& [corpus, workload] : {std::pair("uniform", &uniform()), {"mixed", &mixed()}}) {
      for (const auto& [result, goal] :
           {std::pair("threshold", Goal::pairs), {"top10", Goal::neighbors}, {"matrix", Goal::matrix}}) {
        add_job_case(fmt::format("slices/gpu/{}/{}", corpus, result), 9, *workload, goal, start_on_card);
      }
    }

    const auto by_bits = [] {
      slices::Search search = uniform().search(Goal::neighbors);
      search.options.metric = slices::Metric::hamming;
      return search;
    };
    add_case({.name = "slices/gpu/uniform/hamming_top10",
              .repetitions = 9,
              .check = [=] { check_some_neighbors(by_bits(), testing::drain<Match>(*start_on_card(by_bits()))); },
              .measure = [=] { return Sample{.ms = compute_ms(*start_on_card(by_bits()))}; }});
  }
}

void add_cpu_case(const std::string& name, std::uint32_t threads) {
  const auto workers = std::make_shared<engine::PooledWorkers>(threads);
  add_job_case(name, 3, uniform(), Goal::neighbors, [workers](const slices::Search& search) {
    return start_job(search, slices::cpu_tuning(workers->count()), make_cpu_scanner(search, *workers),
                     {.workers = &*workers});
  });
}

// As on a processor whose best is AVX2.
void add_avx2_case() {
  const auto run = [] {
    Workers this_thread;
    const slices::Search search = uniform().search(Goal::neighbors);
    const std::vector<Match>& expected = uniform().neighbors();
    hwy::SetSupportedTargetsForTest(HWY_AVX2);
    std::vector<Match> found;
    Sample sample = time_of(
        [&] { found = testing::drain<Match>(*start_loaded(search, Device::cpu, slices::cpu_tuning(1), this_thread)); });
    hwy::SetSupportedTargetsForTest(0);
    require(found == expected, "neighbors");
    sample.counters = {{"differences", uniform().useful_differences()}};
    return sample;
  };
  add_case({.name = "slices/cpu/avx2", .repetitions = 3, .check = [] {}, .measure = run});
}

// The same work as one-thread jobs that share nothing, a part for each core. What this falls short of the cores' number
// times one thread's speed is the machine's doing: shared cores, or a lower clock under load.
void add_independent_jobs_case() {
  const auto run = [] {
    const slices::Search whole = uniform().search(Goal::pairs);
    engine::PooledWorkers workers(0);
    std::vector<std::vector<Match>> found(workers.count());
    std::vector<double> ms(workers.count());
    workers.run(workers.count(), [&](std::size_t part) {
      slices::Search search = whole;
      search.options.part = static_cast<std::uint32_t>(part);
      search.options.parts = workers.count();
      Workers this_thread;
      const Stopwatch watch;
      found[part] = testing::drain<Match>(
          *start_job(search, slices::cpu_tuning(1), make_cpu_scanner(search, this_thread), {.workers = &this_thread}));
      ms[part] = watch.elapsed_ms();
    });
    std::vector<Match> all;
    for (const std::vector<Match>& some : found) all.insert(all.end(), some.begin(), some.end());
    require(by_pair(all) == uniform().pairs(), "pairs");
    return Sample{.ms = std::reduce(ms.begin(), ms.end()) / workers.count(),
                  .counters = {{"differences", uniform().useful_differences()}}};
  };
  add_case({.name = "slices/cpu/independent_jobs", .repetitions = 3, .check = run, .measure = run});
}

void add_suite_search(Device device, const char* name, std::uint32_t rows, std::uint32_t shift_bytes) {
  const auto workload = std::make_shared<Workload>(name, rows, 4000, 4000);
  const auto this_thread = std::make_shared<Workers>();
  const auto search = [=] {
    const slices::Slicing slicing{.size_bytes = kSlicing.size_bytes, .shift_bytes = shift_bytes};
    return slices::Search::within({.goal = Goal::neighbors, .slicing = slicing, .k = kNeighbors},
                                  workload->vectors().corpus());
  };
  const auto start = [=] { return start_loaded(search(), device, tuning_of(device, *this_thread), *this_thread); };
  add_suite_case(
      device, name, [=] { check_some_neighbors(search(), testing::drain<Match>(*start())); },
      [=] { return Sample{.ms = compute_ms(*start())}; });
}

}  // namespace

void add_slice_suite(Device device) {
  add_suite_search(device, "slices", device == Device::gpu ? 4000 : 500, 264);
  add_suite_search(device, "overlapping_slices", device == Device::gpu ? 300 : 30, 4);
}

void add_slice_kernel_cases() {
  if (testing::has_gpu()) add_gpu_cases();
  if (has_avx2()) {
    add_baseline_case("slices/cpu/plain_avx2", kPlainRows,
                      [] { return run_plain_avx2(uniform().vectors().corpus(), kPlainRows); });
    add_avx2_case();
  }
  add_cpu_case("slices/cpu/threads:1", 1);
  if (engine::core_count() >= 4)
    add_cpu_case(fmt::format("slices/cpu/threads:{}", engine::core_count() / 2), engine::core_count() / 2);
  if (engine::core_count() >= 2) {
    add_cpu_case(fmt::format("slices/cpu/threads:{}", engine::core_count()), 0);
    add_independent_jobs_case();
  }
}

}  // namespace minima::bench
