#pragma once

#include <cstdint>
#include <vector>

#include "core/corpus.hpp"
#include "core/slices/block.hpp"
#include "core/slices/runs.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// A range of slices, or of runs, in the numbering that goes through all vectors on one side of a block.
struct Numbers {
  std::uint64_t first;
  std::uint64_t count;
};

// A corpus in device memory, with the number of each vector's first slice. If the corpus has more than `most_bytes`
// or several segments, only its extents and those numbers stay on the device, and bring() uploads each block's vectors
// in turn.
class DeviceCorpus {
 public:
  DeviceCorpus(const Corpus& host, Slicing slicing, std::uint64_t most_bytes);
  // For a corpus whose segments have these copies on the device already.
  DeviceCorpus(const Corpus& host, Slicing slicing, std::span<const Bytes> segments);

  [[nodiscard]] bool is_whole() const { return in_order_.empty(); }
  // Uploads what stays on the device.
  Steps load(Workers& workers) {
    co_await bytes_.load(workers);
    co_await later_segments_.load(workers);
    co_await extents_.load(workers);
    co_await device_first_slices_.load(workers);
  }
  // Makes sure that these vectors are on the device. They must have at most `most_bytes`, or be a single vector.
  void bring(Range vectors);

  // Valid until the next bring().
  [[nodiscard]] Corpus view() const;

  [[nodiscard]] const std::uint64_t* device_first_slices() const { return device_first_slices_.data(); }
  [[nodiscard]] std::uint64_t slice_count() const { return first_slices_.back(); }

  // The numbers of all slices, or runs, on one side of a block. With a window, `runs` must be the slices themselves.
  [[nodiscard]] Numbers numbers_of(Range vectors, Range window, Runs runs) const {
    if (window.end != kUnbounded) return {.first = window.begin, .count = window.size()};
    return {.first = 0,
            .count = runs.numbers_for(first_slices_[vectors.end] - first_slices_[vectors.begin], vectors.size())};
  }

 private:
  Corpus host_;
  std::vector<std::uint64_t> first_slices_;
  std::vector<Extent> in_order_;  // as if the vectors lay end to end
  std::vector<std::uint8_t> gathered_;
  gpu::Buffer<std::uint8_t> room_;
  Range brought_{};
  gpu::Upload<std::uint8_t> bytes_;
  gpu::Upload<Extent> extents_;
  gpu::Upload<std::uint64_t> device_first_slices_;
  std::vector<Bytes> segments_{{bytes_.data(), bytes_.size()}};  // in device memory
  gpu::Upload<Bytes> later_segments_{std::span(segments_).subspan(1)};
};

}  // namespace minima::slices
