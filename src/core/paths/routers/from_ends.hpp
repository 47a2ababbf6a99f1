// Many starts to few ends, with one backward search from each end in the place of a forward one from each start.
#pragma once

#include <memory>

#include "core/paths/routers/router.hpp"

namespace minima::paths {

// The problem must have its distinct_ends. On a contracted graph it serves costs alone.
std::unique_ptr<Routing> route_from_ends(const Problem& problem, Workers& workers);

}  // namespace minima::paths
