// Orders of contraction, by METIS's nested dissection.
//
// METIS cannot be interrupted, takes memory behind the engine's back, and keeps its random numbers and signal handlers
// in the process. So it runs in a child, the engine's own program with a flag, which a cancel kills and a limit holds.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/paths/hierarchy/elimination_tree.hpp"

namespace minima::engine {

// Each vertex's other neighbours, once each.
struct Neighbours {
  std::span<const std::int32_t> first;  // one more than there are vertices
  std::span<const std::int32_t> heads;
};

// The same neighbours give the same ranks. It throws lacks_small_separators() if a part of the graph shows that early.
std::vector<paths::Rank> dissect(Neighbours graph);

// With it the program runs dissect_input() and ends.
inline constexpr std::string_view kDissectFlag = "--dissect";

enum class Dissected : std::uint8_t { done, failed, no_separators, no_memory };

// Standard input is an Input: the most bytes to take, and the arrays of Neighbours. The ranks go to standard output.
Dissected dissect_input();

}  // namespace minima::engine
