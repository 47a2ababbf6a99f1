#pragma once

#include <cstdint>
#include <memory>

#include "core/series/scanner.hpp"

namespace minima::series {

// These exist where gpu::kBuiltWithCuda holds. They take all the device memory that they will need at once.

// Null for windows so large that one tile would hold the GPU for too long. `tile_windows` is as for the CPU.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);
std::unique_ptr<Job> start_in_tiles(const Question& question, Workers& workers, std::uint32_t tile_windows);

}  // namespace minima::series
