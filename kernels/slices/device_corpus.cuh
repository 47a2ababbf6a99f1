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

}  // namespace minima::slices
