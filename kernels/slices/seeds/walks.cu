// A batch's seeds are numbered by a prefix sum and divided by those numbers, so one large bucket is spread over all
// warps as evenly as many small ones. A warp takes a *task* of consecutive seeds, queues those that are heads, and
// walks 32 heads at a time, one to a lane.
#include "kernels/slices/seeds/walks.cuh"

#include <algorithm>
#include <cub/device/device_scan.cuh>

#include "core/slices/seeds/walk.hpp"

namespace minima::slices::seeds {
namespace {

constexpr std::uint32_t kWarpsPerBlock = gpu::kBlockThreads / gpu::kWarpLanes;
constexpr std::int64_t kCyclesPerStep = 30'000'000;
constexpr std::uint32_t kMostFoundPerStep = 1 << 18;

struct Walking {
  DeviceBatch batch;
  Entry* starts;
  std::uint32_t* first_seeds;
  std::uint64_t* seeds_before;
  std::uint64_t first_seed = 0;
  std::uint64_t end_seed = 0;
  std::uint32_t task_seeds = 0;
  // Warps take no new task once this many matches are found. `found` has room beyond that for all that the running
  // tasks can add.
  std::uint32_t enough = 0;
  Match* found = nullptr;
  WalkCounts* counts = nullptr;

  [[nodiscard]] __device__ std::uint32_t place_of(std::uint64_t seed, Range places) const {
    return last_where(places, [&](std::uint32_t i) { return seeds_before[i] <= seed; });
  }
};

struct QueuedHead {
  std::uint32_t place;  // in the batch
  std::uint32_t entry;
};

// One thread for each place, and one for the total. It writes each place's own number of seeds to `seeds_before`, ready
// for the prefix sum.
__global__ void look_up_places(const __grid_constant__ Walking task) {
  const DeviceBatch& batch = task.batch;
  const auto i = static_cast<std::uint32_t>(gpu::thread_number());
  if (i > batch.places) return;
  task.seeds_before[i] = 0;
  if (i == batch.places) return;
  const DeviceStarts::Item at = batch.starts.locate(i);
  if (!batch.starts.has_entry(at)) return;
  const Entry start = batch.starts.entry(at);
  const Range seeds =
      seeds_of(batch.search, start, batch.entries, batch.directory.entries_of(start.key), batch.columns);
  task.starts[i] = start;
  task.first_seeds[i] = seeds.begin;
  task.seeds_before[i] = seeds.size();
}

template <class M>
__device__ void walk_head(const Walking& task, QueuedHead head) {
  const auto match = Walk<M>(task.batch.search, task.starts[head.place], task.batch.entries[head.entry]).closest();
  if (match) task.found[atomicAdd(&task.counts->found, 1)] = *match;
}

template <class M>
__device__ void walk_task(const Walking& task, std::uint64_t first, std::uint64_t end, QueuedHead* queue) {
  const DeviceBatch& batch = task.batch;
  const std::uint32_t lane = threadIdx.x % gpu::kWarpLanes;
  const std::uint32_t own_end = task.place_of(lane == 0 ? first : end - 1, {0, batch.places});
  const Range places{.begin = __shfl_sync(gpu::kAllLanes, own_end, 0),
                     .end = __shfl_sync(gpu::kAllLanes, own_end, 1) + 1};
  for (std::uint32_t queued = 0; first < end || queued > 0;) {
    for (; first < end && queued < gpu::kWarpLanes; first += gpu::kWarpLanes) {
      QueuedHead head{};
      bool is_head = first + lane < end;
      if (is_head) {
        head.place = task.place_of(first + lane, places);
        head.entry =
            task.first_seeds[head.place] + static_cast<std::uint32_t>(first + lane - task.seeds_before[head.place]);
        const Entry start = task.starts[head.place];
        const Entry other = batch.entries[head.entry];
        is_head = start.is_head_with(other.before) && is_wanted(batch.search, batch.starts.groups, start, other);
      }
      const std::uint32_t heads = __ballot_sync(gpu::kAllLanes, is_head);
      if (is_head) queue[queued + __popc(heads & ((1U << lane) - 1))] = head;
      queued += __popc(heads);
    }
    __syncwarp();
    const std::uint32_t count = min(queued, gpu::kWarpLanes);
    queued -= count;
    if (lane < count) walk_head<M>(task, queue[queued + lane]);
    __syncwarp();
  }
}

// Tasks are taken in order and always finished, so the finished seeds are always a prefix of all seeds.
template <class M>
__global__ void walk_seeds(const __grid_constant__ Walking task) {
  __shared__ QueuedHead queues[kWarpsPerBlock][2 * gpu::kWarpLanes];
  const std::int64_t deadline = clock64() + kCyclesPerStep;
  while (true) {
    std::uint64_t first = task.end_seed;
    if (threadIdx.x % gpu::kWarpLanes == 0 && clock64() < deadline && atomicAdd(&task.counts->found, 0) < task.enough) {
      first = task.first_seed + (std::uint64_t{atomicAdd(&task.counts->tasks, 1)} * task.task_seeds);
    }
    first = __shfl_sync(gpu::kAllLanes, first, 0);
    if (first >= task.end_seed) return;
    walk_task<M>(task, first, std::min(first + task.task_seeds, task.end_seed), queues[threadIdx.x / gpu::kWarpLanes]);
  }
}

auto walk_kernel(Metric metric) {
  return with_metric(metric, []<class M>(M) { return &walk_seeds<M>; });
}

// An exclusive prefix sum in place. Returns the scratch bytes that it needs; with empty `scratch` it does nothing else.
std::size_t add_up(WritableBytes scratch, std::uint64_t* counts, std::uint32_t size) {
  std::size_t bytes = scratch.size();
  gpu::check(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, counts, size, gpu::CardLock().stream()),
             "count the seeds");
  return bytes;
}

}  // namespace

DeviceWalks::DeviceWalks(const Options& options, std::uint32_t most_places, std::uint64_t found_bytes)
    : task_seeds_(round_up(seeds_per_task(options) / 2 + 1, gpu::kWarpLanes)),
      blocks_(static_cast<std::uint32_t>(
          std::clamp<std::uint64_t>(found_bytes / sizeof(Match) / 2 / (kWarpsPerBlock * task_seeds_), 1,
                                    gpu::blocks_at_once(walk_kernel(options.metric))))),
      starts_(most_places),
      first_seeds_(most_places),
      seeds_before_(most_places + 1),
      scratch_(add_up({}, nullptr, most_places + 1)),
      counts_(1) {
  const std::uint32_t under_way = blocks_ * kWarpsPerBlock * task_seeds_;
  found_ = gpu::Buffer<Match>(under_way + std::min(under_way, kMostFoundPerStep));
}

std::uint64_t DeviceWalks::look_up(const DeviceBatch& batch) {
  gpu::launch(look_up_places, gpu::blocks_for(batch.places + 1),
              Walking{batch, starts_.data(), first_seeds_.data(), seeds_before_.data()});
  add_up({scratch_.data(), scratch_.size()}, seeds_before_.data(), batch.places + 1);
  std::uint64_t seeds = 0;
  seeds_before_.download(batch.places, {&seeds, 1});
  return seeds;
}

void DeviceWalks::walk(const DeviceBatch& batch, std::uint64_t& done, std::uint64_t seeds, std::vector<Match>& found) {
  counts_.set_bytes(0, 1, 0);
  gpu::launch(walk_kernel(batch.search.options.metric), blocks_,
              Walking{.batch = batch,
                      .starts = starts_.data(),
                      .first_seeds = first_seeds_.data(),
                      .seeds_before = seeds_before_.data(),
                      .first_seed = done,
                      .end_seed = seeds,
                      .task_seeds = task_seeds_,
                      .enough = static_cast<std::uint32_t>(found_.size()) - (blocks_ * kWarpsPerBlock * task_seeds_),
                      .found = found_.data(),
                      .counts = counts_.data()});
  const WalkCounts counts = counts_.front();
  done = std::min(done + (std::uint64_t{counts.tasks} * task_seeds_), seeds);
  found.resize(counts.found);
  if (!found.empty()) found_.download(0, found);
}

}  // namespace minima::slices::seeds
