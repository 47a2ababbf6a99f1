#pragma once

#include <cstdint>

#include "kernels/vectors/side.cuh"

namespace minima::vectors {

// The room for scores is a multiple of this on either side.
inline constexpr std::uint32_t kScoreTile = 128;

// The scores of some rows against some columns, row by row.
struct ScoreBlock {
  DeviceVectors rows;
  DeviceVectors columns;
  float* scores;
  std::uint32_t pitch;
};

// Launches our own kernel: l1 where the vectors have no stored form, and otherwise products.
void score_with_tiles(const ScoreBlock& block);

}  // namespace minima::vectors
