#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/paths/problem.hpp"
#include "core/paths/waves.hpp"

namespace minima::paths {

// The workers take a search each. With `waves` they only turn its costs into records.
std::unique_ptr<Job> start_job(const Problem& problem, Workers& workers, std::unique_ptr<Waves> waves);

}  // namespace minima::paths
