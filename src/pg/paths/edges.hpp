#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/paths/edges.hpp"

namespace minima::pg {

// Runs an edge query: id, source, target, cost and perhaps reverse_cost, found by name.
paths::EdgeList read_edges(const std::string& sql);

// Runs a query of source and target, found by name.
std::vector<std::pair<std::int64_t, std::int64_t>> read_pairs(const std::string& sql);

}  // namespace minima::pg
