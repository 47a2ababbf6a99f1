#include "core/job.hpp"
#include "kernels/runtime.cuh"

namespace minima::engine {

// That spoils the context for good.
std::unique_ptr<Job> write_to_illegal_address(Input /*input*/, const Context& /*context*/) {
  gpu::launch(gpu::fill_array<int>, 1, static_cast<int*>(nullptr), std::size_t{1}, 0);
  gpu::wait_for_kernels();
  return nullptr;
}

}  // namespace minima::engine
