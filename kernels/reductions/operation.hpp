#pragma once

#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"

namespace minima::reductions {

// Exists where gpu::kBuiltWithCuda holds.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

}  // namespace minima::reductions
