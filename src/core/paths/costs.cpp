#include "core/paths/costs.hpp"

#include <algorithm>
#include <cmath>

namespace minima::paths {
namespace {

constexpr double kSearchesPerWave = 512;
// A search takes some rounds for each level of the graph's depth, however little there is to do in them.
constexpr double kBlockMsPerLevel = 0.012;
constexpr double kWholeGpuMsPerLevel = 0.04;
constexpr double kBlockMsPerArc = 2e-6;
constexpr double kWholeGpuMsPerArc = 6e-8;

}  // namespace

GpuTimes gpu_times(const Graph& graph, std::size_t searches) {
  const auto count = static_cast<double>(searches);
  const auto arcs = static_cast<double>(graph.heads.size());
  const double levels = graph.depth.value_or(graph.vertex_count());
  const double rounds_ms = std::ceil(count / kSearchesPerWave) * levels * kBlockMsPerLevel;
  return {.block_each_ms = rounds_ms + (arcs * std::max(kBlockMsPerArc, count * kWholeGpuMsPerArc)),
          .whole_gpu_ms = count * ((levels * kWholeGpuMsPerLevel) + (arcs * kWholeGpuMsPerArc))};
}

}  // namespace minima::paths
