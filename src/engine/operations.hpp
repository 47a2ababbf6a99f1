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
};

const Registration& find_operation(std::string_view name);

}  // namespace minima::engine
