#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/paths/edges.hpp"

namespace minima::pg {

// The columns of an edge query. The first kIntegerColumns of them are integers.
inline constexpr std::array<std::string_view, 5> kEdgeColumns{"id", "source", "target", "cost", "reverse_cost"};
inline constexpr std::size_t kIntegerColumns = 3;

// Runs an edge query: id, source, target, cost and perhaps reverse_cost, found by name.
paths::EdgeList read_edges(const std::string& sql);

}  // namespace minima::pg
