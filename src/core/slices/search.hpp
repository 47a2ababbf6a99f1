#pragma once

#include <cstdint>
#include <limits>

#include "core/corpus.hpp"
#include "core/input.hpp"
#include "core/job.hpp"
#include "core/slices/band.hpp"
#include "core/slices/metric.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

enum class Goal : std::uint8_t {
  pairs,      // Match records in no particular order
  neighbors,  // Match records, by a and then nearest first
  matrix,     // floats: the upper triangle, row after row, with NaN for no distance
  groups,     // Member records, in the order of the vectors
  closest,    // one Match record, the least of all pairs, or none
  overlaps,   // Overlap records, with each pair's together
};

// The size of an *item*: one 32-bit value of a fingerprint. Seeds are equal items.
inline constexpr std::uint32_t kItemBytes = 4;

// Activity compares each byte with the one this far before it.
inline constexpr std::uint32_t kActivityLag = 4;

struct Options {
  Goal goal = Goal::pairs;
  Slicing slicing{};
  Metric metric = Metric::l1;
  Band lags{};
  double min_activity = 0;
  // Only the slice pairs that hold a seed, as seeds/index.hpp defines it.
  bool seeded = false;
  double max_distance = std::numeric_limits<double>::infinity();
  std::uint32_t k = 1;
  std::uint32_t part = 0;
  std::uint32_t parts = 1;
  // Whether the job holds the search for a batch job, as in core/held.hpp; only for pairs and neighbours. `part` and
  // `parts` are then ignored, since each request names its own. Each part then returns the final neighbours of its
  // rows.
  bool held = false;
  // Compares whole vectors, which all have one length; the caller need not know it yet. Each vector is one slice,
  // whatever `slicing` says, and max_distance bounds the sum of the differences. Results still report the mean.
  bool whole_vectors = false;

  bool operator==(const Options&) const = default;

  // Whether the search keeps a heap of the k nearest so far for each vector of a.
  [[nodiscard]] constexpr bool keeps_heaps() const { return goal == Goal::neighbors || goal == Goal::closest; }

  [[nodiscard]] constexpr bool can_be_seeded() const {
    return slicing.shift_bytes == kItemBytes && slicing.size_bytes % kItemBytes == 0;
  }

  // The greatest sum that slices of the full size can have within a distance, which is not negative.
  [[nodiscard]] std::uint32_t most_sum(double distance) const;

  // Whether a slice is *active*, which means that it reaches min_activity; otherwise it is *silent*. changes(n) must
  // return the sum of |x[i + kActivityLag] - x[i]| over the slice's first n bytes.
  template <class Changes>
  [[nodiscard]] [[gnu::always_inline]] constexpr bool is_active(std::uint32_t size_bytes,
                                                                const Changes& changes) const {
    if (min_activity == 0) return true;
    if (size_bytes <= kActivityLag) return false;
    const std::uint32_t count = size_bytes - kActivityLag;
    return static_cast<double>(changes(count)) / count >= min_activity;
  }
};

void check_slice_bytes(std::uint32_t size_bytes);

// All that defines one search. As a job's input it is the Options, then one corpus or two.
struct Search {
  Options options;
  Corpus a;
  Corpus b;
  bool within_one_corpus = false;  // then b is a, and only pairs with a < b count
  Band band{};                     // the lags, in slices

  // These three reduce the slice size and k to what the vectors allow, which changes no result. They also check the
  // limits.
  static Search within(const Options& options, const Corpus& corpus);
  static Search between(const Options& options, const Corpus& a, const Corpus& b);
  static Search read(Input input, const Context& context);

  // The same search with a and b exchanged. Only for a search between two corpora.
  [[nodiscard]] Search mirrored() const;

  [[nodiscard]] constexpr bool counts(std::uint32_t index_a, std::uint32_t index_b) const {
    return !within_one_corpus || index_a < index_b;
  }

  // Roughly the fraction of all pairs of a and b that one job compares.
  [[nodiscard]] double share_of_cells() const { return (within_one_corpus ? 0.5 : 1.0) / options.parts; }

  [[nodiscard]] constexpr Slicing slicing_of(std::uint32_t index_a, std::uint32_t index_b) const {
    return options.slicing.for_pair(a.length(index_a), b.length(index_b));
  }

  [[nodiscard]] constexpr bool has_full_size(std::uint32_t index_a, std::uint32_t index_b) const {
    return slicing_of(index_a, index_b).size_bytes == options.slicing.size_bytes;
  }
};

}  // namespace minima::slices
