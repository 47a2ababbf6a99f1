#include "core/paths/costs.hpp"

#include <algorithm>
#include <cmath>

namespace minima::paths {
namespace {

constexpr double kSearchesPerWave = 512;
// A GPU search needs a few rounds for each breadth-first level of the graph, however little work they hold.
constexpr double kBlockMsPerLevel = 0.012;
constexpr double kWholeGpuMsPerLevel = 0.04;
constexpr double kBlockMsPerArc = 2e-6;
constexpr double kWholeGpuMsPerArc = 6e-8;

}  // namespace

double dijkstra_ms(const Graph& graph) {
  return dijkstra_ms(graph.network->state_count(), static_cast<double>(graph.network->open_arcs()));
}

double climb_ms(const Hierarchy& hierarchy) { return (hierarchy.mean_climb * 1e-6) + (hierarchy.mean_depth * 2e-5); }

double sweep_ms(const Hierarchy& hierarchy) {
  return (static_cast<double>(hierarchy.heads.size()) * 1e-6) + (static_cast<double>(hierarchy.ranks.size()) * 1.5e-5);
}

double meeting_ms(const Hierarchy& hierarchy) { return 1.5e-5 + (hierarchy.mean_depth * 5e-8); }

GpuTimes gpu_times(const Graph& graph, std::size_t searches) {
  const auto count = static_cast<double>(searches);
  const auto arcs = static_cast<double>(graph.network->open_arcs());
  const double levels = graph.network->depth.value_or(graph.network->state_count());
  const double rounds_ms = std::ceil(count / kSearchesPerWave) * levels * kBlockMsPerLevel;
  return {.block_each_ms = rounds_ms + (arcs * std::max(kBlockMsPerArc, count * kWholeGpuMsPerArc)),
          .whole_gpu_ms = count * ((levels * kWholeGpuMsPerLevel) + (arcs * kWholeGpuMsPerArc))};
}

}  // namespace minima::paths
