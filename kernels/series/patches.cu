// A warp takes a patch, in strips of 256 columns. Each lane keeps the terms, ceilings and running sums of eight columns
// in registers while all rows pass, so a row costs one shuffle and a few broadcasts from shared memory. The rest is six
// float64 operations for each pair, or eight without normalizing. They keep the float64 pipeline only half busy: the
// registers allow just three warps for each scheduler, and those stall on their own dependent instructions.
//
// Candidates wait in a list in shared memory. When the list is long, each lane takes one and computes its exact
// distance, unless a better pair has ruled it out meanwhile.
#include "kernels/runtime.cuh"
#include "kernels/series/patches.cuh"

namespace minima::series {
namespace {

using gpu::kAllLanes;
using gpu::kWarpLanes;

constexpr std::uint32_t kLaneColumns = 8;
constexpr std::uint32_t kStripColumns = kWarpLanes * kLaneColumns;
constexpr std::uint32_t kWarps = 4;  // in a block
constexpr std::uint32_t kBlocksAtOnce = 3;
constexpr std::uint32_t kSettledFrom = 256;

struct alignas(16) RowSlot {
  double x;
  double y;
  double weight;
  double ceiling;
};

struct WarpMemory {
  RowSlot rows[kWarpLanes];
  double edge[kWarpLanes];
  Candidate candidates[kSettledFrom + kStripColumns];
};

__device__ std::uint32_t lane() { return threadIdx.x % kWarpLanes; }

// Nearest::is_final_from() for an entry that other warps may be writing. A distance only falls, and offer() writes the
// window before the distance. So once a distance of 0 has been read, the window read after it is also at distance 0,
// and never an earlier window left from a worse neighbour.
__device__ bool is_final_from(const PatchWork& work, std::uint32_t window, std::uint32_t first) {
  const volatile Nearest& nearest = work.nearest[window];
  if (nearest.distance != 0) return false;
  __threadfence();
  return nearest.window <= first;
}

__device__ double ceiling_of(const PatchWork& work, std::uint32_t window, std::uint32_t first_other) {
  return is_final_from(work, window, first_other) ? -INFINITY : __ldcg(work.ceilings + window);
}

// Non-negative doubles have the same order as their bit patterns, so an integer atomicMin serves.
__device__ void lower_ceiling(const PatchWork& work, std::uint32_t window, double ceiling) {
  atomicMin(reinterpret_cast<long long*>(work.ceilings + window), __double_as_longlong(ceiling > 0 ? ceiling : 0.0));
}

__device__ void offer(const PatchWork& work, std::uint32_t window, Nearest found) {
  volatile Nearest& nearest = work.nearest[window];
  for (bool done = found.distance > nearest.distance; !done;) {
    if (atomicCAS(work.locks + window, 0, 1) != 0) continue;
    __threadfence();
    if (found.beats({.distance = nearest.distance, .window = nearest.window})) {
      nearest.window = found.window;
      __threadfence();
      nearest.distance = found.distance;
    }
    __threadfence();
    atomicExch(work.locks + window, 0);
    done = true;
  }
}

__device__ bool may_gain(const PatchWork& work, const Candidate& pair) {
  return pair.floor <= ceiling_of(work, pair.row, pair.column) ||
         (work.join.is_self && pair.floor <= ceiling_of(work, pair.column, pair.row));
}

// Computes the candidates' exact distances, and offers them as neighbours. It first compacts the list to the candidates
// that are not ruled out, so that few lanes idle while the others compute.
__device__ __noinline__ void settle(const PatchWork& work, Candidate* candidates, std::uint32_t count) {
  __syncwarp();
  std::uint32_t kept = 0;
  for (std::uint32_t first = 0; first < count; first += kWarpLanes) {
    const Candidate pair = candidates[min(first + lane(), count - 1)];
    const bool stays = first + lane() < count && may_gain(work, pair);
    const std::uint32_t staying = __ballot_sync(kAllLanes, stays);
    __syncwarp();
    if (stays) candidates[kept + __popc(staying & ((1U << lane()) - 1))] = pair;
    kept += __popc(staying);
    __syncwarp();
  }
  const Join& join = work.join;
  for (std::uint32_t i = lane(); i < kept; i += kWarpLanes) {
    const Candidate pair = candidates[i];
    if (i >= kWarpLanes && !may_gain(work, pair)) continue;
    const double distance =
        distance_of(join.rows.at(pair.row), join.columns.at(pair.column), join.size, join.normalized);
    offer(work, pair.row, {.distance = distance, .window = pair.column});
    if (join.is_self) offer(work, pair.column, {.distance = distance, .window = pair.row});
  }
  __syncwarp();
}

// Computes running sums from the samples, for one row against consecutive columns or for one column against consecutive
// rows.
__device__ __noinline__ void start_sums(const Join& join, Range rows, Range columns, double* sums) {
  for (std::uint32_t i = lane(); i < max(rows.size(), columns.size()); i += kWarpLanes) {
    sums[i] = join.sum_at(rows.begin + min(i, rows.size() - 1), columns.begin + min(i, columns.size() - 1));
  }
  __syncwarp();
}

template <bool Normalized>
class StripScan {
 public:
  __device__ StripScan(const PatchWork& work, const Patch& patch, Range columns, WarpMemory& memory)
      : work_(work),
        patch_(patch),
        memory_(memory),
        is_first_(columns.begin == patch.columns.begin),
        first_column_(columns.begin + (lane() * kLaneColumns)) {
    auto* const top = reinterpret_cast<double*>(memory.candidates);  // the list is empty
    start_sums(work.join, {patch.rows.begin, patch.rows.begin + 1}, columns, top);
#pragma unroll
    for (std::uint32_t c = 0; c < kLaneColumns; ++c) {
      const std::uint32_t column = first_column_ + c;
      const bool is_there = column < columns.end;
      terms_[c] = is_there ? work.join.columns.terms[column] : Terms{0, 0, NAN};
      ceilings_[c] = is_there && work.join.is_self ? ceiling_of(work, column, patch.rows.begin) : -INFINITY;
      sums_[c] = is_there ? top[column - columns.begin] : 0;
    }
    __syncwarp();
  }

  // `edge` carries the sums across the strip's left border, and is overwritten for the next strip. For the patch's
  // first strip, edge[i] is the first sum of row i. For a later strip, it is the last sum of row i - 1 in the strip
  // before.
  __device__ void run(double* edge) {
    for (Range rows = patch_.rows.piece(patch_.rows.begin, kWarpLanes); !rows.empty();
         rows = patch_.rows.piece(rows.end, kWarpLanes)) {
      double* const own_edge = edge + (rows.begin - patch_.rows.begin) + lane();
      if (lane() < rows.size()) {
        const Terms terms = work_.join.rows.terms[rows.begin + lane()];
        memory_.rows[lane()] = {terms.x, terms.y, terms.weight,
                                ceiling_of(work_, rows.begin + lane(), patch_.columns.begin)};
        memory_.edge[lane()] = *own_edge;
      }
      __syncwarp();
      double leaving = 0;
#pragma unroll 2
      for (std::uint32_t i = 0; i < rows.size(); ++i) {
        const RowSlot row = memory_.rows[i];
        const double passed = __shfl_sync(kAllLanes, sums_[kLaneColumns - 1], (lane() + kWarpLanes - 1) % kWarpLanes);
        if (lane() == 0) leaving = passed;
        if (rows.begin + i > patch_.rows.begin) advance(row, lane() == 0 ? memory_.edge[i] : passed);
        if (lane() == 0) memory_.edge[i] = leaving;
        if (__any_sync(kAllLanes, has_candidate(row))) note(rows.begin + i, row);
      }
      __syncwarp();
      if (lane() < rows.size()) *own_edge = memory_.edge[lane()];
      __syncwarp();
    }
    settle(work_, memory_.candidates, count_);
  }

 private:
  __device__ static double step(double sum, const RowSlot& row, const Terms& column) {
    if constexpr (Normalized) return fma(row.x, column.y, fma(row.y, column.x, sum));
    const double leaving = row.x - column.x;
    const double entering = row.y - column.y;
    return fma(entering, entering, fma(-leaving, leaving, sum));
  }

  __device__ void advance(const RowSlot& row, double entering) {
#pragma unroll
    for (std::uint32_t c = kLaneColumns - 1; c > 0; --c) sums_[c] = step(sums_[c - 1], row, terms_[c]);
    sums_[0] = is_first_ && lane() == 0 ? entering : step(entering, row, terms_[0]);
  }

  __device__ double floor_of(const RowSlot& row, std::uint32_t c) const {
    if constexpr (Normalized) return fma(-(sums_[c] * terms_[c].weight), row.weight, 1 - patch_.tolerance);
    return (sums_[c] + terms_[c].weight) + (row.weight - patch_.tolerance);
  }

  __device__ bool has_candidate(const RowSlot& row) const {
    bool found = false;
#pragma unroll
    for (std::uint32_t c = 0; c < kLaneColumns; ++c) {
      const double floor = floor_of(row, c);
      found |= (floor <= row.ceiling) | (floor <= ceilings_[c]);
    }
    return found;
  }

  // Lists the candidates of one row. It lowers the row's ceiling first, so that a pair is listed only if it is among
  // the row's best in this strip, or is within its column's ceiling.
  __device__ void note(std::uint32_t number, const RowSlot& row) {
    const double margin = 2 * patch_.tolerance;
    double floors[kLaneColumns];
    double least = INFINITY;
#pragma unroll
    for (std::uint32_t c = 0; c < kLaneColumns; ++c) {
      floors[c] = work_.join.compares(number, first_column_ + c) ? floor_of(row, c) : NAN;
      if (floors[c] < least) least = floors[c];
    }
    double ceiling = row.ceiling;
    if (__any_sync(kAllLanes, least + margin < ceiling)) {
      for (std::uint32_t distance = 1; distance < kWarpLanes; distance *= 2)
        least = fmin(least, __shfl_xor_sync(kAllLanes, least, distance));
      ceiling = least + margin;
      if (lane() == 0) lower_ceiling(work_, number, ceiling);
    }
#pragma unroll
    for (std::uint32_t c = 0; c < kLaneColumns; ++c) {
      const bool is_listed = floors[c] <= ceiling || floors[c] <= ceilings_[c];
      const std::uint32_t listed = __ballot_sync(kAllLanes, is_listed);
      if (listed == 0) continue;
      if (is_listed)
        memory_.candidates[count_ + __popc(listed & ((1U << lane()) - 1))] = {
            .row = number, .column = first_column_ + c, .floor = floors[c]};
      count_ += __popc(listed);
      if (floors[c] + margin < ceilings_[c]) lower_ceiling(work_, first_column_ + c, ceilings_[c] = floors[c] + margin);
    }
    if (count_ < kSettledFrom) return;
    settle(work_, memory_.candidates, count_);
    count_ = 0;
#pragma unroll
    for (std::uint32_t c = 0; c < kLaneColumns; ++c) {
      if (ceilings_[c] > -INFINITY) ceilings_[c] = fmin(ceilings_[c], ceiling_of(work_, first_column_ + c, number));
    }
  }

  const PatchWork& work_;
  const Patch patch_;
  WarpMemory& memory_;
  const bool is_first_;
  const std::uint32_t first_column_;
  Terms terms_[kLaneColumns];
  double ceilings_[kLaneColumns];
  double sums_[kLaneColumns];
  std::uint32_t count_ = 0;
};

template <bool Normalized>
__global__ void __launch_bounds__(kWarps* kWarpLanes, kBlocksAtOnce) scan(const __grid_constant__ PatchWork work) {
  __shared__ WarpMemory memories[kWarps];
  const std::uint32_t warp = threadIdx.x / kWarpLanes;
  double* const edge = work.edges + (std::size_t{(blockIdx.x * kWarps) + warp} * work.edge_length);
  while (true) {
    const std::uint32_t number = __shfl_sync(kAllLanes, lane() == 0 ? atomicAdd(work.patches_taken, 1) : 0, 0);
    if (number >= work.patch_count) return;
    const Patch patch = work.patches[number];
    start_sums(work.join, patch.rows, {patch.columns.begin, patch.columns.begin + 1}, edge);
    for (Range strip = patch.columns.piece(patch.columns.begin, kStripColumns); !strip.empty();
         strip = patch.columns.piece(strip.end, kStripColumns)) {
      StripScan<Normalized>(work, patch, strip, memories[warp]).run(edge);
    }
  }
}

}  // namespace

// On cards with less shared memory, fewer than kBlocksAtOnce blocks fit a multiprocessor.
std::uint32_t warps_at_once(bool normalized) {
  return gpu::blocks_at_once(normalized ? scan<true> : scan<false>, kWarps * kWarpLanes) * kWarps;
}

void scan_patches(const PatchWork& work, std::uint32_t warps) {
  gpu::launch_sized(work.join.normalized ? scan<true> : scan<false>, warps / kWarps, kWarps * kWarpLanes, work);
}

}  // namespace minima::series
