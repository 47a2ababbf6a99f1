// The order in which a search for neighbours takes its pairs. A filter needs a tight reach for every vector, and a
// vector's reach follows the number of others that it has met. So each first meets a few, and then in each round about
// as many more as it has met so far. Only some k of a round's pairs then enter its heap.
#pragma once

#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"

namespace minima::slices {

// All pairs of the search, in pieces that are to be taken in order.
//
// Each round is cut into about `shares` pieces, which several cards can take. Each piece has a share of every vector's
// pairs, so that every card gets a reach for every vector.
std::vector<Blocks> widening_blocks(const Search& search, const Tuning& tuning, std::uint32_t shares);

}  // namespace minima::slices
