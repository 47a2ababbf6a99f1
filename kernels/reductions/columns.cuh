// The least element at each position of rows of equal length. Neighbouring threads read neighbouring elements. The copy
// to the device takes far longer than this kernel.
#pragma once

#include <cstdint>

#include "core/reductions/minimum.hpp"
#include "kernels/runtime.cuh"

namespace minima::reductions {

// Reduces `count` elements into the first `kept`, which must be a whole number of rows.
template <class T>
__global__ void fold_rows(T* data, const std::uint32_t count, const std::uint32_t kept) {
  const std::uint64_t first = gpu::thread_number();
  if (first >= kept) return;
  T least = canonical(data[first]);
#pragma unroll 4
  for (std::uint64_t i = first + kept; i < count; i += kept) least = lesser(least, data[i]);
  data[first] = least;
}

// Leaves the result in the first row.
template <class T>
void reduce_columns(T* data, std::uint32_t count, std::uint32_t width) {
  constexpr std::uint32_t kRowsPerThread = 32;
  do {
    const std::uint32_t kept = divide_up(count / width, kRowsPerThread) * width;
    gpu::launch(fold_rows<T>, gpu::blocks_for(kept), data, count, kept);
    count = kept;
  } while (count > width);
}

}  // namespace minima::reductions
