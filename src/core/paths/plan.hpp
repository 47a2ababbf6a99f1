// The choice of a method for a problem.
#pragma once

#include <cstdint>

#include "core/job.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

enum class Method : std::uint8_t {
  dijkstra,   // a search from each start
  from_ends,  // a backward one from each end
  hierarchy,  // climbs for each pair, or a sweep for each start
  product,    // of the climbs of all starts and all ends
  own,        // the goal needs no router
};

// On a contracted graph the method decides the last bits of a cost. So there it depends on the problem alone, and never
// on the device, the threads or the free memory.
Method method_for(const Problem& problem);

// Whether the GPU's searches give the bits that the problem's method does.
bool suits_gpu_searches(const Problem& problem);

Cost estimate_problem(const Problem& problem, std::uint32_t threads);

}  // namespace minima::paths
