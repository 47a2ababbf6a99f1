#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/instruction_set.hpp"
#include "core/ipc/protocol.hpp"
#include "harness.hpp"
#include "kernels/gpu.hpp"
#include "suite.hpp"
#include "support/commands.hpp"
#include "support/jobs.hpp"
#include "support/processes.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

int& failures() {
  static int count = 0;
  return count;
}

}  // namespace

void require(bool right, const char* what) {
  if (!right) throw std::runtime_error(fmt::format("wrong answer: {}", what));
}

double compute_ms(Job& job) {
  std::vector<std::uint8_t> out(ipc::kBatchBytes);
  double ms = 0;
  for (StepResult step; !step.finished;) {
    const Stopwatch watch;
    step = job.step(out);
    if (step.written_bytes == 0) ms += watch.elapsed_ms();
  }
  return ms;
}

Sample time_call(testing::Session& session, const std::function<void()>& statement) {
  const Stopwatch watch;
  statement();
  const double ms = watch.elapsed_ms();
  const auto run = session.run("SELECT read_ms, compute_ms, pid FROM minima.last_run(), minima.engine()").at(0);
  const auto peak_kb = testing::peak_kb(std::stoi(run[2])) + testing::peak_kb(session.backend_pid());
  return {.ms = ms,
          .counters = {{"read_ms", std::stod(run[0])},
                       {"compute_ms", std::stod(run[1])},
                       {"peak_bytes", 1024.0 * static_cast<double>(peak_kb)}}};
}

void add_case(const Case& added) {
  [[maybe_unused]] const auto run = [added, checked = std::make_shared<bool>(false)](benchmark::State& state) {
    try {
      if (!*checked) added.check();
      *checked = true;
      while (state.KeepRunning()) {
        const Sample sample = added.measure();
        state.SetIterationTime(sample.ms / 1000);
        for (const auto& [name, value] : sample.counters) state.counters[name] = value;
      }
    } catch (const std::exception& error) {
      ++failures();
      // The library aborts, without the message, if only some of the repetitions fail.
      fmt::print(stderr, "{}: {}\n", added.name, error.what());
      state.SkipWithError(error.what());
    }
  };
#ifndef __clang_analyzer__  // it sees a leak in the library's header, which keeps the case
  benchmark::RegisterBenchmark(added.name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(added.repetitions)
      ->DisplayAggregatesOnly()
      ->Unit(benchmark::kMillisecond);
#endif
}

void add_measured_once(const std::string& name, const std::function<Sample()>& run) {
  const auto sample = std::make_shared<Sample>();
  add_case({.name = name,
            .repetitions = 2,  // for a median
            .check = [=] { *sample = run(); },
            .measure = [=] { return *sample; }});
}

double transactions_a_second(const std::string& script, const std::string& options, const std::string& user) {
  const std::string report = testing::output_of(fmt::format(
      "pgbench -n -M prepared -T 5 {} -f - \"$MINIMA_TEST_CLUSTER user={}\" <<'END'\n\\set q random(0, {})\n{}\nEND",
      options, user, kQueries - 1, script));
  return std::stod(report.substr(report.find("tps = ") + 6));
}

void restart_engine(testing::Session& session) {
  const int pid = std::stoi(session.value("SELECT pid FROM minima.engine()"));
  kill(pid, SIGKILL);
  while (kill(pid, 0) == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  session.run("SELECT minima.devices()");
}

void add_peer_script(const std::string& name, const std::string& package, const std::function<std::string()>& command) {
  const std::string find = fmt::format("import importlib.util as u; print(bool(u.find_spec('{}')))", package);
  if (testing::output_of(fmt::format(R"(python3 -c "{}")", find)) != "True\n") return;
  add_measured_once(name, [=] { return Sample{.ms = std::stod(testing::output_of("python3 -B bench/" + command()))}; });
}

}  // namespace minima::bench

int main(int argc, char** argv) {
  using namespace minima;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;

  const gpu::CardInfo card = testing::find_cards().front();
  benchmark::AddCustomContext("gpu", fmt::format("{} ({})", card.usable ? card.name : "none", card.detail));
  benchmark::AddCustomContext("instruction_set", std::string(instruction_set()));
  benchmark::AddCustomContext("compiler", MINIMA_COMPILER);
  benchmark::AddCustomContext("toolkit", MINIMA_TOOLKIT);
  const std::string driver =
      card.usable ? testing::output_of("nvidia-smi --query-gpu=driver_version --format=csv,noheader || true") : "none";
  benchmark::AddCustomContext("driver", driver.substr(0, driver.find('\n')));

  for (const Device device : {Device::cpu, Device::gpu}) {
    if (device == Device::gpu && !card.usable) continue;
    for (const auto add : {bench::add_workload_suite, bench::add_slice_suite, bench::add_path_suite,
                           bench::add_reduction_suite, bench::add_vector_suite}) {
      add(device);
    }
  }
  bench::add_slice_kernel_cases();
  bench::add_slice_option_cases();
  bench::add_path_kernel_cases();
  bench::add_reduction_kernel_cases();
  bench::add_vector_kernel_cases();
  if (testing::Session::available()) {
    bench::add_slice_sql_cases();
    bench::add_slice_limit_cases();
    bench::add_signal_cases();
    bench::add_choice_cases();
    bench::add_slice_seed_cases();
    bench::add_key_cases();
    bench::add_path_sql_cases();
    bench::add_contracted_cases();
    bench::add_road_cases();
    bench::add_round_cases();
    bench::add_driving_cases();
    bench::add_series_cases();
    bench::add_reduction_sql_cases();
    bench::add_vector_sql_cases();
    bench::add_workload_sql_cases();
    bench::add_index_cases();
    bench::add_join_cases();
    bench::add_lookup_cases();
    bench::add_hash_cases();
    bench::add_job_cases();
    bench::add_shard_cases();
    bench::add_engine_cases();
    bench::add_longest_step_cases();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench::failures() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
