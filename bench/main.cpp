#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cstdlib>
#include <exception>
#include <memory>
#include <stdexcept>

#include "core/instruction_set.hpp"
#include "harness.hpp"
#include "kernels/gpu.hpp"
#include "support/commands.hpp"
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

void add_peer_script(const std::string& name, const std::string& package, const std::function<std::string()>& command) {
  const std::string find = fmt::format("import importlib.util as u; print(bool(u.find_spec('{}')))", package);
  if (testing::output_of(fmt::format(R"(python3 -c "{}")", find)) != "True\n") return;
  const auto ms = std::make_shared<double>();
  add_case({.name = name,
            .repetitions = 2,  // for a median
            .check = [=] { *ms = std::stod(testing::output_of("python3 -B bench/" + command())); },
            .measure = [=] { return Sample{.ms = *ms}; }});
}

}  // namespace minima::bench

int main(int argc, char** argv) {
  using namespace minima;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return EXIT_FAILURE;

  const gpu::Card card = gpu::find_cards().front();
  benchmark::AddCustomContext("gpu", fmt::format("{} ({})", card.usable ? card.name : "none", card.detail));
  benchmark::AddCustomContext("instruction_set", std::string(instruction_set()));
  benchmark::AddCustomContext("compiler", __VERSION__);

  bench::add_slice_kernel_cases();
  bench::add_slice_option_cases();
  bench::add_path_kernel_cases();
  bench::add_reduction_kernel_cases();
  bench::add_vector_kernel_cases();
  if (testing::Session::available()) {
    bench::add_slice_sql_cases();
    bench::add_path_sql_cases();
    bench::add_reduction_sql_cases();
    bench::add_vector_sql_cases();
    bench::add_job_cases();
    bench::add_engine_cases();
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return bench::failures() == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
