// With a limit on the distance, most slice pairs need not be summed. A *filter* rules them out by a proof, that of
// substrings.hpp or of runs.hpp, which those of means.hpp and unary.hpp can extend. It lists the *survivors*. Those are
// summed exactly, and give a list of matches.
//
// Whether that beats a scan depends on the data. A sample predicts it, and each block has a budget of survivors. A
// block that exceeds its budget is given up early, and is then cut smaller or scanned. So a filter can cost time but
// never a result.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/runs.hpp"
#include "core/slices/sample.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The limits on the sums of a block's pairs. In a search for neighbours, a pair is of use only within the reach of a
// heap that it is offered to. It also runs on the GPU.
struct Limits {
  std::uint32_t most_sum = 0;
  const Match* heaps = nullptr;  // which the scanner sets, if it keeps any

  // The reach times the size is whole but for rounding, unless it is that of a shorter vector.
  static constexpr std::uint32_t lowered(std::uint32_t limit, double reach, const Options& options) {
    const double sum = (reach * options.slicing.size_bytes) + 0x1p-10;
    return sum < limit ? static_cast<std::uint32_t>(sum) : limit;
  }

  [[nodiscard]] constexpr std::uint32_t of(const Options& options, std::uint32_t a) const {
    return heaps == nullptr ? most_sum : lowered(most_sum, heaps[std::uint64_t{a} * options.k].distance, options);
  }
  [[nodiscard]] constexpr bool has_column_limits(const Search& search) const {
    return heaps != nullptr && search.within_one_corpus;
  }
  [[nodiscard]] constexpr std::uint32_t of_pair(const Search& search, std::uint32_t a, std::uint32_t b) const {
    return std::max(of(search.options, a), has_column_limits(search) ? of(search.options, b) : 0);
  }
};

// How to filter one block. It covers the pairs in which both vectors have slices of the full size.
struct Filter {
  Runs a{};
  Runs b{};
  // Whether to use the join. Each vector then has at most one run, its whole slice, and two vectors are compared only
  // if they have an equal substring.
  bool joins = false;
  Limits limits{};
  // The budget: the block is given up once it exceeds any of these three.
  std::uint32_t most_comparisons = 0;  // of a join
  std::uint32_t most_survivors = 0;
  std::uint32_t most_matches = 0;
};

struct FilterWork {
  Filter filter;
  double cost = 0;
  double saving = 0;          // compared with a scan
  bool fits = true;           // whether it fits one step, and the device's memory
  bool leaves_short = false;  // some pairs have a vector shorter than the size, and still need a scan
};

// Whether the search can be filtered at all. Above all it needs a limit: max_distance, or the distances of the
// neighbours found so far.
bool may_filter(const Search& search, const Tuning& tuning);

// Chooses the filters of one search.
class FilterChooser {
 public:
  // With `reaches`, the forecasts for neighbours follow each vector's own reach.
  FilterChooser(const Search& search, const Tuning& tuning, Sample::Reaches reaches = nullptr);

  [[nodiscard]] bool may_choose() const { return sample_pairs_ > 0 && credit_ > 0; }

  // The cheapest filter for the pairs up to this distance, if any is clearly cheaper than a scan.
  std::optional<FilterWork> cheapest(const Block& block, double limit);

  // Like cheapest(), but only while there is *credit* left; a filter that fits a step must also cost no more than that.
  // The credit starts as a small share of the search's cost. It grows by what filters save, and shrinks by the time
  // lost on those that were given up.
  std::optional<FilterWork> choose(const Block& block, double limit);
  // Of any block that is done, by a filter or a scan.
  void count_pairs(double pairs) { done_pairs_ += pairs; }
  void count_success(const FilterWork& work) { credit_ += work.saving; }
  void count_failure(double ms) { credit_ -= ms * tuning_.filter.cost_per_ms; }

 private:
  Sample& sample(std::uint32_t most_sum);
  [[nodiscard]] double matches_in(const Block& block, std::uint32_t most_sum) const;

  const Search* search_;
  Tuning tuning_;
  Sample::Reaches reaches_;
  double done_pairs_ = 0;
  double sampled_after_pairs_ = 0;
  double cell_cost_ = 0;  // in a scan
  double credit_ = 0;
  std::uint32_t sample_pairs_ = 0;
  std::optional<Sample> sample_;
};

}  // namespace minima::slices
