#pragma once

#include <cstdint>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"

namespace minima::slices {

// Says where a packed slice belongs.
struct alignas(16) SliceTag {
  std::uint32_t vector;
  std::uint32_t number;  // among its vector's slices in the block
  std::uint32_t count;   // of those slices
  bool ends_run;         // the last of its vector among a thread's rows, or columns; never set for padding
  bool active;
};

// Room for some slices of one side, in the order that the tile kernel reads them.
struct PackedSide {
  PackedSide(std::uint64_t corpus_slices, std::uint32_t slice_words, std::uint64_t most_words);

  gpu::Buffer<SliceTag> tags;
  gpu::Buffer<std::uint32_t> words;
};

// Compares slices of the full size, which is at most kMaxTiledBytes.
class Tiles {
 public:
  Tiles(const DeviceCorpus& a, const DeviceCorpus& b, Slicing slicing, const Tuning& tuning,
        std::uint32_t multiprocessors);

  // Lowers the cells to the best keys of their full-size slices.
  void scan(const Cells& cells);

 private:
  const DeviceCorpus* a_;
  const DeviceCorpus* b_;
  std::uint32_t slice_words_;
  std::uint32_t multiprocessors_;
  PackedSide rows_;
  PackedSide columns_;
};

}  // namespace minima::slices
