#pragma once

#include <span>
#include <vector>

#include "core/paths/hierarchy/elimination_tree.hpp"
#include "core/paths/network/turns.hpp"

namespace minima::paths {

// Derives a contraction order for the states of a graph with turns from the order of its vertices.
Steps rank_turns(const Roads& roads, const Turns& turns, std::span<const Rank> vertex_ranks, std::vector<Rank>& ranks);

}  // namespace minima::paths
