// How long searches take on each device, roughly. docs/performance.md has the measurements behind this.
#pragma once

#include <cstddef>

#include "core/paths/network/graph.hpp"

namespace minima::paths {

constexpr double preparing_ms(double edges) { return edges * 6e-5; }
constexpr double dijkstra_ms(double vertices, double arcs) { return (vertices * 6e-5) + (arcs * 3e-5); }
constexpr double copying_ms(double size_bytes) { return size_bytes / 6e6; }

// Each on one thread. The first is for the whole graph.
double dijkstra_ms(const Graph& graph);
double climb_ms(const Hierarchy& hierarchy);
double sweep_ms(const Hierarchy& hierarchy);
double meeting_ms(const Hierarchy& hierarchy);

// The two ways for a GPU to search the whole graph from each of these starts.
struct GpuTimes {
  double block_each_ms;  // side by side, each with one block of threads
  double whole_gpu_ms;   // one after another
};

GpuTimes gpu_times(const Graph& graph, std::size_t searches);

}  // namespace minima::paths
