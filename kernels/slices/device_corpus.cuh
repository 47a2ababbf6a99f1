#pragma once

#include <cstdint>
#include <vector>

#include "core/corpus.hpp"
#include "core/slices/block.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// The slices of the full size are numbered through a whole corpus. This is a run of those numbers.
struct SliceRun {
  std::uint64_t first;
  std::uint64_t count;
};

// A corpus in device memory, with the number of each vector's first slice.
class DeviceCorpus {
 public:
  DeviceCorpus(const Corpus& host, Slicing slicing)
      : first_slices_(number_slices(host, slicing)),
        bytes_(host.bytes, kPaddingBytes),
        extents_(host.extents),
        device_first_slices_(first_slices_) {}

  // Takes one step, unless all is there.
  bool load_more() { return bytes_.load_more() || extents_.load_more() || device_first_slices_.load_more(); }

  [[nodiscard]] Corpus view() const {
    return {.bytes = {bytes_.data(), bytes_.size()}, .extents = {extents_.data(), extents_.size()}};
  }

  [[nodiscard]] const std::uint64_t* device_first_slices() const { return device_first_slices_.data(); }
  [[nodiscard]] std::uint64_t slice_count() const { return first_slices_.back(); }

  // The slices of one side of a block.
  [[nodiscard]] SliceRun slices_of(Range vectors, Range window) const {
    const std::uint64_t first = first_slices_[vectors.begin];
    if (window.end != kUnbounded) return {.first = first + window.begin, .count = window.size()};
    return {.first = first, .count = first_slices_[vectors.end] - first};
  }

 private:
  static constexpr std::size_t kPaddingBytes = 8;  // for slice_word

  static std::vector<std::uint64_t> number_slices(const Corpus& host, Slicing slicing) {
    std::vector<std::uint64_t> firsts(host.size() + 1);
    for (std::uint32_t i = 0; i < host.size(); ++i) firsts[i + 1] = firsts[i] + slicing.slices_in(host.length(i));
    return firsts;
  }

  std::vector<std::uint64_t> first_slices_;
  gpu::Upload<std::uint8_t> bytes_;
  gpu::Upload<Extent> extents_;
  gpu::Upload<std::uint64_t> device_first_slices_;
};

// The four bytes from `offset` on of a slice at any address, with zeros for those past its end. It reads up to
// 7 bytes beyond the slice.
__device__ inline std::uint32_t slice_word(const std::uint8_t* slice, std::uint32_t offset, std::uint32_t size_bytes) {
  const auto address = reinterpret_cast<std::uintptr_t>(slice + offset);
  const auto* const aligned = reinterpret_cast<const std::uint32_t*>(address & ~std::uintptr_t{3});
  const std::uint32_t word = __funnelshift_r(__ldg(aligned), __ldg(aligned + 1), 8 * (address & 3));
  const std::uint32_t left = size_bytes - offset;
  return left >= 4 ? word : word & ((1U << (8 * left)) - 1);
}

// sum + the four differences |a - b| of the words' bytes, in one instruction. The __vsadu4 intrinsic adds its own zero.
__device__ inline std::uint32_t add_differences(std::uint32_t sum, std::uint32_t a, std::uint32_t b) {
  asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}

__device__ inline void lower_cell(Key& cell, Key key) {
  static_assert(sizeof(Key) == sizeof(unsigned long long));
  atomicMin(reinterpret_cast<unsigned long long*>(&cell), key);
}

}  // namespace minima::slices
