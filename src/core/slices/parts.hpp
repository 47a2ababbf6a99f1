// The parts of a slice search. They depend on the vectors' lengths and the slicing alone.
#pragma once

#include <cstdint>
#include <vector>

#include "core/parts.hpp"
#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

Parts parts_of(const Search& search, std::uint32_t count);

// A part's pairs, which are consecutive in row-major order. It may begin and end inside a row.
std::vector<Block> blocks_of(const Search& search, const Parts& parts, std::uint32_t part);

inline std::vector<Block> blocks_of_part(const Search& search) {
  return blocks_of(search, parts_of(search, search.options.parts), search.options.part);
}

// Cuts the blocks into pieces for that many cards, some for each so that they end together.
std::vector<Blocks> pieces_for(const Search& search, Blocks blocks, std::size_t cards);

}  // namespace minima::slices
