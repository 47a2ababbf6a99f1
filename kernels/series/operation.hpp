#pragma once

#include <cstdint>
#include <memory>

#include "core/series/scanner.hpp"

namespace minima::series {

// These functions exist only where gpu::kBuiltWithCuda holds. They allocate at once all the device memory that they
// will need.

// Both return null for windows so large that one patch would hold the GPU for too long. `patch_windows` is the most
// windows along a side of a patch; 0 leaves that to the device.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
std::unique_ptr<Job> start_in_patches(const Question& question, Workers& workers, std::uint32_t patch_windows);

}  // namespace minima::series
