#pragma once

#include <memory>
#include <string_view>

#include "core/input.hpp"
#include "core/job.hpp"

namespace minima::engine {

struct Registration {
  const Operation* operation = nullptr;
  // Null for an operation without a kernel, and in a build without CUDA. It may give null for a job that has no use for
  // one.
  std::unique_ptr<Job> (*start_on_gpu)(Input input, const Context& context) = nullptr;
  // Slow work that is done once, and so comes before the job waits for its turn. It is called until it returns
  // true, each time briefly. May be null.
  bool (*warm_up_gpu)(Input input) = nullptr;
};

const Registration& find_operation(std::string_view name);

}  // namespace minima::engine
