#pragma once

#include <memory>

#include "core/job.hpp"

namespace minima::tours {

// Exists only where gpu::kBuiltWithCuda holds. Null for a tour that is not exact.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

}  // namespace minima::tours
