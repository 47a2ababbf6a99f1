#pragma once

#include <memory>

#include "core/job.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices::seeds {

// One lane walks a head, which for longer slices would hold up the card.
inline constexpr std::uint32_t kMostBytesOnGpu = 1 << 16;

// This exists where gpu::kBuiltWithCuda holds. It takes all the device memory that it will need at once.
std::unique_ptr<Finder> make_gpu_finder(const Search& search, Workers& workers, Room room = {});

}  // namespace minima::slices::seeds
