#pragma once

#include "core/job.hpp"

namespace minima::series {

// Takes a Question, and returns the Matches of its Goal.
extern const Operation kOperation;

// The time that a card takes for a pair of a profile, and for a sample of a window in a pattern search.
double gpu_ms_per_pair(CardSpeed card);
double gpu_ms_per_sample(CardSpeed card);

}  // namespace minima::series
