#pragma once

#include <cstdint>
#include <limits>

#include "core/corpus.hpp"
#include "core/input.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

enum class Goal : std::uint8_t {
  pairs,      // Match records in no particular order
  neighbors,  // Match records, by a and then nearest first
  matrix,     // floats: the upper triangle, row after row
};

struct Options {
  Goal goal = Goal::pairs;
  Slicing slicing{};
  double max_distance = std::numeric_limits<double>::infinity();
  std::uint32_t k = 1;
  std::uint32_t part = 0;
  std::uint32_t parts = 1;
};

// A whole question. As a job's input it is the Options, then one corpus or two.
struct Search {
  Options options;
  Corpus a;
  Corpus b;
  bool within_one_corpus = false;  // then b is a, and only pairs with a < b count

  // These cut the size and k down to what the vectors allow, which changes no result, and check the limits.
  static Search within(const Options& options, const Corpus& corpus);
  static Search between(const Options& options, const Corpus& a, const Corpus& b);
  static Search read(Input input);

  [[nodiscard]] constexpr bool counts(std::uint32_t index_a, std::uint32_t index_b) const {
    return !within_one_corpus || index_a < index_b;
  }

  [[nodiscard]] constexpr Slicing slicing_of(std::uint32_t index_a, std::uint32_t index_b) const {
    return options.slicing.for_pair(a.length(index_a), b.length(index_b));
  }
};

}  // namespace minima::slices
