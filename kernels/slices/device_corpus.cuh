#pragma once

#include <algorithm>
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
      : host_(host),
        first_slices_(host.size() + 1),
        bytes_(host.bytes.size() + kPaddingBytes),
        extents_(host.size()),
        device_first_slices_(first_slices_.size()) {
    for (std::uint32_t i = 0; i < host.size(); ++i) {
      first_slices_[i + 1] = first_slices_[i] + slicing.slices_in(host.length(i));
    }
    bytes_.set_bytes(host.bytes.size(), kPaddingBytes, 0);
    extents_.upload(0, host.extents);
    device_first_slices_.upload(0, first_slices_);
  }

  [[nodiscard]] bool loaded() const { return loaded_bytes_ == host_.bytes.size(); }

  void load_more() {
    const Bytes left = host_.bytes.subspan(loaded_bytes_);
    const Bytes some = left.first(std::min(left.size(), kBytesPerStep));
    bytes_.upload(loaded_bytes_, some);
    loaded_bytes_ += some.size();
  }

  [[nodiscard]] Corpus view() const {
    return {.bytes = {bytes_.data(), host_.bytes.size()}, .extents = {extents_.data(), extents_.size()}};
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
  static constexpr std::size_t kBytesPerStep = std::size_t{64} << 20;

  Corpus host_;
  std::vector<std::uint64_t> first_slices_;
  gpu::Buffer<std::uint8_t> bytes_;
  gpu::Buffer<Extent> extents_;
  gpu::Buffer<std::uint64_t> device_first_slices_;
  std::size_t loaded_bytes_ = 0;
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
