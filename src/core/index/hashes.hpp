// Bounds for lookups of hashes. Those are no larger than codes would be, so their bounds are simply their distances.
//
// Cut the hashes into m *pieces* of 16 bits. If two are within r bits, then by the pigeonhole principle one of the
// first r mod m + 1 pieces is within r / m bits, or one of the others within one less. So a lookup with a radius need
// compare only the rows that a table of each piece lists under the values so near its own. This is multi-index hashing
// (Norouzi, Punjani and Fleet, 2012).
#pragma once

#include <vector>

#include "core/index/codes.hpp"
#include "core/index/lookup.hpp"

namespace minima::index {

// It may leave out rows that are beyond the question's `most`.
Steps bound_hashes(const Lookup& lookup, Workers& workers, std::vector<PlacedBound>& bounds);

}  // namespace minima::index
