#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/paths/problem.hpp"
#include "core/paths/routers/router.hpp"

namespace minima::paths {

// Starts a job in which each worker thread runs one search at a time. Its records come in the order of the searches.
std::unique_ptr<Job> start_job(const Problem& problem, Workers& workers, std::unique_ptr<Routing> routing);

}  // namespace minima::paths
