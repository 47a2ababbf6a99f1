#pragma once

#include <memory>
#include <string_view>

#include "core/job.hpp"
#include "core/paths/plan.hpp"

namespace minima::paths {

// Takes a Question, and returns the records of its Goal.
extern const Operation kOperation;

// Starts a job on the CPU with the given method, which must be one that the problem allows.
std::unique_ptr<Job> start_by_method(const Problem& problem, Workers& workers, Method method);

// The name of the operation that computes a contraction order. It takes a Question with nothing but its graph, and
// returns a Rank for each vertex. Only the engine implements it.
inline constexpr std::string_view kOrderingName = "ordering";

}  // namespace minima::paths
