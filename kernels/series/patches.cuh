#pragma once

#include <cstdint>

#include "core/series/filter.hpp"

namespace minima::series {

// All pointers are to device memory.
struct PatchWork {
  Join join;
  const Patch* patches;
  std::uint32_t patch_count;
  std::uint32_t* patches_taken;  // the counter by which warps claim patches; 0 at the launch
  double* edges;                 // the sums that one strip passes to the next; edge_length for each warp
  std::uint32_t edge_length;     // at least the number of a patch's rows

  // These have an entry for each window of the row series.
  double* ceilings;
  Nearest* nearest;
  std::uint32_t* locks;  // zeroed
};

// The number of warps that the GPU runs at once, each on its own patch.
std::uint32_t warps_at_once(bool normalized);
void scan_patches(const PatchWork& work, std::uint32_t warps);

}  // namespace minima::series
