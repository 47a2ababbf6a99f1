#pragma once

#include "core/job.hpp"

namespace minima::series {

// Takes a Question, and returns the Matches of its Goal.
extern const Operation kOperation;

// The time that the engine's card takes for a pair of a profile, and for a sample of a window in a pattern search.
double gpu_ms_per_pair();
double gpu_ms_per_sample();

}  // namespace minima::series
