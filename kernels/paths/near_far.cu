// Near-far search, a form of delta-stepping with two buckets. Vertices cheaper than a limit are *near*. They are
// expanded at once, in parallel, and again whenever they improve. The others wait in the *far* pile. When no near
// vertex is left, all costs below the limit are final, and the limit moves to a delta beyond the cheapest far vertex. A
// narrow delta wastes little work, and a wide one needs few rounds.
//
// A *team* is the threads that run one search. It is either a thread block, so that hundreds of searches run side by
// side with no barrier between them, or the whole grid, for one search on a large graph. A round is a chain of
// dependent accesses to scattered memory, and their latency bounds it.
//
// A label's lowest bit is set once its vertex has been expanded at that cost. One atomic thus improves a cost and tells
// whether the vertex is in a queue already. So no queue holds a vertex twice, and each needs only one entry for each
// vertex.
#include "kernels/paths/near_far.cuh"

#include <cooperative_groups.h>

#include "kernels/runtime.cuh"

namespace minima::paths {
namespace {

namespace cg = cooperative_groups;
using gpu::kAllLanes;
using gpu::kWarpLanes;

constexpr std::uint32_t kMostThreads = 1024;
constexpr std::uint32_t kLeastThreads = 256;
constexpr Label kExpanded = 1;
// The kernel estimates its own running time, to stop after step_us. It counts kRoundUs for each round, and kPassUs for
// each pass in which every thread of the team takes one arc or one far vertex.
constexpr float kRoundUs = 3;
constexpr float kPassUs = 1.5;

__device__ unsigned long long* atomic_word(Label* label) { return reinterpret_cast<unsigned long long*>(label); }

__device__ std::uint32_t lane() { return threadIdx.x % kWarpLanes; }

// All lanes of a warp call this together.
__device__ void push_if(bool wanted, Vertex vertex, Vertex* queue, std::uint32_t* size) {
  const std::uint32_t lanes = __ballot_sync(kAllLanes, wanted);
  if (lanes == 0) return;
  const std::uint32_t first = __shfl_sync(kAllLanes, lane() == 0 ? atomicAdd(size, __popc(lanes)) : 0, 0);
  if (wanted) queue[first + __popc(lanes & ((1U << lane()) - 1))] = vertex;
}

// Atomics update labels in the L2 cache and leave stale copies in L1, so this load bypasses L1.
__device__ double cost_in(const Label* labels, Vertex vertex) { return cost_of(__ldcg(labels + vertex)); }

__device__ double target_cost(const Wave& wave, const Label* labels, std::uint64_t target) {
  double least = INFINITY;
  for (std::uint32_t i = wave.first_accesses[target]; i < wave.first_accesses[target + 1]; ++i) {
    least = fmin(least, cost_in(labels, wave.target_accesses[i].state) + wave.target_accesses[i].cost);
  }
  return least;
}

// HasHubs is a template parameter because checking for hubs would cost a search of a road network a tenth of its time.
template <bool HasHubs, class Team>
class NearFar {
 public:
  __device__ NearFar(const Team& team, const Wave& wave, std::uint32_t slot, Counters& counters)
      : team_(team),
        wave_(wave),
        slot_(wave.slots[slot]),
        counters_(counters),
        labels_(wave.labels + (std::uint64_t{slot} * wave.vertex_count)),
        queues_(wave.queues + (std::uint64_t{slot} * wave.vertex_count * kQueuesPerSlot)),
        at_(slot_.position),
        next_target_(std::uint64_t{slot_.targets.begin} + rank()) {}

  __device__ void advance() {
    if (at_.limit == 0) begin();
    bool done = false;
    for (float us = 0; us < wave_.step_us && !done; us += kRoundUs) {
      if (const std::uint32_t size = near_size(0); size > 0) {
        expand_near(size);
        us += kPassUs * wave_.arcs_per_vertex * static_cast<float>(size) / static_cast<float>(threads());
      } else {
        us += kPassUs * static_cast<float>(counters_.far_sizes[at_.far_pile]) / static_cast<float>(threads());
        done = !move_limit();
      }
    }
    team_.sync();
    if (rank() == 0) {
      slot_.position = at_;
      slot_.counters = counters_;
      slot_.done = done;
    }
  }

 private:
  __device__ std::uint32_t rank() const { return static_cast<std::uint32_t>(team_.thread_rank()); }
  __device__ std::uint32_t threads() const { return static_cast<std::uint32_t>(team_.num_threads()); }

  __device__ Vertex* queue(std::uint32_t number) const {
    return queues_ + (std::uint64_t{number} * wave_.vertex_count);
  }
  __device__ Vertex* near_queue(std::uint32_t ahead) const { return queue((at_.round + ahead) % 2); }
  __device__ std::uint32_t& near_size(std::uint32_t ahead) const {
    return counters_.near_sizes[(at_.round + ahead) % 3];
  }
  __device__ std::uint32_t& hub_count(std::uint32_t ahead) const {
    return counters_.hub_counts[(at_.round + ahead) % 3];
  }
  __device__ Vertex* far_pile(std::uint32_t pile) const { return queue(2 + pile); }

  __device__ double cost_at(Vertex vertex) const { return cost_in(labels_, vertex); }

  __device__ void begin() {
    at_.limit = at_.delta = wave_.least_delta;
    for (std::uint64_t first = std::uint64_t{slot_.seeds.begin} + rank() - lane(); first < slot_.seeds.end;
         first += threads()) {
      const bool has_seed = first + lane() < slot_.seeds.end;
      offer(has_seed ? wave_.seeds[first + lane()].state : 0, has_seed ? wave_.seeds[first + lane()].cost : INFINITY);
    }
    team_.sync();
    at_.round = 1;
  }

  // Runs one round: expands all vertices of the near queue. The queue is spread over all warps, however short it is.
  __device__ void expand_near(std::uint32_t size) {
    if (rank() == 0) near_size(2) = hub_count(1) = 0;
    const std::uint32_t warps = threads() / kWarpLanes;
    const std::uint32_t share = min(((size - 1) / warps) + 1, kWarpLanes);
    for (std::uint64_t first = rank() / kWarpLanes * share; first < size; first += warps * share) {
      const bool has_vertex = lane() < share && first + lane() < size;
      expand_with_warp(has_vertex ? near_queue(0)[first + lane()] : kNoVertex);
    }
    team_.sync();
    if (HasHubs && hub_count(0) > 0) expand_hubs();
    at_.round = (at_.round + 1) % 6;
  }

  __device__ void expand_hubs() {
    for (std::uint32_t i = 0; i < min(hub_count(0), kMostHubs); ++i) {
      const Hub hub = counters_.hubs[i];
      for (std::uint64_t first = rank() - lane(); first < hub.degree; first += threads()) {
        const std::uint32_t place = static_cast<std::uint32_t>(first) + lane();
        relax(place < hub.degree, hub.first_arc + place, hub.cost);
      }
    }
    team_.sync();
  }

  // Each lane brings one vertex. The warp pools their arcs by a prefix sum and deals them out, one to a lane, so that
  // uneven degrees leave no lane idle.
  __device__ void expand_with_warp(Vertex tail) {
    std::uint32_t first_arc = 0;
    std::uint32_t degree = 0;
    double cost = 0;
    if (tail != kNoVertex) {
      first_arc = __ldg(wave_.first_arcs + tail);
      degree = __ldg(wave_.first_arcs + tail + 1) - first_arc;
      cost = cost_of(atomicOr(atomic_word(labels_ + tail), kExpanded));
    }
    if (HasHubs && degree >= kLeastHubDegree) {
      if (const std::uint32_t place = atomicAdd(&hub_count(0), 1); place < kMostHubs) {
        counters_.hubs[place] = {.first_arc = first_arc, .degree = degree, .cost = cost};
        degree = 0;
      }
    }
    std::uint32_t pooled = degree;  // becomes the sum of the degrees of this lane and those before it
    for (std::uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
      const std::uint32_t before = __shfl_up_sync(kAllLanes, pooled, distance);
      if (lane() >= distance) pooled += before;
    }

    const std::uint32_t total = __shfl_sync(kAllLanes, pooled, kWarpLanes - 1);
    for (std::uint32_t taken = 0; taken < total; taken += kWarpLanes) {
      const std::uint32_t place = taken + lane();
      std::uint32_t owner = 0;
      for (std::uint32_t half = kWarpLanes / 2; half > 0; half /= 2) {
        if (__shfl_sync(kAllLanes, pooled, owner + half - 1) <= place) owner += half;
      }
      const std::uint32_t arc = __shfl_sync(kAllLanes, first_arc - (pooled - degree), owner) + place;
      relax(place < total, arc, __shfl_sync(kAllLanes, cost, owner));
    }
  }

  __device__ void relax(bool has_arc, std::uint32_t arc, double tail_cost) {
    offer(has_arc ? __ldg(wave_.heads + arc) : 0, has_arc ? tail_cost + __ldg(wave_.costs + arc) : INFINITY);
  }

  // All lanes of a warp call this together.
  __device__ void offer(Vertex head, double cost) {
    bool to_near = false;
    bool to_far = false;
    if (cost <= wave_.max_cost && cost < INFINITY) {
      if (const Label old = atomicMax(atomic_word(labels_ + head), label_of(cost)); label_of(cost) > old) {
        to_near = cost < at_.limit && ((old & kExpanded) != 0 || cost_of(old) >= at_.limit);
        to_far = cost >= at_.limit && old == kUnreached;
      }
    }
    push_if(to_near, head, near_queue(1), &near_size(1));
    push_if(to_far, head, far_pile(at_.far_pile), &counters_.far_sizes[at_.far_pile]);
  }

  // Raises the limit and moves the vertices below it from the far pile to the near queue. Returns whether the search
  // goes on. The pile also holds vertices that have become near since they were added; those are dropped.
  __device__ bool move_limit() {
    const std::uint32_t pile = at_.far_pile;
    const std::uint32_t size = counters_.far_sizes[pile];
    find_cheapest_far(size);
    check_targets();
    team_.sync();
    if (counters_.cheapest_far == kUnreached) return false;
    if (wave_.has_targets && counters_.has_open_target == 0) return false;

    const double cheapest = cost_of(counters_.cheapest_far);
    const double limit = fmax(cheapest + at_.delta, nextafter(cheapest, INFINITY));
    for (std::uint64_t first = rank() - lane(); first < size; first += threads()) {
      const bool has_vertex = first + lane() < size;
      const Vertex vertex = has_vertex ? far_pile(pile)[first + lane()] : 0;
      const double cost = has_vertex ? cost_at(vertex) : 0;
      push_if(cost >= at_.limit && cost < limit, vertex, near_queue(0), &near_size(0));
      push_if(cost >= limit, vertex, far_pile(1 - pile), &counters_.far_sizes[1 - pile]);
    }
    team_.sync();

    if (rank() == 0) {
      counters_.far_sizes[pile] = 0;
      counters_.has_open_target = 0;
      counters_.cheapest_far = kUnreached;
    }
    // Where costs spread widely, a fixed delta would have the whole pile read again for every few vertices.
    const std::uint64_t moved = near_size(0);
    if (moved * 32 < size) at_.delta *= 2;
    if (moved * 4 > size) at_.delta = fmax(at_.delta / 2, wave_.least_delta);
    at_.limit = limit;
    at_.far_pile = 1 - pile;
    return true;
  }

  __device__ void find_cheapest_far(std::uint32_t size) {
    double cheapest = INFINITY;
    for (std::uint64_t i = rank(); i < size; i += threads()) {
      if (const double cost = cost_at(far_pile(at_.far_pile)[i]); cost >= at_.limit) cheapest = fmin(cheapest, cost);
    }
    for (std::uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
      cheapest = fmin(cheapest, __shfl_xor_sync(kAllLanes, cheapest, distance));
    }
    if (lane() == 0 && cheapest < INFINITY) atomicMax(atomic_word(&counters_.cheapest_far), label_of(cheapest));
  }

  // Sets has_open_target if any target's cost is not final yet. Each thread checks its share of the targets, and
  // resumes at the first that was still open.
  __device__ void check_targets() {
    const auto is_closed = [&](std::uint64_t target) {
      return wave_.first_accesses[target] == wave_.first_accesses[target + 1] ||
             target_cost(wave_, labels_, target) < at_.limit;
    };
    const std::uint64_t count = slot_.targets.end;
    while (next_target_ < count && is_closed(next_target_)) next_target_ += threads();
    if (__any_sync(kAllLanes, next_target_ < count) && lane() == 0) atomicOr(&counters_.has_open_target, 1);
  }

  const Team& team_;
  const Wave& wave_;
  Slot& slot_;
  Counters& counters_;
  Label* labels_;
  Vertex* queues_;
  TeamState at_;
  std::uint64_t next_target_;
};

template <bool HasHubs>
__global__ void __launch_bounds__(kMostThreads) search_by_block(const Wave wave) {
  __shared__ Counters counters;
  if (wave.slots[blockIdx.x].done) return;
  if (threadIdx.x == 0) counters = wave.slots[blockIdx.x].counters;
  const cg::thread_block block = cg::this_thread_block();
  block.sync();
  NearFar<HasHubs, cg::thread_block>(block, wave, blockIdx.x, counters).advance();
}

template <bool HasHubs>
__global__ void __launch_bounds__(kMostThreads) search_by_grid(const Wave wave) {
  const cg::grid_group grid = cg::this_grid();
  NearFar<HasHubs, cg::grid_group>(grid, wave, 0, wave.slots[0].counters).advance();
}

__global__ void gather(const Wave wave, double* costs) {
  const Slot& slot = wave.slots[blockIdx.x];
  const Label* const labels = wave.labels + (std::uint64_t{blockIdx.x} * wave.vertex_count);
  for (std::uint64_t i = threadIdx.x; i < slot.targets.size(); i += blockDim.x) {
    costs[slot.first_cost + i] = target_cost(wave, labels, slot.targets.begin + i);
  }
}

}  // namespace

void advance_with_whole_gpu(const Wave& wave, std::uint32_t multiprocessors) {
  gpu::launch_at_once(wave.has_hubs ? search_by_grid<true> : search_by_grid<false>, multiprocessors, kMostThreads,
                      wave);
}

// Uses the largest thread blocks with which all searches still run at once.
void advance_with_blocks(const Wave& wave, std::uint32_t multiprocessors) {
  std::uint32_t threads = kMostThreads;
  while (threads > kLeastThreads && wave.slot_count * threads > multiprocessors * kMostThreads) threads /= 2;
  gpu::launch_sized(wave.has_hubs ? search_by_block<true> : search_by_block<false>, wave.slot_count, threads, wave);
}

void gather_target_costs(const Wave& wave, double* costs) { gpu::launch(gather, wave.slot_count, wave, costs); }

}  // namespace minima::paths
