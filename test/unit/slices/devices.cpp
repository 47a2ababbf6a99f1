#include "unit/slices/devices.hpp"

#include <algorithm>
#include <cmath>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/job.hpp"
#include "core/slices/operation.hpp"
#include "core/slices/reference.hpp"
#include "core/slices/seeds/cpu_finder.hpp"
#include "core/slices/tuning.hpp"
#include "kernels/slices/operation.hpp"
#include "kernels/slices/seeds/finder.hpp"

namespace minima::testing {

using slices::Goal;
using slices::Match;

std::vector<Match> reference_pairs(const Question& question) {
  const Corpus against = question.against ? question.against->corpus() : Corpus{};
  return slices::reference::pairs(question.options, question.corpus.corpus(), question.against ? &against : nullptr);
}

std::vector<slices::Overlap> reference_overlaps(const Question& question) {
  const Vectors& others = question.against ? *question.against : question.corpus;
  std::vector<slices::Overlap> all;
  for (std::uint32_t a = 0; a < question.corpus.size(); ++a) {
    for (std::uint32_t b = question.against ? 0 : a + 1; b < others.size(); ++b) {
      for (slices::Overlap overlap : slices::reference::overlaps(question.corpus[a], others[b], question.options)) {
        overlap.a = a;
        overlap.b = b;
        all.push_back(overlap);
      }
    }
  }
  return all;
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
  tuning_.filter.max_side = 0;
  tuning_.diagonals.starts_directly = false;
  if (method != slices::Method::direct) tuning_.direct_cost = kDear;
  if (method != slices::Method::tiles) tuning_.packing_cost = kDear * kDear;
  if (method != slices::Method::diagonals) tuning_.diagonals.step_cost = kDear * kDear;
}

void SlicesOnDevice::insist_on_filters() {
  slices::FilterTuning& filter = tuning_.filter;
  filter.margin = filter.sample_cost = filter.cost_per_ms = 0;
  filter.credit_share = 1e30;
  filter.most_samples = 256;
  filter.most_survivors = filter.most_matches = 1 << 14;
}

slices::Search SlicesOnDevice::search_for(const Question& question, Goal goal) {
  slices::Options options = question.options;
  options.goal = goal;
  const Corpus corpus = question.corpus.corpus();
  return question.against ? slices::Search::between(options, corpus, question.against->corpus())
                          : slices::Search::within(options, corpus);
}

std::unique_ptr<slices::Scanner> SlicesOnDevice::scanner_for(const slices::Search& search) {
  if constexpr (gpu::kBuiltWithCuda) {
    if (on_gpu()) return make_gpu_scanner(search, tuning_, workers());
  }
  return make_cpu_scanner(search, workers());
}

std::unique_ptr<slices::seeds::Finder> SlicesOnDevice::finder_for(const slices::Search& search) {
  if constexpr (gpu::kBuiltWithCuda) {
    if (on_gpu()) return slices::seeds::make_gpu_finder(search, workers(), room_);
  }
  return slices::seeds::make_cpu_finder(search, workers(), room_);
}

std::unique_ptr<Job> SlicesOnDevice::start(const Question& question, Goal goal) {
  return start(search_for(question, goal), context());
}

std::unique_ptr<Job> SlicesOnDevice::start(const slices::Search& search, const Context& context) {
  if (search.options.seeded) return start_job(search, finder_for(search), context);
  if (!context.cards.empty() && is_shared(search.options)) {
    const auto make = [&] {
      return std::make_unique<slices::Searcher>(search, tuning_, scanner_for(search), workers());
    };
    return start_job(Crew<slices::Searcher>(context, make), context);
  }
  return start_job(search, tuning_, std::make_unique<SpyScanner>(scanner_for(search), ways_), context);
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

std::vector<slices::Overlap> SlicesOnDevice::overlaps(const Question& question) {
  return by_pair(records_of<slices::Overlap>(*start(question, Goal::overlaps)));
}

std::vector<Member> SlicesOnDevice::groups(const Question& question) {
  const slices::Search search = search_for(question, Goal::groups);
  InputBuffer input;
  input.add_value(search.options);
  input.add_array(search.a.bytes);
  input.add_array(search.a.extents);
  input.add_value(search.a.element);
  const Input whole = input.finish();
  Context prepared = context();
  slices::kOperation.prepare(whole, prepared).finish();
  return records_of<Member>(*start(slices::Search::read(whole, prepared), prepared));
}

::testing::AssertionResult SlicesOnDevice::agrees_with_reference(const Question& question) {
  const std::vector<Match> expected = reference_pairs(question);
  const bool within = !question.against;
  auto result = same("pairs", pairs(question), expected);
  if (result)
    result = same("neighbors", neighbors(question), slices::reference::neighbors(expected, question.options.k, within));
  if (result) {
    const auto closest = expected.empty() ? std::vector<Match>() : std::vector{std::ranges::min(expected)};
    result = same("closest", records_of<Match>(*start(question, Goal::closest)), closest);
  }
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
