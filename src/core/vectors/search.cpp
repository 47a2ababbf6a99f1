#include "core/vectors/search.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

#include "core/neighbors.hpp"

namespace minima::vectors {
namespace {

// A stride of count / phi, the golden ratio, spreads every prefix of the order evenly. It must be coprime to `count` to
// reach every vector.
std::uint32_t scattering_stride(std::uint32_t count) {
  auto stride = static_cast<std::uint32_t>(count / std::numbers::phi);
  while (std::gcd(stride, count) != 1) ++stride;
  return stride;
}

Search fitted(Search search, std::uint32_t candidates) {
  Options& options = search.options;
  const Corpus& any = search.a.size() > 0 ? search.a : search.b;
  if (any.size() > 0) search.dimensions = any.length(0) / sizeof(float);
  const auto misfits = [&](const Extent& extent) {
    return extent.length != search.dimensions * sizeof(float) || extent.start % sizeof(float) != 0;
  };
  if (search.dimensions > kMaxDimensions || std::ranges::any_of(search.a.extents, misfits) ||
      std::ranges::any_of(search.b.extents, misfits)) {
    throw Input::malformed();
  }

  options.k = std::min(options.k, candidates);
  if (options.keeps_heaps()) {
    check_neighbor_count(search.a.size(), options.k);
    search.column_stride = scattering_stride(search.b.size());
  }
  return search;
}

}  // namespace

Search Search::within(const Options& options, const Corpus& corpus) {
  return fitted({.options = options, .a = corpus, .b = corpus, .within_one_corpus = true},
                std::max(corpus.size(), 1U) - 1);
}

Search Search::between(const Options& options, const Corpus& a, const Corpus& b) {
  return fitted({.options = options, .a = a, .b = b, .within_one_corpus = false}, b.size());
}

Range Search::rows_of_part(std::uint32_t part, std::uint32_t parts) const {
  const auto pairs_above = [this](std::uint32_t row) { return pairs_in({0, row}, {0, b.size()}); };
  const std::uint64_t all = pairs_above(a.size());
  const auto first_row = [&](std::uint32_t number) {
    const std::uint64_t share = (all / parts * number) + (all % parts * number / parts);
    std::uint32_t row = 0;  // the last row with at most `share` pairs above it
    for (std::uint32_t step = std::bit_floor(a.size()); step > 0; step /= 2) {
      if (row + step <= a.size() && pairs_above(row + step) <= share) row += step;
    }
    return row;
  };
  return {.begin = first_row(part), .end = first_row(part + 1)};
}

Search Search::read(Input input) {
  const auto options = input.next_value<Options>();
  const Corpus a = Corpus::read(input);
  return input.at_end() ? within(options, a) : between(options, a, Corpus::read(input));
}

}  // namespace minima::vectors
