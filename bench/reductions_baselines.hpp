// The GPU side of the reduction benchmarks. These exist where gpu::kBuiltWithCuda holds.
#pragma once

#include "core/reductions/reduction.hpp"

namespace minima::bench {

// Each uploads the data, and returns the milliseconds of one run on the device.
double time_device_copy(Bytes data);
double time_reduction_kernels(const reductions::Reduction& reduction);
// CUB's segmented minimum of float32, without positions. It checks CUB's answer.
double time_cub_minima(const reductions::Reduction& reduction);

}  // namespace minima::bench
