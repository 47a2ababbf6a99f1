#pragma once

#include <cstdint>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/arcs.hpp"

namespace minima::engine {

// The work of contract(); see paths::kOrderingName.
extern const Operation kOrderingOperation;

// Fills the empty arrays of Neighbours from the arcs of some roads.
Steps list_neighbours(const paths::Arcs& arcs, std::vector<std::int32_t>& first, std::vector<std::int32_t>& heads);

}  // namespace minima::engine
