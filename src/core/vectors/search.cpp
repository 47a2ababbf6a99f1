#include "core/vectors/search.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/equal_rows.hpp"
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
  if (search.b.size() > 0) search.dimensions = static_cast<std::uint32_t>(search.vector_b(0).size());
  if (search.a.size() > 0) search.dimensions = static_cast<std::uint32_t>(search.vector_a(0).size());
  const auto fits = [&](const Corpus& corpus) {
    return std::ranges::all_of(corpus.extents, [&, size = size_of(corpus.element)](const Extent& extent) {
      return corpus.element >= Element::float32 && extent.length == search.dimensions * size &&
             (extent.start & (size - 1)) == 0;
    });
  };
  if (search.dimensions > kMaxDimensions || !fits(search.a) || !fits(search.b)) {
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

Search Search::read(Input input, const Context& context) {
  const auto options = input.next_value<Options>();
  const Corpus a = without_equal_rows(Corpus::read(input), context);
  return input.at_end() ? within(options, a) : between(options, a, Corpus::read(input));
}

}  // namespace minima::vectors
