#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/corpus.hpp"
#include "core/input.hpp"
#include "core/job.hpp"
#include "core/parts.hpp"
#include "core/range.hpp"
#include "core/vectors/float_vector.hpp"
#include "core/vectors/metric.hpp"

namespace minima::vectors {

// The error bounds in filter.hpp hold for up to this many dimensions.
inline constexpr std::uint32_t kMaxDimensions = 1 << 18;

enum class Goal : std::uint8_t {
  pairs,      // Match records in no particular order
  neighbors,  // Match records, by a and then nearest first
  groups,     // Member records, in the order of the vectors
};

struct Options {
  Goal goal = Goal::pairs;
  Metric metric = Metric::cosine;
  double max_distance = std::numeric_limits<double>::infinity();
  std::uint32_t k = 1;
  // Whether the job holds the search for a batch job, as in core/held.hpp; only for pairs and neighbours.
  bool held = false;

  // Whether the search keeps a heap of the k nearest for each row. If not, a device selects the pairs within
  // max_distance.
  [[nodiscard]] constexpr bool keeps_heaps() const { return goal == Goal::neighbors; }
};

// All that defines one search, on valid vectors (checks.hpp) of one length. Each side's elements are float32 or
// float64. As a job's input it is the Options, and one corpus or two. The vectors of a are its *rows*, and those of b,
// in the order in which they are visited, its *columns*. Its constexpr members also run on the GPU.
struct Search {
  Options options;
  Corpus a;
  Corpus b;
  bool within_one_corpus = false;  // then b is a
  std::uint32_t dimensions = 1;
  std::uint32_t column_stride = 1;

  // These three reduce k to what the vectors allow, which changes no result. They also check the limits.
  static Search within(const Options& options, const Corpus& corpus);
  static Search between(const Options& options, const Corpus& a, const Corpus& b);
  static Search read(Input input, const Context& context);

  [[nodiscard]] FloatVector vector_a(std::uint32_t index) const { return {a.vector(index), a.element}; }
  [[nodiscard]] FloatVector vector_b(std::uint32_t index) const { return {b.vector(index), b.element}; }
  [[nodiscard]] Element widest_element() const { return std::max(a.element, b.element); }

  // The index in b of a column's vector. A search for neighbours visits b in a scattered order. Otherwise, in a table
  // sorted by time or by topic, each column could be nearer than all before it, and the filter would rule out none.
  [[nodiscard]] constexpr std::uint32_t vector_in(std::uint32_t column) const {
    return static_cast<std::uint32_t>(std::uint64_t{column} * column_stride % b.size());
  }

  [[nodiscard]] constexpr bool is_triangle() const { return within_one_corpus && !options.keeps_heaps(); }

  [[nodiscard]] constexpr bool counts(std::uint32_t index_a, std::uint32_t index_b) const {
    return is_triangle() ? index_a < index_b : !within_one_corpus || index_a != index_b;
  }

  [[nodiscard]] std::uint64_t pairs_in(Range rows, Range columns) const {
    return is_triangle() ? ascending_pairs(rows, columns) : std::uint64_t{rows.size()} * columns.size();
  }

  [[nodiscard]] Parts parts(std::uint32_t count) const {
    return {a.size(), count, [this](std::uint32_t row) { return pairs_in({row, row + 1}, {0, b.size()}); }};
  }
};

}  // namespace minima::vectors
