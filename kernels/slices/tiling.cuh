// What the kinds of tile kernel share: their arguments.
#pragma once

#include <cstdint>

#include "core/slices/block.hpp"
#include "kernels/slices/packing.cuh"
#include "kernels/slices/sums.cuh"
#include "kernels/slices/survivors.cuh"

namespace minima::slices {

inline constexpr std::uint32_t kLaneRows = 8;
inline constexpr std::uint32_t kWarps = gpu::kBlockThreads / gpu::kWarpLanes;

// The work of one kernel launch: all these rows against all these columns.
struct Tiling {
  Packed rows;
  Packed columns;
  std::uint32_t words;  // in each row and column
  bool within_one_corpus;
  bool has_column_limits;
  std::uint32_t rounds = 1;  // tiles that a warp takes in turn
};

// The cells that a scan lowers, and which slice pairs it must leave out.
struct CellTarget {
  Grade* grades;
  Range a;
  Range b;
  Band band;  // on the tags' places
  bool has_band;
  bool has_silence;

  [[nodiscard]] __device__ bool is_in_band(std::uint32_t row_place, std::uint32_t column_place) const {
    return column_place - row_place - band.least < band.size();
  }
};

// These are in word_tiles.cu, and serve any metric.
void lower_cells_by_words(Tiling tiling, const CellTarget& target, Metric metric, std::uint32_t multiprocessors);
void list_survivors_by_words(Tiling tiling, const SurvivorSink& sink, Metric metric, std::uint32_t multiprocessors);

// These are in bit_tiles.cu. They serve a metric that is a bit product, if the card has those.
BitProducts bit_products_of_card();
void lower_cells_by_bits(Tiling tiling, const CellTarget& target, std::uint32_t multiprocessors);
void list_survivors_by_bits(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors);
// This one is in hopper/.
void list_survivors_by_warpgroups(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors);

template <std::uint32_t kCount>
__device__ __forceinline__ void load_terms(std::int32_t (&terms)[kCount], const std::int32_t* from) {
#pragma unroll
  for (std::uint32_t i = 0; i < kCount; i += 4) {
    const int4 four = __ldg(reinterpret_cast<const int4*>(from + i));
    terms[i] = four.x;
    terms[i + 1] = four.y;
    terms[i + 2] = four.z;
    terms[i + 3] = four.w;
  }
}

}  // namespace minima::slices
