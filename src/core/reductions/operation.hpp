// The entry points of a reduction on the CPU.
#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/reductions/reduction.hpp"

namespace minima::reductions {

// Takes the input of a Reduction, and returns the records of its Goal.
extern const Operation kOperation;

// Runs the same job on the calling thread, and reads the data where it is rather than from a job's input.
std::unique_ptr<Job> start_on_this_thread(const Reduction& reduction);

}  // namespace minima::reductions
