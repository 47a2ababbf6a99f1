#pragma once

#include <cstdint>

#include "core/vectors/filter.hpp"
#include "core/vectors/search.hpp"
#include "kernels/vectors/scores.cuh"

namespace minima::vectors {

// Where a block's results go.
struct Results {
  Match* matches;        // the heaps of the block's rows, or room for all its pairs
  std::uint32_t* count;  // how many pairs were selected; they come in no particular order
};

// Launches the filter over the block's scores, and the exact distances of what passes. The kernel does not read the
// corpora of `search`, so they may point to host memory.
void select(const Search& search, const Filter& filter, const ScoreBlock& block, const Results& results);

}  // namespace minima::vectors
