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

// The methods of costs.hpp. `subblock` is a part of the cells' block, and each function lowers its cells to the least
// grades found there. Tiles and diagonals take the pairs with slices of the full size. scan_direct takes the pairs that
// the subblock's method leaves over.
void scan_tiles(const Cells& cells, const Block& subblock);
void scan_diagonals(const Cells& cells, const Block& subblock);
void scan_direct(const Cells& cells, const PlannedBlock& subblock);

// `count` consecutive runs of these vectors. The list begins at run number `first` of the first vector.
struct RunList {
  Range vectors;
  std::uint32_t first;
  std::uint32_t count;
  std::vector<std::uint8_t> codes{};  // of each, if they are runs of means
};

// Writes the codes of means.hpp for one run, and for all of a list.
void code_means(Runs runs, Axis axis, const std::uint8_t* run, std::uint8_t* codes);
void code_means(const Corpus& corpus, Slicing slicing, Runs runs, Axis axis, RunList& list);

// The two ways to find survivors: compare all runs with all, or look rows up in a join's table.
void compare_runs(const Search& search, const Filter& filter, const RunList& rows, const RunList& columns,
                  SurvivorList& survivors);
void look_up(const Search& search, const Filter& filter, const Substrings& substrings, const JoinTable& table,
             Range rows, SurvivorList& survivors);

// Returns each survivor's closest slice pair, if that is within the limit.
std::vector<Match> verify(const Search& search, const Filter& filter, std::span<const Survivor> survivors);

// Sums the differences of `size` bytes, which is at most kMaxSliceBytes.
using SumFunction = std::uint32_t (*)(const std::uint8_t* a, const std::uint8_t* b, std::size_t size);
SumFunction sum_function(Metric metric);

// Whether a slice of the full size reaches min_activity.
bool is_active(const Options& options, const std::uint8_t* slice);

// Sums the differences of a and b over each prefix in `lengths`, which ascend. Stores the sums that are at most
// `most_sum`, and returns how many those are.
std::size_t sum_prefixes(Metric metric, const std::uint8_t* a, const std::uint8_t* b,
                         std::span<const std::uint32_t> lengths, std::uint32_t most_sum, std::span<std::uint32_t> sums);

}  // namespace minima::slices::simd
