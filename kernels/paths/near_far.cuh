#pragma once

#include <cstdint>

#include "core/paths/edges.hpp"
#include "core/paths/label.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// The arcs of a vertex that has too many for one warp. The whole team, all threads of the search, relaxes them
// together.
struct Hub {
  std::uint32_t first_arc;
  std::uint32_t degree;
  double cost;
};

inline constexpr std::uint32_t kLeastHubDegree = 1 << 14;
// The most hubs in one round. Any further hubs are left to their own warps, which then at least work in parallel.
inline constexpr std::uint32_t kMostHubs = 16;

// The variables that all threads of a team update together.
struct Counters {
  std::uint32_t near_sizes[3];  // in rotation: the queue being read, the one being filled, the one being cleared
  std::uint32_t far_sizes[2];
  std::uint32_t has_open_target;
  std::uint32_t hub_counts[3];  // in rotation: this round's, the one being cleared, the last round's
  Label cheapest_far;
  Hub hubs[kMostHubs];
};

// The variables of which every thread of a team keeps an identical copy.
struct TeamState {
  std::uint32_t round;  // modulo 6
  std::uint32_t far_pile;
  double limit;  // the cost below which a vertex is near; 0 before the search has begun
  double delta;
};

// The state of one search between kernel launches. The host sets seeds, targets and first_cost, and zeroes the rest.
struct Slot {
  Range seeds;
  Range targets;
  std::uint64_t first_cost;  // where its targets' costs begin in the output of gather_target_costs()
  Counters counters;
  TeamState position;
  bool done;
};

inline constexpr std::uint32_t kQueuesPerSlot = 4;

// A batch of searches that run side by side. All pointers are to device memory. A vertex here is a state of the
// network.
struct Wave {
  const Arc* first_arcs;
  const Vertex* heads;
  const double* costs;
  std::uint32_t vertex_count;
  float arcs_per_vertex;
  bool has_hubs;

  const Access* seeds;
  const std::uint32_t* first_accesses;  // offsets into target_accesses, one for each target and one more
  const Access* target_accesses;
  bool has_targets;
  double max_cost;
  double least_delta;
  float step_us;

  Slot* slots;
  std::uint32_t slot_count;
  Label* labels;   // vertex_count for each slot, zeroed
  Vertex* queues;  // kQueuesPerSlot * vertex_count for each slot
};

// Both advance the searches for about step_us microseconds. advance_with_whole_gpu() needs a wave of one search.
void advance_with_whole_gpu(const Wave& wave, std::uint32_t multiprocessors);
void advance_with_blocks(const Wave& wave, std::uint32_t multiprocessors);

void gather_target_costs(const Wave& wave, double* costs);

}  // namespace minima::paths
