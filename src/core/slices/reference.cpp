#include "core/slices/reference.hpp"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <tuple>

namespace minima::slices::reference {

Match closest_slices(Bytes a, Bytes b, Slicing slicing) {
  const std::size_t size = std::min({std::size_t{slicing.size_bytes}, a.size(), b.size()});
  std::uint64_t best_sum = std::numeric_limits<std::uint64_t>::max();
  Match best{};
  for (std::size_t offset_a = 0; offset_a + size <= a.size(); offset_a += slicing.shift_bytes) {
    for (std::size_t offset_b = 0; offset_b + size <= b.size(); offset_b += slicing.shift_bytes) {
      std::uint64_t sum = 0;
      for (std::size_t i = 0; i < size; ++i) {
        sum += static_cast<std::uint64_t>(std::abs(a[offset_a + i] - b[offset_b + i]));
      }
      if (sum < best_sum) {
        best_sum = sum;
        best.offset_a = static_cast<std::uint32_t>(offset_a);
        best.offset_b = static_cast<std::uint32_t>(offset_b);
      }
    }
  }
  best.distance = static_cast<double>(best_sum) / static_cast<double>(size);
  return best;
}

std::vector<Match> pairs(const Options& options, const Corpus& corpus, const Corpus* against) {
  const Corpus& other = against != nullptr ? *against : corpus;
  std::vector<Match> result;
  for (std::uint32_t a = 0; a < corpus.size(); ++a) {
    for (std::uint32_t b = against != nullptr ? 0 : a + 1; b < other.size(); ++b) {
      Match match =
          closest_slices(corpus.vector(a), other.vector(b), options.slicing);
      match.a = a;
      match.b = b;
      if (match.distance <= options.max_distance) result.push_back(match);
    }
  }
  return result;
}

std::vector<Match> neighbors(std::vector<Match> pairs, std::uint32_t k, bool within_one_corpus) {
  if (within_one_corpus) {
    for (std::size_t i = 0, count = pairs.size(); i < count; ++i) pairs.push_back(pairs[i].mirrored());
  }
  std::ranges::sort(pairs, {}, [](const Match& match) { return std::tuple(match.a, match.distance, match.b); });
  std::vector<Match> result;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (i < k || pairs[i - k].a != pairs[i].a) result.push_back(pairs[i]);
  }
  return result;
}

}  // namespace minima::slices::reference
