#include "core/slices/sample.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "core/slices/methods.hpp"
#include "core/slices/substrings.hpp"

namespace minima::slices {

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
Sample::Sample(const Search& search, std::vector<std::uint32_t> lengths, std::uint32_t pairs)
    : search_(&search),
      lengths_(std::move(lengths)),
      a_(draw(search.a, static_cast<std::uint32_t>(std::sqrt(pairs)), 1)),
      b_(draw(search.b, static_cast<std::uint32_t>(std::sqrt(pairs)), 2)),
      pairs_(std::max(static_cast<double>(a_.size() * b_.size()), 1.0)),
      bin_width_((search.options.most_sum(search.options.max_distance) / kBins) + 1),
      up_to_bin_(lengths_.size() * kBins) {
  const std::uint32_t most_sum = search.options.most_sum(search.options.max_distance);
  std::vector<std::uint32_t> sums(lengths_.size());
  for_each_active_pair([&](std::size_t i, std::size_t j) {
    const std::size_t within =
        simd::sum_prefixes(search.options.metric, a_[i].bytes, b_[j].bytes, lengths_, most_sum, sums);
    for (std::size_t length = 0; length < within; ++length)
      ++up_to_bin_[(length * kBins) + (sums[length] / bin_width_)];
  });
  for (auto bins = up_to_bin_.begin(); bins != up_to_bin_.end(); bins += kBins)
    std::partial_sum(bins, bins + kBins, bins);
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

double Sample::share_within(std::size_t length, std::uint32_t most_sum) const {
  return up_to_bin_[(length * kBins) + (most_sum / bin_width_)] / pairs_;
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
