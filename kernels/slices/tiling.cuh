// What the two kinds of tile kernel share: their arguments, and how they list survivors.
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

// These are in bit_tiles.cu. They serve a metric that is a bit product, if card_has_bit_products().
bool card_has_bit_products();
void lower_cells_by_bits(Tiling tiling, const CellTarget& target, std::uint32_t multiprocessors);
void list_survivors_by_bits(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors);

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

// Lists a survivor for each pair (i, j) of a lane's 8 rows and 8 columns for which survives(i, j) holds. Returns false
// if that exceeds the budget.
template <class Survives>
__device__ __forceinline__ bool list_survivors(const SurvivorSink& sink, const Tag* rows, const Tag* columns,
                                               const Survives& survives) {
  std::uint64_t bits = 0;
#pragma unroll
  for (std::uint32_t bit = 0; bit < 64; ++bit) bits |= survives(bit / 8, bit % 8) ? std::uint64_t{1} << bit : 0;
  if (bits == 0) return true;

  const auto count = static_cast<std::uint32_t>(__popcll(bits));
  std::uint32_t next = atomicAdd(sink.count, count);
  if (next + count > sink.most) return false;
  for (; bits != 0; bits &= bits - 1) {
    const int bit = __ffsll(static_cast<long long>(bits)) - 1;
    const Tag row = rows[bit / 8];
    const Tag column = columns[bit % 8];
    sink.survivors[next++] = {.a = row.vector, .b = column.vector, .place_a = row.place, .place_b = column.place};
  }
  return true;
}

}  // namespace minima::slices
