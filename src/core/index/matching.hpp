// Lookups by slices. They run the searches of core/slices, with the value as the one row of a.
#pragma once

#include <memory>
#include <vector>

#include "core/index/lookup.hpp"
#include "core/slices/search.hpp"

namespace minima::index {

// A search of the value against all live rows.
struct Matcher final : Immovable {
  explicit Matcher(const Lookup& lookup);

  OneVector value;
  LiveRows rows;
  slices::Search search;
  std::vector<std::shared_ptr<Resident>> forms;  // which the job reads, and so must be built first
  std::unique_ptr<Job> job;                      // gives the search's pairs, as slices::Match
};

// Returns null for a seeded lookup if the segments' seed tables fit in memory. find_matching() then uses those tables
// in place of a search of all rows.
std::unique_ptr<Matcher> make_cpu_matcher(const Lookup& lookup, Workers& workers);

Steps find_matching(Output& output, const Lookup* lookup, std::unique_ptr<Matcher> matcher, Workers* workers);

}  // namespace minima::index
