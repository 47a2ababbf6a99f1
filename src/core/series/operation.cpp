#include "core/series/operation.hpp"

#include "core/card_speed.hpp"
#include "core/series/scanner.hpp"

namespace minima::series {
namespace {

constexpr double kCpuMsPerPair = 4e-7;
constexpr double kCpuMsPerSample = 3e-7;  // in a sum over a window
constexpr double kCopyMsPerWindow = 5e-6;
constexpr double kSumsPerWindow = 10;
constexpr std::uint64_t kBytesPerWindow = 110;

Cost estimate_cost(Input input, const Context& context) {
  const Question question = Question::read(input);
  const double threads = context.workers->count();
  const auto windows =
      static_cast<double>(question.series.size() + question.other.value_or(std::span<const double>()).size());
  const double samples = question.windows_in(question.series) * (question.options.size + 30.0);
  if (question.options.goal == Goal::matches) {
    return {.cpu_ms = samples * 1.5 * kCpuMsPerSample / threads,
            .gpu_ms = 1 + (samples * gpu_ms_per_sample()) + (windows * kCopyMsPerWindow),
            .memory_bytes = question.series.size_bytes()};
  }
  return {.cpu_ms = ((pair_count(question) * kCpuMsPerPair) + (samples * kSumsPerWindow * kCpuMsPerSample)) / threads,
          .gpu_ms = 8 + (pair_count(question) * gpu_ms_per_pair()) + (samples * kCpuMsPerSample / threads),
          .memory_bytes = static_cast<std::uint64_t>(windows) * kBytesPerWindow};
}

std::unique_ptr<Job> start(Input input, const Context& context) {
  return start_on_cpu(Question::read(input), *context.workers, 0);
}

}  // namespace

// Each has a term for its float64 operations, and one for all else that a multiprocessor does.
double gpu_ms_per_pair() { return (6 / card_speed().float64_per_ms) + (4.5e-8 / card_speed().multiprocessors); }
double gpu_ms_per_sample() { return (16 / card_speed().float64_per_ms) + (1.4e-7 / card_speed().multiprocessors); }

constinit const Operation kOperation{.name = "series", .estimate = estimate_cost, .start_on_cpu = start};

}  // namespace minima::series
