#include "core/slices/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/equal_rows.hpp"
#include "core/error.hpp"
#include "core/neighbors.hpp"

namespace minima::slices {
namespace {

struct Longest {
  std::uint32_t first = 1;
  std::uint32_t second = 1;
};

Longest longest_in(const Corpus& corpus) {
  Longest longest;
  for (std::uint32_t i = 0; i < corpus.size(); ++i) {
    longest.second = std::max(longest.second, std::min(longest.first, corpus.length(i)));
    longest.first = std::max(longest.first, corpus.length(i));
  }
  return longest;
}

// Fits the options to the vectors. With the slice size reduced to `longest_slice`, short vectors of one length count as
// slices of the full size, and so take the fast methods.
Search fitted(Search search, std::uint32_t longest_slice, std::uint32_t candidates) {
  Options& options = search.options;
  if (options.seeded && options.slicing.shift_bytes != kItemBytes) throw Input::malformed();
  if (std::exchange(options.whole_vectors, false)) {
    options.slicing = {.size_bytes = longest_slice, .shift_bytes = longest_slice};
    options.max_distance = std::floor(options.max_distance) / longest_slice;
  }
  options.slicing.size_bytes = std::min(options.slicing.size_bytes, longest_slice);
  check_slice_bytes(options.slicing.size_bytes);
  search.band = options.lags.in_steps_of(options.slicing.shift_bytes);
  options.k = std::min(options.goal == Goal::closest ? 1 : options.k, candidates);
  if (options.keeps_heaps()) check_neighbor_count(search.a.size(), options.k);
  return search;
}

}  // namespace

void check_slice_bytes(std::uint32_t size_bytes) {
  if (size_bytes <= kMaxSliceBytes) return;
  throw Error(Failure::past_limit,
              fmt::format("slices of {} bytes are past the limit of {} bytes", size_bytes, kMaxSliceBytes),
              "Use a smaller size.");
}

// distance * size is rounded, and so may be off by one either way. The loop settles it with the same division that
// gives the reported distances.
std::uint32_t Options::most_sum(double distance) const {
  const std::uint32_t greatest = traits_of(metric).most_per_byte * slicing.size_bytes;
  auto sum = static_cast<std::uint32_t>(std::min<double>((distance * slicing.size_bytes) + 1, greatest));
  while (sum > 0 && slicing.distance(sum) > distance) --sum;
  return sum;
}

Search Search::within(const Options& options, const Corpus& corpus) {
  return fitted({.options = options, .a = corpus, .b = corpus, .within_one_corpus = true}, longest_in(corpus).second,
                std::max(corpus.size(), 1U) - 1);
}

Search Search::between(const Options& options, const Corpus& a, const Corpus& b) {
  return fitted({.options = options, .a = a, .b = b, .within_one_corpus = false},
                std::min(longest_in(a).first, longest_in(b).first), b.size());
}

Search Search::mirrored() const { return {.options = options, .a = b, .b = a, .band = band.mirrored()}; }

Search Search::read(Input input, const Context& context) {
  const auto options = input.next_value<Options>();
  const Corpus a = without_equal_rows(Corpus::read(input), context);
  return input.at_end() ? within(options, a) : between(options, a, Corpus::read(input));
}

}  // namespace minima::slices
