#pragma once

#include <cstdint>
#include <span>

#include "core/reductions/minimum.hpp"
#include "core/reductions/reduction.hpp"
#include "kernels/runtime.cuh"

namespace minima::reductions {

// Kernels read whole 16-byte words, so their data needs this much room after it.
inline constexpr std::size_t kPaddingBytes = 16;

// The minimum of a short segment of bytes, while it is on the device. A Minimum would be nearly as large as the
// segment.
struct alignas(2) PackedMinimum {
  static constexpr std::uint32_t kWidest = 256;

  std::uint8_t value;
  std::uint8_t position;
};

// One reduction of elements that are on the device, with the memory for its results. Of equal minima the first wins,
// whatever the number of threads.
template <class T>
class SegmentReducer {
 public:
  static constexpr std::uint32_t kNoOverflow = 0xffffffff;

  // For the goals minima, broadcast and excess. `data` is aligned to 16 bytes, and there is at least one element.
  SegmentReducer(const Options& options, const T* data, std::uint32_t count);

  // Launches the kernels.
  void run();

  // The results of the goal `minima` come from read_minima(), and those of the other goals from elements().
  void read_minima(std::size_t first, std::span<Minimum<T>> minima) const;
  [[nodiscard]] const gpu::Buffer<T>& elements() const { return elements_; }
  // The index of the first element whose excess overflows, or kNoOverflow.
  [[nodiscard]] std::uint32_t first_overflow() const { return overflow_.front(); }

 private:
  template <Goal G>
  void run_for();

  Options options_;
  const T* data_;
  std::uint32_t count_;
  std::uint32_t segments_;
  std::uint32_t pieces_;  // per segment
  gpu::Buffer<PackedMinimum> packed_minima_;
  gpu::Buffer<Minimum<T>> minima_;
  gpu::Buffer<Minimum<T>> piece_minima_;
  gpu::Buffer<std::uint32_t> counters_;  // how many of each segment's pieces are reduced
  gpu::Buffer<T> elements_;
  gpu::Buffer<std::uint32_t> overflow_;
};

}  // namespace minima::reductions
