#pragma once

#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"

namespace minima::index {

// Defined only if gpu::kBuiltWithCuda is true. Lookups by hashes or by seeds still run on the CPU.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
std::unique_ptr<Job> update_on_gpu(Input input, const Context& context);

}  // namespace minima::index
