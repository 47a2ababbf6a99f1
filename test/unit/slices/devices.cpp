#include "unit/slices/devices.hpp"

#include <algorithm>
#include <cmath>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/job.hpp"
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

void SlicesOnDevice::insist_on(slices::Method method) {
  constexpr double kDear = 1e9;
  tuning_.step_cost = 1e30;
  tuning_.diagonals.starts_directly = false;
  if (method != slices::Method::direct) tuning_.direct_cost = kDear;
  if (method != slices::Method::tiles) tuning_.packing_cost = kDear * kDear;
  if (method != slices::Method::diagonals) tuning_.diagonals.step_cost = kDear * kDear;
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
  std::vector<float> distances = records_of<float>(*start(question, Goal::matrix));
  std::ranges::replace_if(distances, [](float distance) { return std::isnan(distance); }, -1.0F);
  return distances;
}

std::vector<Member> SlicesOnDevice::groups(const Question& question) {
  return records_of<Member>(*start(question, Goal::groups));
}

::testing::AssertionResult SlicesOnDevice::agrees_with_reference(const Question& question) {
  const std::vector<Match> expected = reference_pairs(question);
  const bool within = !question.against;
  auto result = same("pairs", pairs(question), expected);
  if (result)
    result = same("neighbors", neighbors(question), slices::reference::neighbors(expected, question.options.k, within));
  if (result && within) result = same("groups", groups(question), slices::reference::groups(expected));
  if (result && within && std::isinf(question.options.max_distance)) {
    const std::uint32_t count = question.corpus.size();
    std::vector<float> distances(slices::triangle_start(count, count), -1);
    for (const Match& match : expected) {
      distances[slices::triangle_start(match.a, count) + match.b - match.a - 1] = static_cast<float>(match.distance);
    }
    result = same("matrix", matrix(question), distances);
  }
  return result;
}

}  // namespace minima::testing
