#pragma once

#include <cstdint>

#include "core/paths/edges.hpp"
#include "core/paths/label.hpp"
#include "core/paths/places.hpp"

namespace minima::paths {

// The arcs of a vertex that has too many for one warp, which the whole team then takes.
struct Hub {
  std::uint32_t first_arc;
  std::uint32_t degree;
  double cost;
};

inline constexpr std::uint32_t kLeastHubDegree = 1 << 14;
// In one round. Any more are left to their warps, which then at least work side by side.
inline constexpr std::uint32_t kMostHubs = 16;

// What a team's threads change together.
struct Counters {
  std::uint32_t near_sizes[3];  // in rotation: the queue being read, the one being filled, the one being cleared
  std::uint32_t far_sizes[2];
  std::uint32_t has_open_target;
  std::uint32_t hub_counts[3];  // in rotation: this round's, the one being cleared, the last round's
  Label cheapest_far;
  Hub hubs[kMostHubs];
};

// What each thread of a team knows alike.
struct TeamState {
  std::uint32_t round;  // modulo 6
  std::uint32_t far_pile;
  double limit;  // of the near set; 0 before the search has begun
  double delta;
};

// One search of a wave, between launches. It starts as zeros but for the first three members.
struct Slot {
  Range seeds;
  Range targets;
  std::uint64_t first_cost;  // of its targets, among those of the wave
  Counters counters;
  TeamState position;
  bool done;
};

inline constexpr std::uint32_t kQueuesPerSlot = 4;

// All pointers are to device memory. Its vertices are a network's states.
struct Wave {
  const Arc* first_arcs;
  const Vertex* heads;
  const double* costs;
  std::uint32_t vertex_count;
  float arcs_per_vertex;
  bool has_hubs;

  const Access* seeds;
  const std::uint32_t* first_accesses;  // of each target, and one more
  const Access* target_accesses;
  bool has_targets;
  double max_cost;
  double least_delta;
  float step_us;

  Slot* slots;
  std::uint32_t slot_count;
  Label* labels;   // vertex_count for each slot, zeroed
  Vertex* queues;  // kQueuesPerSlot times that
};

// Each of these takes the searches about step_us further. The first is for a wave of one.
void advance_with_whole_gpu(const Wave& wave, std::uint32_t multiprocessors);
void advance_with_blocks(const Wave& wave, std::uint32_t multiprocessors);

void gather_target_costs(const Wave& wave, double* costs);

}  // namespace minima::paths
