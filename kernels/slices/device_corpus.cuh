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

// A corpus in device memory, with the number of each vector's first slice. If the corpus has more than `most_bytes`,
// only its extents and those numbers stay on the device, and bring() uploads each block's vectors in turn.
class DeviceCorpus {
 public:
  DeviceCorpus(const Corpus& host, Slicing slicing, std::uint64_t most_bytes);
  // For bytes that are on the device already.
  DeviceCorpus(const Corpus& resident, Slicing slicing);

  [[nodiscard]] bool is_whole() const { return in_order_.empty(); }
  // Takes one step of uploading what stays on the device. Returns false if all of that is there already.
  bool load_more(Workers& workers) {
    return bytes_.load_more(workers) || extents_.load_more(workers) || device_first_slices_.load_more(workers);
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
  const std::uint8_t* start_ = bytes_.data();
};

}  // namespace minima::slices
