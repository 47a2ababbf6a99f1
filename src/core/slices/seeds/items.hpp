// The 4-byte items of a vector, for code that runs on both devices.
#pragma once

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <bit>
#include <cstdint>
#include <cstring>

#include "core/slices/metric.hpp"
#include "core/slices/search.hpp"

// Marks a function for both devices. The rest of src/core reaches the GPU by being constexpr, which these functions
// cannot be. On the CPU they must be inlined, so that they get the instruction set of their caller.
#ifdef __CUDACC__
#define MINIMA_ON_BOTH __host__ __device__ inline
#else
#define MINIMA_ON_BOTH [[gnu::always_inline]] inline
#endif

namespace minima::slices::seeds {

// On the GPU the vectors of a seeded search start at multiples of four bytes.
MINIMA_ON_BOTH std::uint32_t item_at(const std::uint8_t* bytes, std::int64_t place) {
#ifdef __CUDA_ARCH__
  return __ldg(reinterpret_cast<const std::uint32_t*>(bytes) + place);
#else
  std::uint32_t item = 0;
  std::memcpy(&item, bytes + (place * kItemBytes), sizeof item);
  return item;
#endif
}

MINIMA_ON_BOTH std::uint32_t item_differences(Hamming /*metric*/, std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __popc(a ^ b);
#else
  return static_cast<std::uint32_t>(std::popcount(a ^ b));
#endif
}

MINIMA_ON_BOTH std::uint32_t item_differences(L1 /*metric*/, std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  return __vsadu4(a, b);
#elif defined(__SSE2__)
  return static_cast<std::uint32_t>(
      _mm_cvtsi128_si32(_mm_sad_epu8(_mm_cvtsi32_si128(static_cast<int>(a)), _mm_cvtsi32_si128(static_cast<int>(b)))));
#else
  int sum = 0;
  for (int bit = 0; bit < 32; bit += 8) {
    sum += L1::difference(static_cast<std::uint8_t>(a >> bit), static_cast<std::uint8_t>(b >> bit));
  }
  return static_cast<std::uint32_t>(sum);
#endif
}

// Sums the differences of `bytes` bytes, from the start of an item on. They end inside an item only if they are the
// whole of a short vector.
template <class M>
MINIMA_ON_BOTH std::uint32_t sum_differences(M metric, const std::uint8_t* a, const std::uint8_t* b,
                                             std::uint32_t bytes) {
  std::uint32_t sum = 0;
  for (std::uint32_t i = 0; i < bytes / kItemBytes; ++i) sum += item_differences(metric, item_at(a, i), item_at(b, i));
  for (std::uint32_t i = bytes / kItemBytes * kItemBytes; i < bytes; ++i) sum += item_differences(metric, a[i], b[i]);
  return sum;
}

MINIMA_ON_BOTH bool is_start(const std::uint8_t* vector, std::uint32_t place) {
  return place == 0 || item_at(vector, place) != item_at(vector, place - 1);
}

}  // namespace minima::slices::seeds
