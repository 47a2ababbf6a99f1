// The min-plus product for a matrix of costs on a contracted graph. The CPU runs the upward searches, so the GPU gets
// only their labels and never the graph.
//
// Eight lanes take one pair, and stride over the depths of its common ancestors. A thread block has 32 ends against 32
// starts, whose labels stay in the L1 cache. Copying the costs to the host takes longer than computing them.
#include <algorithm>

#include "kernels/paths/operation.hpp"
#include "kernels/runtime.cuh"

namespace minima::paths {
namespace {

constexpr std::uint32_t kPairLanes = 8;
constexpr std::uint32_t kTileEnds = gpu::kBlockThreads / kPairLanes;
constexpr std::uint32_t kTileStarts = 32;
constexpr std::uint32_t kMostChains = 33;

__global__ void multiply_tiles(const ClimbView starts, const std::uint32_t height, const ClimbView ends,
                               const std::uint32_t width, double* __restrict__ costs) {
  const std::uint32_t own = threadIdx.x % kPairLanes;
  const std::uint32_t wanted = (blockIdx.x * kTileEnds) + (threadIdx.x / kPairLanes);
  const std::uint32_t column = min(wanted, width - 1);
  const Range downs{.begin = ends.first_climbs[column], .end = ends.first_climbs[column + 1]};
  const Range rows = Range{0, height}.piece(blockIdx.y * kTileStarts, std::uint32_t{kTileStarts});
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    double least = INFINITY;
    for (std::uint32_t i = starts.first_climbs[row]; i < starts.first_climbs[row + 1]; ++i) {
      for (std::uint32_t j = downs.begin; j < downs.end; ++j) {
        const std::uint32_t shared = shared_depths(starts, starts.climbs[i], ends, ends.climbs[j]);
        const double* const up = starts.labels + starts.climbs[i].first_label;
        const double* const down = ends.labels + ends.climbs[j].first_label;
#pragma unroll 4
        for (std::uint32_t depth = own; depth < shared; depth += kPairLanes)
          least = fmin(least, __ldg(up + depth) + __ldg(down + depth));
      }
    }
    for (std::uint32_t distance = 1; distance < kPairLanes; distance *= 2) {
      least = fmin(least, __shfl_xor_sync(gpu::kAllLanes, least, distance));
    }
    if (own == 0 && wanted < width) costs[(std::uint64_t{row} * width) + column] = least;
  }
}

// Device memory for the climbs of one strip of `count` places, sized for the strip with the most accesses.
class DeviceClimbs {
 public:
  DeviceClimbs(const Hierarchy& hierarchy, const Places& places, std::uint32_t count) : first_climbs_(count + 1) {
    std::uint64_t climbs = 0;
    for (Range some = places.all().piece(0, count); !some.empty(); some = places.all().piece(some.end, count)) {
      climbs = std::max<std::uint64_t>(climbs, places.accesses(some).size());
    }
    climbs_ = gpu::Buffer<Climb>(climbs);
    chains_ = gpu::Buffer<Chain>(climbs * kMostChains);
    labels_ = gpu::Buffer<double>(climbs * hierarchy.height);
  }

  Steps upload(const Climbs& climbs, Workers& workers) {
    co_await gpu::upload_in_steps(climbs.first_climbs(), first_climbs_.data(), workers);
    co_await gpu::upload_in_steps(climbs.climbs(), climbs_.data(), workers);
    co_await gpu::upload_in_steps(climbs.chains(), chains_.data(), workers);
    co_await gpu::upload_in_steps(climbs.labels(), labels_.data(), workers);
  }

  [[nodiscard]] ClimbView view() const {
    return {.first_climbs = first_climbs_.data(),
            .climbs = climbs_.data(),
            .chains = chains_.data(),
            .labels = labels_.data()};
  }

 private:
  gpu::Buffer<std::uint32_t> first_climbs_;
  gpu::Buffer<Climb> climbs_;
  gpu::Buffer<Chain> chains_;
  gpu::Buffer<double> labels_;
};

class GpuMultiplier final : public Multiplier {
 public:
  GpuMultiplier(const Problem& problem, Workers& workers, std::uint64_t strip_costs)
      : workers_(&workers),
        strip_costs_(strip_costs),
        width_(problem.ends.size()),
        starts_(*problem.graph.network->hierarchy, problem.starts, strip_starts(problem, strip_costs)),
        ends_(*problem.graph.network->hierarchy, problem.ends, width_),
        costs_(std::size_t{strip_starts(problem, strip_costs)} * width_) {}

  [[nodiscard]] std::uint64_t strip_costs() const override { return strip_costs_; }

  Steps take_ends(const Climbs& ends) override { return ends_.upload(ends, *workers_); }

  Steps multiply(const Climbs& starts) override {
    if (width_ == 0) co_return;
    co_await starts_.upload(starts, *workers_);
    gpu::launch(multiply_tiles, dim3(divide_up(width_, kTileEnds), divide_up(starts.size(), kTileStarts)),
                starts_.view(), starts.size(), ends_.view(), width_, costs_.data());
    gpu::wait_for_kernels();
  }

  void read(std::size_t first, std::span<double> costs) const override { costs_.download(first, costs); }

 private:
  Workers* workers_;
  std::uint64_t strip_costs_;
  std::uint32_t width_;
  DeviceClimbs starts_;
  DeviceClimbs ends_;
  gpu::Buffer<double> costs_;
};

}  // namespace

std::unique_ptr<Multiplier> make_gpu_multiplier(const Problem& problem, Workers& workers, std::uint64_t strip_costs) {
  return std::make_unique<GpuMultiplier>(problem, workers, strip_costs);
}

}  // namespace minima::paths
