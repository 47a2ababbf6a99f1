#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

// The goals weak_components and strong_components. Components are those of the open roads; turn rules are ignored.
std::unique_ptr<Job> start_components(const Problem& problem);

}  // namespace minima::paths
