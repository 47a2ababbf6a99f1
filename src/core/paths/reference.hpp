// Shortest paths by the definition. The fast code must give the same bits.
#pragma once

#include <cstdint>
#include <map>
#include <span>

#include "core/paths/builder.hpp"

namespace minima::paths::reference {

// The least cost of each vertex that the starts lead to, by vertex id.
std::map<std::int64_t, double> costs_from(std::span<const EdgeRow> rows, bool directed,
                                          std::span<const std::int64_t> starts);

}  // namespace minima::paths::reference
