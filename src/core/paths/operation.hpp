#pragma once

#include "core/job.hpp"

namespace minima::paths {

// Takes a Question, and returns the records of its Goal.
extern const Operation kOperation;

}  // namespace minima::paths
