// Routes from many starts to few ends, with one backward search from each end instead of a full forward search from
// each start.
#pragma once

#include <memory>

#include "core/paths/routers/router.hpp"

namespace minima::paths {

// The problem's distinct_ends must be filled. On a contracted graph this method serves only the goal costs.
std::unique_ptr<Routing> route_from_ends(const Problem& problem, Workers& workers);

}  // namespace minima::paths
