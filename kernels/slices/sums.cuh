// Device functions that the kernels of all three methods share.
#pragma once

#include <cstdint>

#include "core/slices/block.hpp"

namespace minima::slices {

// A mask for the first `count` bytes of a word.
__device__ inline std::uint32_t first_bytes(std::uint32_t count) { return count >= 4 ? ~0U : (1U << (8 * count)) - 1; }

// The four bytes from `offset` on of a slice at any address, with zeros for those past its end. It reads up to
// 7 bytes beyond the slice.
__device__ inline std::uint32_t slice_word(const std::uint8_t* slice, std::uint32_t offset, std::uint32_t size_bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(slice + offset);
  const auto* const aligned = reinterpret_cast<const std::uint32_t*>(address & ~std::uintptr_t{3});
  return __funnelshift_r(__ldg(aligned), __ldg(aligned + 1), 8 * (address & 3)) & first_bytes(size_bytes - offset);
}

// Returns `sum` plus the differences of the words' four bytes. For l1 that is one instruction. It is inline PTX because
// the __vsadu4 intrinsic accumulates onto zero, and so needs a separate addition.
__device__ inline std::uint32_t add_differences(L1 /*metric*/, std::uint32_t sum, std::uint32_t a, std::uint32_t b) {
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

__device__ inline std::uint32_t add_differences(Hamming /*metric*/, std::uint32_t sum, std::uint32_t a,
                                                std::uint32_t b) {
  return sum + __popc(a ^ b);
}

// The part of a slice pair's sum that lies in the words `first`, `first + stride` and so on.
template <class M>
__device__ inline std::uint32_t sum_words(const std::uint8_t* a, const std::uint8_t* b, std::uint32_t size_bytes,
                                          std::uint32_t first = 0, std::uint32_t stride = 1) {
  std::uint32_t sum = 0;
#pragma unroll 4
  for (std::uint32_t offset = 4 * first; offset < size_bytes; offset += 4 * stride) {
    sum = add_differences(M(), sum, slice_word(a, offset, size_bytes), slice_word(b, offset, size_bytes));
  }
  return sum;
}

// Whether a slice of the full size reaches min_activity, computed by one thread.
__device__ inline bool is_active(const Options& options, const std::uint8_t* slice) {
  return options.is_active(options.slicing.size_bytes,
                           [&](std::uint32_t count) { return sum_words<L1>(slice + kActivityLag, slice, count); });
}

// Binary search for the last index that passes the test. The first index must pass, and all that pass must come before
// all that fail.
template <class Test>
__device__ std::uint32_t last_where(Range range, const Test& test) {
  while (range.size() > 1) {
    const std::uint32_t middle = range.begin + (range.size() / 2);
    (test(middle) ? range.begin : range.end) = middle;
  }
  return range.begin;
}

__device__ inline void lower_cell(Grade& cell, Grade grade) {
  static_assert(sizeof(Grade) == sizeof(unsigned long long));
  atomicMin(reinterpret_cast<unsigned long long*>(&cell), grade);
}

}  // namespace minima::slices
