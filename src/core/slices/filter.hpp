// With a limit on the distance, most slice pairs need not be summed. A *filter* rules them out by a proof, that of
// runs.hpp or of substrings.hpp, and lists the *survivors*. Those are summed exactly, and give a list of matches.
//
// Whether that beats a scan depends on the data. A sample predicts it, and each block has a budget of survivors. A
// block that exceeds its budget is given up early, and is then cut smaller or scanned. So a filter can cost time but
// never a result.
#pragma once

#include <cstdint>
#include <optional>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/runs.hpp"
#include "core/slices/sample.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// How to filter one block. It covers the pairs in which both vectors have slices of the full size.
struct Filter {
  Runs a{};
  Runs b{};
  // Whether to use the join. Each vector then has at most one run, its whole slice, and two vectors are compared only
  // if they have an equal substring.
  bool joins = false;
  std::uint32_t most_sum = 0;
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
  FilterChooser(const Search& search, const Tuning& tuning);

  [[nodiscard]] bool may_choose() const { return sample_pairs_ > 0; }

  // The cheapest filter for the pairs up to this distance, if any is clearly cheaper than a scan.
  std::optional<FilterWork> cheapest(const Block& block, double limit);

  // Like cheapest(), but only while there is *credit* left; a filter that fits a step must also cost no more than that.
  // The credit starts as a small share of the search's cost. It grows by what filters save, and shrinks by the time
  // lost on those that were given up.
  std::optional<FilterWork> choose(const Block& block, double limit);
  void count_success(const FilterWork& work) { credit_ += work.saving; }
  void count_failure(double ms) { credit_ -= ms * tuning_.filter.cost_per_ms; }

 private:
  Sample& sample();

  const Search* search_;
  Tuning tuning_;
  double credit_ = 0;
  std::uint32_t sample_pairs_ = 0;
  std::optional<Sample> sample_;
};

}  // namespace minima::slices
