#pragma once

#include "core/job.hpp"

namespace minima::vectors {

// Takes the input of a Search, and returns the records of its Goal.
extern const Operation kOperation;

}  // namespace minima::vectors
