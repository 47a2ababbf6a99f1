#pragma once

#include <memory>
#include <string_view>

#include "core/input.hpp"
#include "core/job.hpp"

namespace minima::engine {

struct Registration {
  const Operation* operation = nullptr;
  // Null for an operation without GPU code, and in a build without CUDA. The function may also return null, for a job
  // that has no use for the GPU, which then runs on the CPU.
  std::unique_ptr<Job> (*start_on_gpu)(Input input, const Context& context) = nullptr;
  // Slow one-time setup; may be null. It precedes the job, since freeing a cancelled job's memory would wait for it.
  Steps (*warm_up_gpu)(Input input, const Context& context) = nullptr;
};

const Registration& find_operation(std::string_view name);

}  // namespace minima::engine
