#pragma once

#include "core/job.hpp"

namespace minima::series {

// Takes a Question, and returns the Matches of its Goal.
extern const Operation kOperation;

}  // namespace minima::series
