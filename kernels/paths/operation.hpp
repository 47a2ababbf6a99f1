#pragma once

#include <cstdint>
#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/paths/problem.hpp"
#include "core/paths/waves.hpp"

namespace minima::paths {

struct GpuTuning {
  std::uint32_t most_searches;  // in one wave
  bool whole_gpu;               // one search at a time has the whole device, rather than one block of threads
  double band;                  // the width, in cost, of the near set at first
  float step_us;
};

// These exist where gpu::kBuiltWithCuda holds. They take all the device memory that they will need at once.

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

GpuTuning tuning_for(const Problem& problem);
// `residents` may be null.
std::unique_ptr<Waves> make_gpu_waves(const Problem& problem, const GpuTuning& tuning, Residents* residents);

}  // namespace minima::paths
