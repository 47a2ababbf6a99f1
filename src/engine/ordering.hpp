#pragma once

#include <cstdint>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/arcs.hpp"

namespace minima::engine {

// The operation behind the SQL function contract(); see paths::kOrderingName.
extern const Operation kOrderingOperation;

// Fills `first` and `heads`, which must be empty, with the Neighbours arrays of the graph that `arcs` describes.
Steps list_neighbours(const paths::Arcs& arcs, std::vector<std::int32_t>& first, std::vector<std::int32_t>& heads);

}  // namespace minima::engine
