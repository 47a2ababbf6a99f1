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
  const auto fits = [&](const Corpus& corpus, Element element) {
    return std::ranges::all_of(corpus.extents, [&, size = size_of(element)](const Extent& extent) {
      return extent.length == search.dimensions * size && (extent.start & (size - 1)) == 0;
    });
  };
  if (search.dimensions > kMaxDimensions || !fits(search.a, search.elements.a) || !fits(search.b, search.elements.b)) {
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

Search Search::within(const Options& options, const Corpus& corpus, Element element) {
  return fitted(
      {.options = options, .a = corpus, .b = corpus, .elements = {element, element}, .within_one_corpus = true},
      std::max(corpus.size(), 1U) - 1);
}

Search Search::between(const Options& options, const Corpus& a, const Corpus& b, Elements elements) {
  return fitted({.options = options, .a = a, .b = b, .elements = elements, .within_one_corpus = false}, b.size());
}

Search Search::read(Input input, const Context& context) {
  const auto options = input.next_value<Options>();
  const auto elements = input.last_value<Elements>();
  const Corpus a = without_equal_rows(Corpus::read(input), context);
  return input.at_end() ? within(options, a, elements.a) : between(options, a, Corpus::read(input), elements);
}

}  // namespace minima::vectors
