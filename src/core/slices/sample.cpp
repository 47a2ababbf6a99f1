#include "core/slices/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "core/slices/methods.hpp"
#include "core/slices/substrings.hpp"

namespace minima::slices {
namespace {

// Returns their error.
std::uint32_t write_levels(std::uint32_t step, const std::uint8_t* run, WritableBytes levels) {
  UnaryCoder coder(step);
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] = coder.next(run[i]);
  return coder.error();
}

}  // namespace

template <class Visit>
void Sample::for_each_active_pair(const Visit& visit) const {
  for (std::size_t i = 0; i < a_.size(); ++i) {
    for (std::size_t j = 0; j < b_.size(); ++j) {
      const bool itself = search_->within_one_corpus && a_[i].vector == b_[j].vector;
      if (a_[i].active && b_[j].active && !itself) visit(i, j);
    }
  }
}

// The sample is all pairs of a few slices from either side, since those few stay in the cache.
Sample::Sample(const Search& search, std::vector<Runs> kinds, std::uint32_t pairs, std::uint32_t most_sum,
               const Reaches& reaches)
    : search_(&search),
      kinds_(std::move(kinds)),
      a_(draw(search.a, static_cast<std::uint32_t>(std::sqrt(pairs)), 1)),
      b_(draw(search.b, static_cast<std::uint32_t>(std::sqrt(pairs)), 2)),
      pairs_(std::max(static_cast<double>(a_.size() * b_.size()), 1.0)),
      bin_width_((most_sum / kBins) + 1),
      up_to_bin_(kinds_.size() * kBins) {
  if (search.within_one_corpus) take_limits(b_, most_sum, reaches);
  take_limits(a_, most_sum, reaches);
  code(a_, Axis::rows);
  code(b_, Axis::columns);
  const auto coded = static_cast<std::size_t>(std::ranges::count_if(kinds_, &Runs::are_coded));
  std::vector<std::uint32_t> lengths;
  for (const Runs& runs : std::span(kinds_).subspan(coded)) lengths.push_back(runs.bytes);
  std::vector<std::uint32_t> sums(lengths.size());
  const simd::SumFunction sum_codes = simd::sum_function(Metric::l1);
  const auto count = [&](std::size_t kind, std::uint32_t sum) {
    ++up_to_bin_[(kind * kBins) + (reaches ? 0 : sum / bin_width_)];
  };
  for_each_active_pair([&](std::size_t i, std::size_t j) {
    const std::uint32_t limit = std::max(a_[i].limit, b_[j].limit);
    for (std::size_t kind = 0; kind < coded; ++kind) {
      const std::vector<std::uint8_t>& own = a_[i].codes[kind];
      const std::uint32_t sum = sum_codes(own.data(), b_[j].codes[kind].data(), own.size());
      const std::uint32_t slack = kinds_[kind].limit_for(0) + a_[i].errors[kind] + b_[j].errors[kind];
      const std::uint32_t bound = (sum - std::min(sum, slack)) * kinds_[kind].step;
      if (bound <= limit) count(kind, bound);
    }
    const std::size_t within =
        simd::sum_prefixes(search.options.metric, a_[i].bytes, b_[j].bytes, lengths, limit, sums);
    for (std::size_t length = 0; length < within; ++length) count(coded + length, sums[length]);
  });
  for (auto bins = up_to_bin_.begin(); bins != up_to_bin_.end(); bins += kBins)
    std::partial_sum(bins, bins + kBins, bins);
}

void Sample::take_limits(std::vector<Slice>& slices, std::uint32_t most_sum, const Reaches& reaches) {
  for (Slice& slice : slices) slice.limit = most_sum;
  if (!reaches || slices.empty()) return;
  std::vector<std::uint32_t> vectors(slices.size());
  std::ranges::transform(slices, vectors.begin(), &Slice::vector);
  const std::vector<double> own = reaches(vectors);
  for (std::size_t i = 0; i < slices.size(); ++i) slices[i].limit = Limits::lowered(most_sum, own[i], search_->options);
  const auto is_full = [this](double reach) { return reach < search_->options.max_distance; };
  share_with_reach_ = static_cast<double>(std::ranges::count_if(own, is_full)) / static_cast<double>(own.size());
}

void Sample::code(std::vector<Slice>& slices, Axis axis) const {
  for (Slice& slice : slices) {
    for (const Runs& runs : kinds_) {
      if (!runs.are_coded()) break;
      const bool are_means = runs.code == Code::means;
      std::vector<std::uint8_t>& codes = slice.codes.emplace_back(are_means ? runs.compared_bytes() : runs.bytes);
      if (are_means) simd::code_means(runs, axis, slice.bytes, codes.data());
      slice.errors.push_back(are_means ? 0 : write_levels(runs.step, slice.bytes, codes));
    }
  }
}

// Draws up to `count` random slices. A draw that hits a vector shorter than the slice size yields none.
std::vector<Sample::Slice> Sample::draw(const Corpus& corpus, std::uint32_t count, std::uint32_t seed) const {
  const Slicing slicing = search_->options.slicing;
  std::mt19937 random(seed);
  std::vector<Slice> drawn;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto vector = static_cast<std::uint32_t>(random() % corpus.size());
    const std::uint32_t slices = slicing.slices_in(corpus.length(vector));
    if (slices == 0) continue;
    const std::uint8_t* const bytes = corpus.data(vector) + (random() % slices * slicing.shift_bytes);
    drawn.push_back({.vector = vector, .bytes = bytes, .active = simd::is_active(search_->options, bytes)});
  }
  return drawn;
}

double Sample::share_within(std::size_t kind, std::uint32_t most_sum) const {
  return up_to_bin_[(kind * kBins) + std::min(most_sum / bin_width_, kBins - 1)] / pairs_;
}

double Sample::equal_substrings(std::uint32_t most_sum) {
  const auto [known, is_new] = equal_substrings_.try_emplace(most_sum, 0);
  if (!is_new) return known->second;
  const Substrings substrings(search_->options, most_sum);
  std::vector<std::uint32_t> of_a(a_.size());
  std::vector<std::uint32_t> of_b(b_.size());
  std::uint64_t equal = 0;
  for (std::uint32_t substring = 0; substring < substrings.count(); ++substring) {
    const auto hash = [&](const Slice& slice) { return substrings.hash(substring, slice.bytes); };
    std::ranges::transform(a_, of_a.begin(), hash);
    std::ranges::transform(b_, of_b.begin(), hash);
    for_each_active_pair([&](std::size_t i, std::size_t j) { equal += of_a[i] == of_b[j] ? 1U : 0U; });
  }
  return known->second = static_cast<double>(equal) / pairs_;
}

}  // namespace minima::slices
