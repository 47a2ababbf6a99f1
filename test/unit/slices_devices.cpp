#include "unit/slices_devices.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/jobs.hpp"
#include "core/slices/reference.hpp"
#include "core/slices/tuning.hpp"
#include "kernels/slices/operation.hpp"

namespace minima::testing {
namespace {

using slices::Goal;
using slices::Match;

template <class Record>
::testing::AssertionResult same(const char* what, const std::vector<Record>& found,
                                const std::vector<Record>& expected) {
  const auto [one, other] = std::ranges::mismatch(found, expected);
  if (one == found.end() && other == expected.end()) return ::testing::AssertionSuccess();
  auto failure = ::testing::AssertionFailure() << what << ": " << found.size() << " rows for " << expected.size();
  if (one != found.end() && other != expected.end()) failure << "; found " << *one << " in place of " << *other;
  return failure;
}

}  // namespace

std::vector<Runner> fastest_runners() {
  return {{.name = "cpu_threads", .device = Device::cpu, .simd_target = 0, .threads = 0},
          {.name = "gpu", .device = Device::gpu, .simd_target = 0, .threads = 1}};
}

std::vector<Runner> all_runners() {
  std::vector<Runner> runners = fastest_runners();
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    runners.push_back({.name = std::string("cpu_") + hwy::TargetName(target),
                       .device = Device::cpu,
                       .simd_target = target,
                       .threads = 1});
  }
  return runners;
}

std::vector<Match> reference_pairs(const Question& question) {
  const Corpus against = question.against ? question.against->corpus() : Corpus{};
  return slices::reference::pairs(question.options, question.corpus.corpus(), question.against ? &against : nullptr);
}

void SlicesOnDevice::SetUp() {
  hwy::SetSupportedTargetsForTest(GetParam().simd_target);
  tuning_ = slices::cpu_tuning(workers_.count());
  if (GetParam().device == Device::cpu) return;
  if (!has_gpu()) GTEST_SKIP() << "no GPU: " << gpu::find_cards().front().detail;
  if constexpr (gpu::kBuiltWithCuda) tuning_ = slices::tuning_of_card();
}

void SlicesOnDevice::TearDown() { hwy::SetSupportedTargetsForTest(0); }

std::unique_ptr<Job> SlicesOnDevice::start(const Question& question, Goal goal) {
  slices::Options options = question.options;
  options.goal = goal;
  const Corpus corpus = question.corpus.corpus();
  const auto search = question.against ? slices::Search::between(options, corpus, question.against->corpus())
                                       : slices::Search::within(options, corpus);
  if constexpr (gpu::kBuiltWithCuda) {
    if (GetParam().device == Device::gpu) return start_job(search, tuning_, make_gpu_scanner(search, tuning_));
  }
  return start_job(search, tuning_, make_cpu_scanner(search, workers_));
}

std::vector<Match> SlicesOnDevice::pairs(const Question& question) {
  return by_pair(drain<Match>(*start(question, Goal::pairs), batch_records_));
}

std::vector<Match> SlicesOnDevice::neighbors(const Question& question) {
  return drain<Match>(*start(question, Goal::neighbors), batch_records_);
}

std::vector<float> SlicesOnDevice::matrix(const Question& question) {
  return drain<float>(*start(question, Goal::matrix), batch_records_);
}

::testing::AssertionResult SlicesOnDevice::agrees_with_reference(const Question& question) {
  const std::vector<Match> expected = reference_pairs(question);
  const bool within = !question.against;
  auto result = same("pairs", pairs(question), expected);
  if (result)
    result = same("neighbors", neighbors(question), slices::reference::neighbors(expected, question.options.k, within));
  if (result && within && std::isinf(question.options.max_distance)) {
    result = same("matrix", matrix(question), distances_of(expected));
  }
  return result;
}

}  // namespace minima::testing
