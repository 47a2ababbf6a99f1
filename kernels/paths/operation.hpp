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
  bool whole_gpu;               // whether each search gets the whole GPU in turn, rather than one thread block
  double delta;                 // the initial and least delta of the near-far search, as a cost
  float step_us;
};

// These functions exist only where gpu::kBuiltWithCuda holds. They allocate at once all the device memory that they
// will need.

// Null if the problem has no work for a GPU.
std::unique_ptr<Job> start_on_gpu(Input input, const Context& context);

GpuTuning tuning_for(const Problem& problem);
// Runs the searches in order, in batches called *waves*. `residents` may be null.
std::unique_ptr<Routing> route_in_waves(const Problem& problem, const GpuTuning& tuning, Residents* residents);

std::unique_ptr<Multiplier> make_gpu_multiplier(const Problem& problem, Workers& workers, std::uint64_t strip_costs);

}  // namespace minima::paths
