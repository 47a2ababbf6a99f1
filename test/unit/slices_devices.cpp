#include "unit/slices_devices.hpp"

#include <cmath>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/jobs.hpp"
#include "core/slices/reference.hpp"
#include "core/slices/tuning.hpp"
#include "kernels/slices/operation.hpp"

namespace minima::testing {

using slices::Goal;
using slices::Match;

std::vector<Match> reference_pairs(const Question& question) {
  const Corpus against = question.against ? question.against->corpus() : Corpus{};
  return slices::reference::pairs(question.options, question.corpus.corpus(), question.against ? &against : nullptr);
}

void SlicesOnDevice::SetUp() {
  OnRunner::SetUp();
  tuning_ = slices::cpu_tuning(workers().count());
  if constexpr (gpu::kBuiltWithCuda) {
    if (on_gpu() && !IsSkipped()) tuning_ = slices::tuning_of_card();
  }
}

std::unique_ptr<Job> SlicesOnDevice::start(const Question& question, Goal goal) {
  slices::Options options = question.options;
  options.goal = goal;
  const Corpus corpus = question.corpus.corpus();
  const auto search = question.against ? slices::Search::between(options, corpus, question.against->corpus())
                                       : slices::Search::within(options, corpus);
  if constexpr (gpu::kBuiltWithCuda) {
    if (on_gpu()) return start_job(search, tuning_, make_gpu_scanner(search, tuning_));
  }
  return start_job(search, tuning_, make_cpu_scanner(search, workers()));
}

std::vector<Match> SlicesOnDevice::pairs(const Question& question) {
  return by_pair(records_of<Match>(*start(question, Goal::pairs)));
}

std::vector<Match> SlicesOnDevice::neighbors(const Question& question) {
  return records_of<Match>(*start(question, Goal::neighbors));
}

std::vector<float> SlicesOnDevice::matrix(const Question& question) {
  return records_of<float>(*start(question, Goal::matrix));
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
