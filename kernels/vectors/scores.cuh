#pragma once

#include <cstdint>

#include "kernels/vectors/side.cuh"

namespace minima::vectors {

// The height and the width of the buffer for scores must be multiples of this.
inline constexpr std::uint32_t kScoreTile = 128;

// The scores of some rows against some columns, row by row.
struct ScoreBlock {
  DeviceVectors rows;
  DeviceVectors columns;
  float* scores;
  std::uint32_t pitch;
};

// Launches our own kernel. It computes l1 scores if the vectors have no `stored` form, and otherwise products.
void score_with_tiles(const ScoreBlock& block);

}  // namespace minima::vectors
