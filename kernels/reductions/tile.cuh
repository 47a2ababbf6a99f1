// What the kernels for segments share. Memory bandwidth bounds them, except on short segments of bytes. A thread block
// copies a tile of up to 16 KiB to shared memory in 16-byte words, so device memory sees the same accesses whatever the
// segments' width.
#pragma once

#include <cuda_pipeline.h>

#include <cstdint>

#include "core/range.hpp"
#include "core/reductions/minimum.hpp"
#include "core/reductions/reduction.hpp"
#include "kernels/reductions/segments.cuh"
#include "kernels/runtime.cuh"

namespace minima::reductions {

using gpu::kBlockThreads;

inline constexpr std::uint32_t kTileBytes = 16 << 10;
inline constexpr std::uint32_t kWordBytes = sizeof(uint4);

template <class T>
struct Problem {
  const T* data;
  std::uint32_t count;
  std::uint32_t width;
  Minimum<T>* minima;
  PackedMinimum* packed_minima;  // null, or in place of `minima`
  T* elements;
  std::uint32_t* overflow;
};

// A range of elements in shared memory. Each has the same offset within its 16-byte word as in device memory.
template <class T>
class Tile {
 public:
  __device__ explicit Tile(Range elements)
      : elements_(elements), words_{.begin = elements.begin / kPerWord, .end = divide_up(elements.end, kPerWord)} {}

  // The address of an element, given its index in the whole data.
  __device__ T* at(std::uint32_t index) const {
    return reinterpret_cast<T*>(memory()) + (index - (words_.begin * kPerWord));
  }

  __device__ void load(const T* data) const {
    for (std::uint32_t i = threadIdx.x; i < words_.size(); i += kBlockThreads) {
      __pipeline_memcpy_async(memory() + i, reinterpret_cast<const uint4*>(data) + words_.begin + i, kWordBytes);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  // The first and the last word may be shared with other tiles.
  __device__ void store(T* out) const {
    __syncthreads();
    for (std::uint32_t word = words_.begin + threadIdx.x; word < words_.end; word += kBlockThreads) {
      const Range own{.begin = max(word * kPerWord, elements_.begin), .end = min((word + 1) * kPerWord, elements_.end)};
      if (own.size() == kPerWord) {
        reinterpret_cast<uint4*>(out)[word] = memory()[word - words_.begin];
      } else {
        for (std::uint32_t i = own.begin; i < own.end; ++i) out[i] = *at(i);
      }
    }
  }

 private:
  static constexpr std::uint32_t kPerWord = kWordBytes / sizeof(T);

  __device__ static uint4* memory() {
    __shared__ uint4 words[(kTileBytes / kWordBytes) + 1];
    return words;
  }

  Range elements_;
  Range words_;
};

// One thread's share of a run of elements: those at `first`, `first + stride` and so on.
struct Share {
  std::uint32_t first;
  std::uint32_t stride;
  std::uint32_t length;  // of the whole run
};

// The minimum of one thread's share. Every thread starts from the run's first element, so that even an empty share has
// a result.
template <class T>
__device__ Minimum<T> least_of(const T* run, Share share) {
  if constexpr (sizeof(T) == 1) {  // the position fits beside the value, which halves the instructions
    std::uint32_t key = std::uint32_t{run[0]} << 16;
#pragma unroll 4
    for (std::uint32_t i = share.first; i < share.length; i += share.stride) key = min(key, (run[i] << 16) + i);
    return {.value = static_cast<T>(key >> 16), .position = key & 0xffff};
  } else {
    Minimum<T> least{.value = run[0], .position = 0};
#pragma unroll 4
    for (std::uint32_t i = share.first; i < share.length; i += share.stride) {
      const T value = run[i];
      if (less(value, least.value)) least = {.value = value, .position = i};
    }
    return least;
  }
}

// Reduces across each team of `lanes` neighbouring lanes, which must be a power of two. Every lane gets its team's
// result.
template <class T>
__device__ Minimum<T> least_of_team(Minimum<T> least, std::uint32_t lanes) {
  for (std::uint32_t apart = lanes / 2; apart > 0; apart /= 2) {
    least = first_minimum(least, {.value = static_cast<T>(__shfl_xor_sync(gpu::kAllLanes, +least.value, apart)),
                                  .position = __shfl_xor_sync(gpu::kAllLanes, least.position, apart)});
  }
  return least;
}

// Replaces a thread's share of the run with `least`, or with each element's excess over it. `start` is the run's index
// in the whole data.
template <Goal G, class T>
__device__ void replace(const Problem<T>& problem, T* run, std::uint32_t start, Share share, T least) {
#pragma unroll 4
  for (std::uint32_t i = share.first; i < share.length; i += share.stride) {
    if constexpr (G == Goal::excess) {
      const T value = run[i];
      if (excess_overflows(value, least)) atomicMin(problem.overflow, start + i);
      run[i] = excess(value, least);
    } else {
      run[i] = least;
    }
  }
}

}  // namespace minima::reductions
