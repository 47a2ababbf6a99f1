#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices::seeds {

// The longest slice for a seeded search on the GPU. A single lane walks each head, so longer slices would hold up the
// card.
inline constexpr std::uint32_t kMostBytesOnGpu = 1 << 16;

// Defined only if gpu::kBuiltWithCuda is true. It allocates at once all the device memory that it will need.
std::unique_ptr<Finder> make_gpu_finder(const Search& search, Workers& workers, Room room = {});

}  // namespace minima::slices::seeds
