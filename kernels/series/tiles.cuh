#pragma once

#include <cstdint>

#include "core/series/filter.hpp"

namespace minima::series {

// All pointers are to device memory.
struct TileWork {
  Join join;
  const Tile* tiles;
  std::uint32_t tile_count;
  std::uint32_t* tiles_taken;  // the counter by which warps claim tiles; 0 at the launch
  double* edges;               // the sums that one strip passes to the next; edge_length for each warp
  std::uint32_t edge_length;   // at least the number of a tile's rows

  // These have an entry for each window of the row series.
  double* ceilings;
  Nearest* nearest;
  std::uint32_t* locks;  // zeroed
};

// The number of warps that the GPU runs at once, each on its own tile.
std::uint32_t warps_at_once(bool normalized);
void scan_tiles(const TileWork& work, std::uint32_t warps);

}  // namespace minima::series
