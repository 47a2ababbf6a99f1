// The ways in to a reduction.
#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/reductions/reduction.hpp"

namespace minima::reductions {

// Takes the input of a Reduction, and returns the records of its Goal.
extern const Operation kOperation;

// The same on the calling thread, from data that stays where it is.
std::unique_ptr<Job> start_on_this_thread(const Reduction& reduction);

}  // namespace minima::reductions
