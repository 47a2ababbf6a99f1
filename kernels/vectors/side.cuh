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
  const void* exact;     // of the widest type of the search's two sides
  const __half* stored;  // what is scored, or null for l1
  const float* rounded;  // what l1 scores, or null
  const Terms* terms;
  Range range;  // of rows or of columns
  std::uint32_t pitch;
};

// Device memory for a strip of rows or a slab of columns.
class Side {
 public:
  Side(const Search& search, std::uint32_t capacity, Workers& workers);

  static std::uint64_t bytes_per_vector(const Search& search);

  // Uploads the rows, or columns, of `range`. vector(i) must return number i.
  Steps load(Range range, std::function<FloatVector(std::uint32_t)> vector);

  // Returns some of the loaded vectors. The first call after a load prepares all of them for the filter.
  DeviceVectors prepared(Range range, const Filter& filter, const double* center);

 private:
  Workers* workers_;
  std::uint32_t pitch_;
  Element element_;
  Range loaded_{};
  bool prepared_ = false;
  gpu::Buffer<std::uint8_t> exact_;
  gpu::Buffer<__half> stored_;
  gpu::Buffer<float> rounded_;  // for l1 of float64; float32 is scored as it is
  gpu::Buffer<Terms> terms_;
};

}  // namespace minima::vectors
