#pragma once

#include <memory>
#include <string_view>

#include "core/job.hpp"
#include "core/paths/plan.hpp"

namespace minima::paths {

// Takes a Question, and returns the records of its Goal.
extern const Operation kOperation;

// On the CPU. The method must be one that the problem allows.
std::unique_ptr<Job> start_by_method(const Problem& problem, Workers& workers, Method method);

// Takes a Question with nothing but its graph, and returns a Rank for each vertex. Only the engine has it.
inline constexpr std::string_view kOrderingName = "ordering";

}  // namespace minima::paths
