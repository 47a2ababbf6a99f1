// What the tests of the filter and of its codes share.
#pragma once

#include <utility>
#include <vector>

#include "core/slices/filter.hpp"
#include "unit/properties.hpp"
#include "unit/slices/devices.hpp"

namespace minima::testing {

class SlicesWithFilters : public SlicesOnDevice {
 protected:
  // By one filter for all pairs, with room for whatever survives.
  std::vector<slices::Match> filtered(const Question& question, slices::Filter filter) {
    const slices::Search search = search_for(question, slices::Goal::pairs);
    tuning().filter.sample_cost = 0;
    filter.limits.most_sum = search.options.most_sum(search.options.max_distance);
    filter.most_comparisons = slices::kUnbounded;
    filter.most_survivors = tuning().filter.most_survivors = 1 << 16;
    filter.most_matches = tuning().filter.most_matches = 1 << 16;
    const auto scanner = scanner_for(search);
    scanner->load().finish();
    std::vector<slices::Match> matches;
    RC_ASSERT(scanner->filter(whole_block(search), filter, matches));
    return by_pair(matches);
  }

  // What a scan finds, which the other tests hold to the reference. These questions would take the reference long.
  std::vector<slices::Match> scanned(const Question& question, slices::Goal goal) {
    const std::uint32_t max_side = std::exchange(tuning().filter.max_side, 0);
    const std::vector<slices::Match> found = records_of<slices::Match>(*start(question, goal));
    tuning().filter.max_side = max_side;
    ways() = {};
    return goal == slices::Goal::pairs ? by_pair(found) : found;
  }

  // The device's own costs and choices, in steps so small that these searches have many.
  void use_small_steps(const Question& question) {
    const slices::Search search = search_for(question, slices::Goal::pairs);
    tuning().step_cost = estimate(search, whole_block(search), tuning()).cost / 100;
    tuning().filter.sample_cost = 0;
    tuning().filter.most_samples = 4096;
    tuning().filter.match_cost = tuning().filter.offer_cost = 1000;
    tuning().filter.cost_per_ms = 0;
    tuning().packing_cost = tuning().filter.coding_cost = 8;
  }
};

}  // namespace minima::testing
