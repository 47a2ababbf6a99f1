#pragma once

#include <cstdint>
#include <memory>

#include "core/input.hpp"
#include "core/job.hpp"
#include "core/paths/hierarchy/matrix.hpp"
#include "core/paths/routers/router.hpp"

namespace minima::paths {

struct GpuTuning {
  std::uint32_t most_searches;  // in one wave
  bool whole_gpu;               // one search at a time has the whole device, rather than one block of threads
  double delta;                 // the width, in cost, of the near set at first
  float step_us;
};

// These exist where gpu::kBuiltWithCuda holds. They take all the device memory that they will need at once.

// Null if the problem has no work for a GPU.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

GpuTuning tuning_for(const Problem& problem);
// Runs the searches in order, many at a time: a *wave*. `residents` may be null.
std::unique_ptr<Routing> route_in_waves(const Problem& problem, const GpuTuning& tuning, Residents* residents);

std::unique_ptr<Multiplier> make_gpu_multiplier(const Problem& problem, Workers& workers, std::uint64_t strip_costs);

}  // namespace minima::paths

namespace minima::tours {

std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

}  // namespace minima::tours
