#pragma once

#include <cstdint>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"

namespace minima::slices {

// Compares slices of the full size by running sums.
class Diagonals {
 public:
  Diagonals(const DeviceCorpus& a, const DeviceCorpus& b, Slicing slicing, const Tuning& tuning,
            std::uint32_t multiprocessors);

  // Lowers the cells to the best grades of their full-size slices. `largest` is the area of the two longest vectors.
  void scan(const Cells& cells, const Area& largest);

 private:
  [[nodiscard]] gpu::Buffer<uint4> room_for(const DeviceCorpus& corpus, std::uint64_t most_chunks) const;

  const DeviceCorpus* a_;
  const DeviceCorpus* b_;
  std::uint32_t chunk_words_;
  std::uint32_t spare_groups_;
  std::uint32_t multiprocessors_;
  gpu::Buffer<uint4> rows_;
  gpu::Buffer<uint4> columns_;
};

}  // namespace minima::slices
