// The kernel for segments that fit in one tile. Each segment is reduced by a team of 1 to 32 lanes of a warp, which all
// end up with its minimum. Memory bandwidth limits it, or for narrow segments of bytes the instruction issue rate.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>

#include "kernels/reductions/tile.cuh"

namespace minima::reductions {

// How a block's threads share the segments of its tile.
struct Teams {
  std::uint32_t tile_segments;
  std::uint32_t lane_bits;  // log2 of the number of lanes in a team
  std::uint32_t in_a_row;   // neighbouring segments that a team takes, one after another
};

// Chooses enough lanes per team to keep a block's threads busy, and to limit shared-memory bank conflicts between the
// teams of a warp. Short segments of bytes also conflict less if the teams start a whole number of banks apart.
inline Teams teams_for(std::uint32_t width_bytes, std::uint32_t element_bytes) {
  constexpr std::uint32_t kBankBytes = 4;
  constexpr std::uint32_t kBankRowBytes = 128;
  const std::uint32_t tile_segments = kTileBytes / width_bytes;
  const std::uint32_t teams_in_a_bank = element_bytes == 1 ? 2 : 4;  // bytes take four times the loads
  const std::uint32_t for_banks =
      std::gcd(width_bytes, kBankRowBytes) / (std::max(element_bytes, kBankBytes) * teams_in_a_bank);
  const std::uint32_t lanes =
      std::clamp(std::max(std::bit_floor(kBlockThreads / tile_segments), for_banks), 1U, gpu::kWarpLanes);
  const std::uint32_t in_a_row = kBankBytes / std::gcd(width_bytes, kBankBytes);
  return {.tile_segments = tile_segments,
          .lane_bits = static_cast<std::uint32_t>(std::countr_zero(lanes)),
          .in_a_row = tile_segments >= in_a_row * kBlockThreads ? in_a_row : 1};
}

template <class T>
__device__ void store_minimum(const Problem<T>& problem, std::uint32_t segment, Minimum<T> least) {
  if constexpr (sizeof(T) > 1) {
    problem.minima[segment] = least;
  } else if (problem.packed_minima != nullptr) {
    problem.packed_minima[segment] = {.value = least.value, .position = static_cast<std::uint8_t>(least.position)};
  } else {  // an assignment would write the value and the position apart, and leave out the padding between them
    reinterpret_cast<uint2&>(problem.minima[segment]) = {least.value, least.position};
  }
}

// All lanes of a warp must call this together. A team whose segment lies past the tile's elements writes nothing.
template <Goal G, class T>
__device__ void reduce_in_team(const Problem<T>& problem, const Tile<T>& tile, Range elements, std::uint32_t segment,
                               std::uint32_t lanes) {
  const std::uint32_t start = segment * problem.width;
  const bool real = start < elements.end;
  const Share share{.first = threadIdx.x & (lanes - 1),
                    .stride = lanes,
                    .length = real ? elements.piece(start, problem.width).size() : 0};
  Minimum<T> least{};
  if (real) least = least_of(tile.at(start), share);
  least = least_of_team(least, lanes);
  if constexpr (G == Goal::minima) {
    if (real && share.first == 0) store_minimum(problem, segment, least);
  } else {
    __syncwarp();
    replace<G>(problem, tile.at(start), start, share, least.value);
  }
}

template <Goal G, class T>
__global__ void reduce_narrow(const Problem<T> problem, const Teams teams) {
  const std::uint32_t first_segment = blockIdx.x * teams.tile_segments;
  const Range elements =
      Range{.begin = 0, .end = problem.count}.piece(first_segment * problem.width, teams.tile_segments * problem.width);
  const Tile<T> tile(elements);
  tile.load(problem.data);

  const std::uint32_t in_a_row = sizeof(T) == 1 ? teams.in_a_row : 1;
  const auto first_of_thread = [&](std::uint32_t thread) { return (thread >> teams.lane_bits) * in_a_row; };
  const std::uint32_t first_of_warp = first_of_thread(threadIdx.x / gpu::kWarpLanes * gpu::kWarpLanes);
  for (std::uint32_t round = 0; (round + first_of_warp) * problem.width < elements.size();
       round += first_of_thread(kBlockThreads)) {
#pragma unroll 1
    for (std::uint32_t i = 0; i < in_a_row; ++i) {
      reduce_in_team<G>(problem, tile, elements, first_segment + round + first_of_thread(threadIdx.x) + i,
                        1U << teams.lane_bits);
    }
  }
  if constexpr (G != Goal::minima) tile.store(problem.elements);
}

}  // namespace minima::reductions
