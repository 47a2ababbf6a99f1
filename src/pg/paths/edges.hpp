#pragma once

#include <string>

#include "core/paths/edges.hpp"

namespace minima::pg {

// Runs an edge query: id, source, target, cost and perhaps reverse_cost, found by name.
paths::EdgeList read_edges(const std::string& sql);

}  // namespace minima::pg
