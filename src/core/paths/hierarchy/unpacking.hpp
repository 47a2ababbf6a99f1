#pragma once

#include <vector>

#include "core/paths/hierarchy/climbs.hpp"

namespace minima::paths {

// Unpacks the shortcuts of the route through a meeting, and lists its states. No state occurs twice. `states` must be
// empty.
Steps unpack_route(const Graph& graph, const Climbs& start, const Climbs& end, Meeting meeting,
                   std::vector<State>& states);

}  // namespace minima::paths
