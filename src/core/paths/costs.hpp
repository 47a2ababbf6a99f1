// Rough estimates of how long searches take on each device. docs/performance.md has the measurements behind them.
#pragma once

#include <cstddef>

#include "core/paths/network/graph.hpp"

namespace minima::paths {

constexpr double preparing_ms(double edges) { return edges * 6e-5; }
constexpr double dijkstra_ms(double vertices, double arcs) { return (vertices * 6e-5) + (arcs * 3e-5); }
constexpr double copying_ms(double size_bytes) { return size_bytes / 6e6; }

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
