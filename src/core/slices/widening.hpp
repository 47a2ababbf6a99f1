// The order in which a search for neighbours takes its pairs. A filter needs a tight reach for every vector, and a
// vector's reach follows the number of others that it has met. So each first meets a few, and then in each round about
// as many more as it has met so far. Only some k of a round's pairs then enter its heap.
#pragma once

#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"

namespace minima::slices {

// All pairs of the search, with the first block last, as a Planner takes them.
std::vector<Block> widening_blocks(const Search& search, const Tuning& tuning);

}  // namespace minima::slices
