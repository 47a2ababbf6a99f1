// Rough estimates of how long searches take on each device.
#pragma once

#include <cstddef>

#include "core/machine.hpp"
#include "core/paths/network/graph.hpp"

namespace minima::paths {

constexpr double preparing_ms(double edges) { return edges * machine::kPreparingMsPerEdge; }
constexpr double dijkstra_ms(double vertices, double arcs) {
  return (vertices * machine::kDijkstraMsPerState) + (arcs * machine::kDijkstraMsPerArc);
}
constexpr double copying_ms(double size_bytes) { return size_bytes / machine::kPathCopyBytesPerMs; }

// Times on one thread: Dijkstra's algorithm over the whole graph, one upward search, one PHAST sweep, and finding where
// the upward searches of one start and one end meet.
double dijkstra_ms(const Graph& graph);
double climb_ms(const Hierarchy& hierarchy);
double sweep_ms(const Hierarchy& hierarchy);
double meeting_ms(const Hierarchy& hierarchy);

// The times of the two ways in which a GPU can run a number of searches over the whole graph.
struct GpuTimes {
  double block_each_ms;  // all side by side, each in one thread block
  double whole_gpu_ms;   // one after another, each on the whole GPU
};

GpuTimes gpu_times(const Graph& graph, std::size_t searches);

}  // namespace minima::paths
