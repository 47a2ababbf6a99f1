#pragma once

#include <cstdint>

#include "core/series/filter.hpp"

namespace minima::series {

// All pointers are to device memory.
struct TileWork {
  Join join;
  const Tile* tiles;
  std::uint32_t tile_count;
  std::uint32_t* tiles_taken;  // 0 at the launch
  double* edges;               // edge_length for each warp
  std::uint32_t edge_length;   // at least a tile's rows

  // For each row.
  double* ceilings;
  Nearest* nearest;
  std::uint32_t* locks;  // zeroed
};

// How many take a tile each at the same time.
std::uint32_t warps_at_once();
void scan_tiles(const TileWork& work, std::uint32_t warps);

}  // namespace minima::series
