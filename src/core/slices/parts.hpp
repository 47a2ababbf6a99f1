#pragma once

#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The pairs of the search's part: a run of all its pairs, taken row by row, that holds an equal share of their
// work. It depends on the vectors' lengths and the slicing alone, so every machine cuts alike.
std::vector<Block> blocks_of_part(const Search& search);

}  // namespace minima::slices
