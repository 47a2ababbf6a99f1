#pragma once

#include <span>

#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// Labels all states of a contracted graph that are within max_cost of the seeds, and the others as unreached. It climbs
// from the seeds and then goes down all ranks once, with no queue: PHAST, by Delling, Goldberg, Nowatzyk and Werneck.
Steps sweep(const Graph& graph, Direction direction, std::span<const Access> seeds, double max_cost,
            std::span<Label> labels);

}  // namespace minima::paths
