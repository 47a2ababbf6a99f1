#include "core/paths/costs.hpp"

#include <algorithm>
#include <cmath>

namespace minima::paths {

double dijkstra_ms(const Graph& graph) {
  return dijkstra_ms(graph.network->state_count(), static_cast<double>(graph.network->open_arcs()));
}

double climb_ms(const Hierarchy& hierarchy) {
  return (hierarchy.mean_climb * machine::kClimbMsPerArc) + (hierarchy.mean_depth * machine::kClimbMsPerLevel);
}

double sweep_ms(const Hierarchy& hierarchy) {
  return (static_cast<double>(hierarchy.heads.size()) * machine::kSweepMsPerArc) +
         (static_cast<double>(hierarchy.ranks.size()) * machine::kSweepMsPerState);
}

double meeting_ms(const Hierarchy& hierarchy) {
  return machine::kMeetingSetupMs + (hierarchy.mean_depth * machine::kMeetingMsPerLevel);
}

GpuTimes gpu_times(const Graph& graph, std::size_t searches) {
  const auto count = static_cast<double>(searches);
  const auto arcs = static_cast<double>(graph.network->open_arcs());
  const double levels = graph.network->depth.value_or(graph.network->state_count());
  const double rounds_ms = std::ceil(count / machine::kPathSearchesPerWave) * levels * machine::kPathBlockMsPerLevel;
  return {
      .block_each_ms =
          rounds_ms + (arcs * std::max(machine::kPathBlockMsPerArc, count * machine::kPathWholeGpuMsPerArc)),
      .whole_gpu_ms = count * ((levels * machine::kPathWholeGpuMsPerLevel) + (arcs * machine::kPathWholeGpuMsPerArc))};
}

}  // namespace minima::paths
