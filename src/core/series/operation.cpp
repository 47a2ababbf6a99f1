#include "core/series/operation.hpp"

#include "core/machine.hpp"
#include "core/series/scanner.hpp"

namespace minima::series {
namespace {

constexpr double kSumsPerWindow = 10;
constexpr std::uint64_t kBytesPerWindow = 110;

Cost estimate_cost(Input input, const Context& context) {
  const Question question = Question::read(input);
  const CardSpeed card = context.card.value_or(machine::kFastCard);
  const double threads = context.workers->count();
  const auto windows =
      static_cast<double>(question.series.size() + question.other.value_or(std::span<const double>()).size());
  const double samples = question.windows_in(question.series) * (question.options.size + 30.0);
  if (question.options.goal == Goal::matches) {
    return {.cpu_ms = samples * 1.5 * machine::kSeriesMsPerSample / threads,
            .gpu_ms = machine::kSeriesMatchesGpuSetupMs + (samples * gpu_ms_per_sample(card)) +
                      (windows * machine::kSeriesCopyMsPerWindow),
            .memory_bytes = question.series.size_bytes()};
  }
  return {.cpu_ms = ((pair_count(question) * machine::kSeriesMsPerPair) +
                     (samples * kSumsPerWindow * machine::kSeriesMsPerSample)) /
                    threads,
          .gpu_ms = machine::kSeriesProfileGpuSetupMs + (pair_count(question) * gpu_ms_per_pair(card)) +
                    (samples * machine::kSeriesMsPerSample / threads),
          .memory_bytes = static_cast<std::uint64_t>(windows) * kBytesPerWindow};
}

std::unique_ptr<Job> start(Input input, const Context& context) {
  return start_on_cpu(Question::read(input), *context.workers, 0);
}

}  // namespace

double gpu_ms_per_pair(CardSpeed card) {
  return (machine::kSeriesFloat64PerPair / card.float64_per_ms) +
         (machine::kSeriesMultiprocessorMsPerPair / card.multiprocessors);
}

double gpu_ms_per_sample(CardSpeed card) {
  return (machine::kSeriesFloat64PerSample / card.float64_per_ms) +
         (machine::kSeriesMultiprocessorMsPerSample / card.multiprocessors);
}

constinit const Operation kOperation{.name = "series", .estimate = estimate_cost, .start_on_cpu = start};

}  // namespace minima::series
