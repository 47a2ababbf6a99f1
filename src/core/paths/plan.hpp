// The choice of a method for a problem.
#pragma once

#include <cstdint>

#include "core/job.hpp"
#include "core/paths/problem.hpp"

namespace minima::paths {

enum class Method : std::uint8_t {
  dijkstra,   // a search from each start
  from_ends,  // a backward search from each end
  hierarchy,  // upward searches for each pair, or a PHAST sweep for each start
  product,    // a min-plus product of the upward searches of all starts and all ends
  own,        // the goal has an algorithm of its own, and needs no router
};

// On a contracted graph the method decides the last bits of a cost. So there the choice depends on the problem alone,
// and never on the device, the threads or the free memory.
Method method_for(const Problem& problem);

// Whether the GPU's near-far searches give the same bits as the method that method_for() chooses.
bool suits_gpu_searches(const Problem& problem);

Cost estimate_problem(const Problem& problem, std::uint32_t threads);

}  // namespace minima::paths
