#pragma once

#include <cstdint>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/arcs.hpp"
#include "engine/dissection.hpp"

namespace minima::engine {

// The operation behind the SQL function contract(); see paths::kOrderingName.
extern const Operation kOrderingOperation;

// The memory that find_order() takes.
std::uint64_t bytes_to_order(const paths::Arcs& arcs);
// Has METIS find each vertex's rank, and sets `ranks` only at the end. May throw paths::lacks_small_separators().
Steps find_order(const paths::Arcs& arcs, Effort effort, std::vector<paths::Rank>& ranks);

// Fills `first` and `heads`, which must be empty, with the Neighbours arrays of the graph that `arcs` describes.
Steps list_neighbours(const paths::Arcs& arcs, std::vector<std::int32_t>& first, std::vector<std::int32_t>& heads);

}  // namespace minima::engine
