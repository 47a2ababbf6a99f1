#pragma once

#include <span>

#include "core/job.hpp"
#include "core/slices/search.hpp"
#include "core/steps.hpp"

namespace minima::slices {

// Hands out the Overlap records of pairs that are known to match. A pair's records come together, in the order of
// Stretch: longest first.
Steps deliver_overlaps(Output& output, const Search& search, Workers& workers, std::span<const Match> pairs);

}  // namespace minima::slices
