// Each thread searches one branch of 5,040 permutations, with the costs in shared memory and those of the last five
// positions in registers. Float64 additions and comparisons bound the kernel.
#include <algorithm>
#include <cub/block/block_reduce.cuh>
#include <vector>

#include "core/workloads/permutations.hpp"
#include "kernels/runtime.cuh"
#include "kernels/workloads/operations.hpp"

namespace minima::permutations {
namespace {

template <bool HasTarget>
__global__ void __launch_bounds__(gpu::kBlockThreads)
    scan_branches(const __grid_constant__ Problem given, const Range branches, BestBranch* bests) {
  using Reduce = cub::BlockReduce<BestBranch, gpu::kBlockThreads>;
  __shared__ Reduce::TempStorage scratch;
  // The costs are copied to shared memory, since lanes read different ones and constant memory would serialize that.
  __shared__ std::uint64_t words[sizeof(Problem) / sizeof(std::uint64_t)];
  for (std::uint32_t i = threadIdx.x; i < std::size(words); i += gpu::kBlockThreads) {
    words[i] = reinterpret_cast<const std::uint64_t*>(&given)[i];
  }
  __syncthreads();

  BestBranch best;
  if (gpu::thread_number() < branches.size()) {
    best.branch = branches.begin + static_cast<std::uint32_t>(gpu::thread_number());
    best.score = score_of_branch<HasTarget>(*reinterpret_cast<const Problem*>(words), best.branch);
  }
  best = Reduce(scratch).Reduce(best, [](BestBranch a, BestBranch b) { return std::min(a, b); });
  if (threadIdx.x == 0) bests[blockIdx.x] = best;
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const std::uint32_t multiprocessors = gpu::multiprocessors();
  const auto problem = input.next_value<Problem>();
  const auto bests =
      std::make_shared<gpu::Buffer<BestBranch>>(gpu::blocks_for(std::min(problem.branches(), kMostScanned)));
  const auto scan = [=](Range branches) {
    std::vector<BestBranch> found(gpu::blocks_for(branches.size()));
    gpu::launch(problem.has_target ? scan_branches<true> : scan_branches<false>, found.size(), problem, branches,
                bests->data());
    bests->download(0, found);
    return *std::min_element(found.begin(), found.end());
  };
  return start_job(problem, scan, 4 * gpu::kBlockThreads * multiprocessors);
}

}  // namespace minima::permutations
