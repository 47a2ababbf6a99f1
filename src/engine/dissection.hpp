// Orders a graph's vertices for a contraction hierarchy, by METIS's nested dissection.
//
// METIS cannot be interrupted, allocates memory that the engine's budget does not see, and has process-wide state: its
// random numbers and signal handlers. So it runs in a child process, which a cancel kills and whose memory a resource
// limit bounds. The child is the engine's own program, run with kDissectFlag.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/paths/hierarchy/elimination_tree.hpp"

namespace minima::engine {

// A graph as adjacency arrays, without self-loops or repeated neighbours.
struct Neighbours {
  std::span<const std::int32_t> first;  // where each vertex's list starts in `heads`, and then the end
  std::span<const std::int32_t> heads;
};

// The value is how many separators METIS tries at each level. Three, rather than one, make searches a tenth faster.
enum class Effort : std::uint8_t { quick = 1, best = 3 };

// Returns each vertex's rank, and is deterministic. Throws lacks_small_separators() early if a sample of the graph has
// no small separator.
std::vector<paths::Rank> dissect(Neighbours graph, Effort effort = Effort::best);

// With this flag the program runs dissect_input() and exits.
inline constexpr std::string_view kDissectFlag = "--dissect";

enum class Dissected : std::uint8_t { done, failed, no_separators, no_memory };

// The child's main function. Standard input is an Input with the memory limit in bytes, the Effort and the two
// arrays of Neighbours. The ranks go to standard output.
Dissected dissect_input();

}  // namespace minima::engine
