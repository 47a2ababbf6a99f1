#pragma once

#include <functional>
#include <string>

#include "core/paths/edges.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Runs an edge query: id, source, target, cost and perhaps reverse_cost, found by name. `is_served` is as for a
// QueryReader.
paths::EdgeList read_edges(const std::string& sql, std::function<bool(Query* query)> is_served = nullptr);

}  // namespace minima::pg
