#pragma once

#include <span>

#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// Labels each state of a contracted graph with its cost from the seeds, or as unreached if that is over max_cost. This
// is PHAST (Delling, Goldberg, Nowatzyk and Werneck): it searches upward from the seeds, and then visits all ranks once
// in descending order, with no queue.
Steps sweep(const Graph& graph, Direction direction, std::span<const Access> seeds, double max_cost,
            std::span<Label> labels);

}  // namespace minima::paths
