#pragma once

#include <cstdint>
#include <vector>

#include "core/corpus.hpp"
#include "core/slices/block.hpp"
#include "core/slices/runs.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// Some consecutive numbers of slices, or of runs, which count through one side of a block.
struct Numbers {
  std::uint64_t first;
  std::uint64_t count;
};

// A corpus in device memory, with the number of each vector's first slice. If it has more than `most_bytes`, only the
// lengths stay there, and each block's vectors are brought in turn.
class DeviceCorpus {
 public:
  DeviceCorpus(const Corpus& host, Slicing slicing, std::uint64_t most_bytes);
  // For bytes that are on the device already.
  DeviceCorpus(const Corpus& resident, Slicing slicing);

  [[nodiscard]] bool is_whole() const { return in_order_.empty(); }
  // Takes one step, unless all that stays is there.
  bool load_more(Workers& workers) {
    return bytes_.load_more(workers) || extents_.load_more(workers) || device_first_slices_.load_more(workers);
  }
  // They have no more than `most_bytes`, or are one vector.
  void bring(Range vectors);

  // Valid until the next bring().
  [[nodiscard]] Corpus view() const;

  [[nodiscard]] const std::uint64_t* device_first_slices() const { return device_first_slices_.data(); }
  [[nodiscard]] std::uint64_t slice_count() const { return first_slices_.back(); }

  // All of one side. A window is only for slices.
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
