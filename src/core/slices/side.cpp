#include "core/slices/side.hpp"

namespace minima::slices {
namespace {

Side summarize_side(const Corpus& corpus, Range vectors, Range window, Slicing slicing) {
  Side side{.vectors = vectors.size()};
  // In many corpora all lengths are equal, so consecutive vectors of one length are handled together.
  for (std::uint32_t first = vectors.begin, end = first; first < vectors.end; first = end) {
    const std::uint32_t length = corpus.length(first);
    while (end < vectors.end && corpus.length(end) == length) ++end;
    const std::uint64_t count = end - first;
    const std::uint32_t slices = window.below(slicing.slices_in(length)).size();
    side.slices += count * slices;
    side.bytes += count * length;
    if (length < slicing.size_bytes) {
      side.short_vectors += end - first;
      side.short_bytes += count * length;
    }
    side.most_slices = std::max(side.most_slices, slices);
    side.shortest = std::min(side.shortest, length);
    side.longest = std::max(side.longest, length);
  }
  return side;
}

}  // namespace

Sides summarize(const Search& search, const Block& block, Slicing slicing) {
  return {.a = summarize_side(search.a, block.a, block.window_a, slicing),
          .b = summarize_side(search.b, block.b, block.window_b, slicing)};
}

}  // namespace minima::slices
