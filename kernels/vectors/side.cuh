#pragma once

#include <cuda_fp16.h>

#include <cstdint>
#include <functional>

#include "core/job.hpp"
#include "core/range.hpp"
#include "core/steps.hpp"
#include "core/vectors/filter.hpp"
#include "kernels/runtime.cuh"

namespace minima::vectors {

// On the device each vector is padded with zeros to this many components. The zeros change no sum.
constexpr std::uint32_t pitch_of(const Search& search) { return round_up(search.dimensions, kPartialSums); }

// Some vectors on the device, one after another.
struct DeviceVectors {
  const float* exact;
  const __half* stored;  // null for l1, which scores the exact ones
  const Terms* terms;
  Range range;  // of rows or of columns
  std::uint32_t pitch;
};

// Device memory for a strip of rows or a tile of columns.
class Side {
 public:
  Side(const Search& search, std::uint32_t capacity, Workers& workers);

  static std::uint64_t bytes_per_vector(const Search& search);

  // Uploads the rows, or columns, of `range`. vector(i) must return the bytes of number i.
  Steps load(Range range, std::function<Bytes(std::uint32_t)> vector);

  // Returns some of the loaded vectors. The first call after a load prepares all of them for the filter.
  DeviceVectors prepared(Range range, const Filter& filter, const float* center);

 private:
  Workers* workers_;
  std::uint32_t pitch_;
  Range loaded_{};
  bool prepared_ = false;
  gpu::Buffer<float> exact_;
  gpu::Buffer<__half> stored_;
  gpu::Buffer<Terms> terms_;
};

}  // namespace minima::vectors
