#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

// The goals weak_components and strong_components. They are those of the open roads, whatever the turns.
std::unique_ptr<Job> start_components(const Problem& problem);

}  // namespace minima::paths
