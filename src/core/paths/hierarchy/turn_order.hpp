#pragma once

#include <span>
#include <vector>

#include "core/paths/hierarchy/elimination_tree.hpp"
#include "core/paths/network/turns.hpp"

namespace minima::paths {

// An order of contraction for the states of a graph with turns, from that of its vertices.
Steps rank_turns(const Roads& roads, const Turns& turns, std::span<const Rank> vertex_ranks, std::vector<Rank>& ranks);

}  // namespace minima::paths
