// A search of slices with lookups' values as the rows of a, and an index's live rows as b. Setting it up and reading b
// take most of its time. So while one runs, the lookups that arrive with the same options gather for the next.
#pragma once

#include <memory>
#include <vector>

#include "core/index/lookup.hpp"
#include "core/slices/search.hpp"

namespace minima::index {

struct StartedSearch {
  std::vector<std::shared_ptr<Resident>> forms;  // which the job reads, and so must be built first
  std::unique_ptr<Job> job;                      // gives the search's pairs, as slices::Match
};

// How a device starts a search whose b has that version's segments.
using StartSearch = StartedSearch (*)(const Version& version, const slices::Search& search, Workers& workers);

StartedSearch start_search_on_cpu(const Version& version, const slices::Search& search, Workers& workers);

// About how many pairs of slices a lookup compares.
double slice_pairs_of(const Lookup& lookup);
// Whether a lookup ends so soon on that device that others may wait for it.
bool is_brief(const Lookup& lookup, Device device);

// Gives the lookup its matches. It may give it a later version too, whose rows those are.
Steps search_all_rows(Lookup& lookup, StartSearch start, bool may_share, Workers& workers, std::vector<Hit>& hits);

}  // namespace minima::index
