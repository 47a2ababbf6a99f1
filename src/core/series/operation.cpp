#include "core/series/operation.hpp"

#include "core/series/scanner.hpp"

namespace minima::series {
namespace {

constexpr double kCpuMsPerPair = 4e-7;
constexpr double kCpuMsPerSample = 3e-7;  // in a sum over a window
constexpr double kGpuMsPerPair = 7e-10;
constexpr double kGpuMsPerSample = 2e-9;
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
            .gpu_ms = 1 + (samples * kGpuMsPerSample) + (windows * kCopyMsPerWindow),
            .memory_bytes = question.series.size_bytes()};
  }
  return {.cpu_ms = ((pair_count(question) * kCpuMsPerPair) + (samples * kSumsPerWindow * kCpuMsPerSample)) / threads,
          .gpu_ms = 8 + (pair_count(question) * kGpuMsPerPair) + (samples * kCpuMsPerSample / threads),
          .memory_bytes = static_cast<std::uint64_t>(windows) * kBytesPerWindow};
}

std::unique_ptr<Job> start(Input input, const Context& context) {
  return start_on_cpu(Question::read(input), *context.workers, 0);
}

}  // namespace

constinit const Operation kOperation{.name = "series", .estimate = estimate_cost, .start_on_cpu = start};

}  // namespace minima::series
