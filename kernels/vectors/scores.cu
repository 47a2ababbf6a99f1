// Scores without tensor cores, laid out like a matrix product.
//
// A thread block takes 128 rows against 128 columns, so each thread has 8 x 8 scores. It stages 8 components of every
// vector at a time in shared memory, transposed, while the next 8 are being loaded. Speed is limited by the throughput
// of float32 instructions: two for each component with l1, and one for a product.
#include "kernels/vectors/scores.cuh"

#include <type_traits>

namespace minima::vectors {
namespace {

constexpr std::uint32_t kDepth = kPartialSums;  // the pitch is a multiple of it
constexpr std::uint32_t kSide = 8;
constexpr std::uint32_t kHalf = kScoreTile / 2;
// The padding keeps the two threads that stage a vector in different shared memory banks.
using Stage = float[kDepth][kScoreTile + 4];

__device__ float4 load_four(const float* from) { return __ldg(reinterpret_cast<const float4*>(from)); }

__device__ float4 load_four(const __half* from) {
  const uint2 words = __ldg(reinterpret_cast<const uint2*>(from));
  const float2 low = __half22float2(reinterpret_cast<const __half2&>(words.x));
  const float2 high = __half22float2(reinterpret_cast<const __half2&>(words.y));
  return {low.x, low.y, high.x, high.y};
}

// Where this thread's four components of each stage come from. Threads past the last vector load the last one again.
template <class T>
__device__ const T* source_of(const T* vectors, const DeviceVectors& side, std::uint32_t tile) {
  const std::uint32_t vector = min((tile * kScoreTile) + (threadIdx.x / 2), side.range.size() - 1);
  return vectors + (std::size_t{vector} * side.pitch) + (threadIdx.x % 2 * 4);
}

__device__ void put(Stage& stage, float4 four) {
  const std::uint32_t depth = threadIdx.x % 2 * 4;
  stage[depth][threadIdx.x / 2] = four.x;
  stage[depth + 1][threadIdx.x / 2] = four.y;
  stage[depth + 2][threadIdx.x / 2] = four.z;
  stage[depth + 3][threadIdx.x / 2] = four.w;
}

// Reads one component of each of a thread's 8 vectors, which are four consecutive ones in each half of the tile.
__device__ void take(float (&values)[kSide], const float* level, std::uint32_t first) {
  reinterpret_cast<float4&>(values[0]) = reinterpret_cast<const float4&>(level[first]);
  reinterpret_cast<float4&>(values[4]) = reinterpret_cast<const float4&>(level[first + kHalf]);
}

template <class T>
__global__ void __launch_bounds__(gpu::kBlockThreads, 2)
    score_tiles(const ScoreBlock block, const T* rows, const T* columns) {
  __shared__ __align__(16) Stage row_stages[2];
  __shared__ __align__(16) Stage column_stages[2];
  rows = source_of(rows, block.rows, blockIdx.y);
  columns = source_of(columns, block.columns, blockIdx.x);
  const std::uint32_t first_row = threadIdx.x / 16 * 4;
  const std::uint32_t first_column = threadIdx.x % 16 * 4;

  alignas(16) float sums[kSide][kSide] = {};
  float4 next_row = load_four(rows);
  float4 next_column = load_four(columns);
  for (std::uint32_t done = 0, stage = 0; done < block.rows.pitch; done += kDepth, stage ^= 1) {
    put(row_stages[stage], next_row);
    put(column_stages[stage], next_column);
    __syncthreads();
    if (done + kDepth < block.rows.pitch) {
      next_row = load_four(rows + done + kDepth);
      next_column = load_four(columns + done + kDepth);
    }
#pragma unroll
    for (std::uint32_t depth = 0; depth < kDepth; ++depth) {
      alignas(16) float a[kSide];
      alignas(16) float b[kSide];
      take(a, row_stages[stage][depth], first_row);
      take(b, column_stages[stage][depth], first_column);
#pragma unroll
      for (std::uint32_t i = 0; i < kSide; ++i) {
#pragma unroll
        for (std::uint32_t j = 0; j < kSide; ++j) {
          sums[i][j] = std::is_same_v<T, float> ? sums[i][j] - fabsf(a[i] - b[j]) : __fmaf_rn(a[i], b[j], sums[i][j]);
        }
      }
    }
  }

#pragma unroll
  for (std::uint32_t i = 0; i < kSide; ++i) {
    const std::uint32_t row = (blockIdx.y * kScoreTile) + first_row + (i / 4 * kHalf) + (i % 4);
    float* const out = block.scores + (row * block.pitch) + (blockIdx.x * kScoreTile) + first_column;
    reinterpret_cast<float4&>(out[0]) = reinterpret_cast<const float4&>(sums[i][0]);
    reinterpret_cast<float4&>(out[kHalf]) = reinterpret_cast<const float4&>(sums[i][4]);
  }
}

}  // namespace

void score_with_tiles(const ScoreBlock& block) {
  const dim3 tiles(divide_up(block.columns.range.size(), kScoreTile), divide_up(block.rows.range.size(), kScoreTile));
  if (block.rows.stored == nullptr) {
    gpu::launch(score_tiles<float>, tiles, block, block.rows.rounded, block.columns.rounded);
  } else {
    gpu::launch(score_tiles<__half>, tiles, block, block.rows.stored, block.columns.stored);
  }
}

}  // namespace minima::vectors
