// The work of one CPU thread, with the widest vector instructions that the processor has.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/join.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/survivor_list.hpp"

namespace minima::slices::simd {

// The methods of costs.hpp. Each lowers the cells of `piece`, which lies within their block, to its best keys.
// The first two take the pairs of the full size, and the third those that the piece's method leaves.
void scan_tiles(const Cells& cells, const Block& piece);
void scan_diagonals(const Cells& cells, const Block& piece);
void scan_direct(const Cells& cells, const PlannedBlock& piece);

// `count` runs of these vectors, from the run with the number `first` in the first of them.
struct RunList {
  Range vectors;
  std::uint32_t first;
  std::uint32_t count;
};

// The two ways to find survivors.
void compare_runs(const Search& search, const Filter& filter, const RunList& rows, const RunList& columns,
                  SurvivorList& survivors);
void look_up(const Search& search, const Filter& filter, const Pieces& pieces, const JoinTable& table, Range rows,
             SurvivorList& survivors);

// For each survivor that has any, the closest of its slice pairs within the limit.
std::vector<Match> verify(const Search& search, const Filter& filter, std::span<const Survivor> survivors);

// The sum of the differences of up to kMaxSliceBytes.
using SumFunction = std::uint32_t (*)(const std::uint8_t* a, const std::uint8_t* b, std::size_t size);
SumFunction sum_function(Metric metric);

// For a slice of the full size.
bool is_active(const Options& options, const std::uint8_t* slice);

// Sums the first bytes of a and b up to each of the ascending lengths. Returns how many sums are at most `most_sum`,
// and stores those.
std::size_t sum_prefixes(Metric metric, const std::uint8_t* a, const std::uint8_t* b,
                         std::span<const std::uint32_t> lengths, std::uint32_t most_sum, std::span<std::uint32_t> sums);

}  // namespace minima::slices::simd
