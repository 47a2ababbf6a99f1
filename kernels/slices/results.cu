// These kernels read each cell once or twice, so their speed is limited by memory bandwidth.
#include "kernels/slices/results.cuh"

#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cub/device/device_select.cuh>
#include <cuda/atomic>

#include "core/neighbors.hpp"
#include "core/slices/candidates.hpp"

namespace minima::slices {
namespace {

using gpu::kAllLanes;
using gpu::kWarpLanes;

constexpr std::size_t kMatchesPerCopy = 1 << 17;
constexpr std::uint32_t kLoadsInFlight = 4;

struct IsResult {
  Cells cells;
  const std::uint32_t* groups;

  __device__ bool operator()(std::uint32_t cell) const {
    return cells.is_result(cells.block.a_of(cell), cells.block.b_of(cell), groups);
  }
};

// If `scratch` is null, this only sets `scratch_bytes` to the size that it needs.
void select_cells(void* scratch, std::size_t& scratch_bytes, const IsResult& test, std::size_t count,
                  std::uint32_t* selected, std::uint32_t* selected_count) {
  gpu::check(cub::DeviceSelect::If(scratch, scratch_bytes, thrust::counting_iterator<std::uint32_t>(0), selected,
                                   selected_count, static_cast<int>(count), test, gpu::CardLock().stream()),
             "select pairs");
}

__global__ void describe(const Cells cells, const std::uint32_t* selected, const std::size_t count, Match* matches) {
  const std::uint64_t i = gpu::thread_number();
  if (i < count) matches[i] = cells.match(cells.block.a_of(selected[i]), cells.block.b_of(selected[i]));
}

// A warp owns a heap. Its lanes try 32 candidates at once; the few that the heap admits go in one after another.
__global__ void offer_cells(const Candidates candidates, Match* heaps) {
  const std::uint32_t owner = candidates.owners().begin + static_cast<std::uint32_t>(gpu::thread_number() / kWarpLanes);
  if (owner >= candidates.owners().end) return;
  const std::uint32_t lane = threadIdx.x % kWarpLanes;
  const NeighborHeap heap = heap_of(candidates.cells.search.options, heaps, owner);
  const Range others = candidates.others(owner);

  for (std::uint32_t first = others.begin; first < others.end; first += kLoadsInFlight * kWarpLanes) {
    double distances[kLoadsInFlight];
#pragma unroll
    for (std::uint32_t i = 0; i < kLoadsInFlight; ++i) {
      distances[i] = candidates.distance(owner, min(first + (i * kWarpLanes) + lane, others.end - 1));
    }
#pragma unroll
    for (std::uint32_t i = 0; i < kLoadsInFlight; ++i) {
      const std::uint32_t other = first + (i * kWarpLanes) + lane;
      bool waiting = other < others.end && heap.admits(distances[i], other);
      const Match match = waiting ? candidates.match(owner, other) : Match{};
      while (const std::uint32_t lanes = __ballot_sync(kAllLanes, waiting)) {
        if (lane + 1 == static_cast<std::uint32_t>(__ffs(static_cast<int>(lanes)))) {
          heap.insert(match);
          waiting = false;
        }
        __syncwarp();
        waiting = waiting && heap.admits(distances[i], other);
      }
    }
  }
}

// A thread for each match, and with a second row of thread blocks for each mirrored one. A heap keeps the same matches
// in whatever order they come. Since compute capability 7.0 a warp's lanes may wait for each other's locks.
__global__ void offer_matches(const Options options, const std::span<const Match> matches, Match* heaps,
                              std::uint32_t* locks) {
  if (gpu::thread_number() >= matches.size()) return;
  const Match match = blockIdx.y == 0 ? matches[gpu::thread_number()] : matches[gpu::thread_number()].mirrored();
  const cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device> lock(locks[match.a]);
  while (lock.exchange(1, cuda::memory_order_acquire) != 0) __nanosleep(100);
  const NeighborHeap heap = heap_of(options, heaps, match.a);
  if (heap.admits(match.distance, match.b)) heap.insert(match);
  lock.store(0, cuda::memory_order_release);
}

// Gives each match the reach of its `a` as its distance.
__global__ void read_reaches(const Options options, const std::span<Match> matches, Match* heaps) {
  if (const std::uint64_t i = gpu::thread_number(); i < matches.size())
    matches[i].distance = heap_of(options, heaps, matches[i].a).reach();
}

// Finds the greatest and the least reach with integer atomics, since non-negative doubles order as their bits do.
// `extremes` must start as zeros. [0] gets the greatest reach, and [1] the bitwise complement of the least.
__global__ void find_reach(const Options options, Match* heaps, const Range rows, const Range columns,
                           unsigned long long* extremes) {
  const std::uint32_t i = min(static_cast<std::uint32_t>(gpu::thread_number()), rows.size() + columns.size() - 1);
  const std::uint32_t owner = i < rows.size() ? rows.begin + i : columns.begin + (i - rows.size());
  const auto bits = static_cast<unsigned long long>(__double_as_longlong(fabs(heap_of(options, heaps, owner).reach())));
  if (bits > __ldcg(extremes)) atomicMax(extremes, bits);
  if (~bits > __ldcg(extremes + 1)) atomicMax(extremes + 1, ~bits);
}

__global__ void store(const Cells cells, const Strip strip) {
  const std::uint64_t column = gpu::thread_number();
  if (column >= cells.block.b.size()) return;
  for (std::uint32_t a = cells.block.a.begin + blockIdx.y; a < cells.block.a.end; a += gridDim.y) {
    strip.store(cells, a, cells.block.b.begin + static_cast<std::uint32_t>(column));
  }
}

}  // namespace

Selection::Selection(std::size_t most_cells, std::size_t most_groups)
    : groups_(most_groups), selected_(most_cells), count_(1), matches_(std::min(most_cells, kMatchesPerCopy)) {
  std::size_t scratch_bytes = 0;
  select_cells(nullptr, scratch_bytes, {}, most_cells, nullptr, nullptr);
  scratch_ = gpu::Buffer<std::uint8_t>(scratch_bytes);
}

std::size_t Selection::select(const Cells& cells, std::span<const std::uint32_t> groups) {
  if (!groups.empty()) groups_.upload(0, groups);
  std::size_t scratch_bytes = scratch_.size();
  select_cells(scratch_.data(), scratch_bytes, {.cells = cells, .groups = groups.empty() ? nullptr : groups_.data()},
               cells.block.cells(), selected_.data(), count_.data());
  return count_.front();
}

void Selection::read(const Cells& cells, std::size_t first, std::span<Match> out) {
  for (std::size_t done = 0; done < out.size(); done += matches_.size()) {
    const std::size_t count = std::min(matches_.size(), out.size() - done);
    gpu::launch(describe, gpu::blocks_for(count), cells, selected_.data() + first + done, count, matches_.data());
    matches_.download(0, out.subspan(done, count));
  }
}

Heaps::Heaps(const Search& search)
    : options_(search.options),
      within_one_corpus_(search.within_one_corpus),
      entries_(std::size_t{search.a.size()} * search.options.k),
      locks_(search.a.size()),
      offers_(Scanner::kMostOffers),
      reach_(2) {
  entries_.fill(no_neighbor<Match>());
  locks_.fill(0);
}

void Heaps::offer(const Cells& cells) {
  const auto launch_for = [&](const Candidates& candidates) {
    gpu::launch(offer_cells, gpu::blocks_for(std::uint64_t{candidates.owners().size()} * kWarpLanes), candidates,
                entries_.data());
  };
  launch_for({.cells = cells, .mirrored = false});
  if (cells.search.within_one_corpus) launch_for({.cells = cells, .mirrored = true});
}

void Heaps::offer(std::span<const Match> matches) {
  offers_.upload(0, matches);
  offer_on_device({offers_.data(), matches.size()});
}

void Heaps::offer_on_device(std::span<const Match> matches) {
  gpu::launch(offer_matches, {gpu::blocks_for(matches.size()), within_one_corpus_ ? 2U : 1U}, options_, matches,
              entries_.data(), locks_.data());
}

std::vector<double> Heaps::reaches(std::span<const std::uint32_t> vectors) {
  std::vector<Match> matches(vectors.size());
  for (std::size_t i = 0; i < vectors.size(); ++i) matches[i].a = vectors[i];
  offers_.upload(0, matches);
  gpu::launch(read_reaches, gpu::blocks_for(matches.size()), options_, std::span(offers_.data(), matches.size()),
              entries_.data());
  offers_.download(0, matches);
  std::vector<double> all(matches.size());
  std::ranges::transform(matches, all.begin(), &Match::distance);
  return all;
}

Reach Heaps::reach(Range rows, Range columns) {
  reach_.set_bytes(0, reach_.size(), 0);
  gpu::launch(find_reach, gpu::blocks_for(rows.size() + columns.size()), options_, entries_.data(), rows, columns,
              reach_.data());
  std::array<unsigned long long, 2> extremes{};
  reach_.download(0, extremes);
  return {.least = std::bit_cast<double>(~extremes[1]), .most = std::bit_cast<double>(extremes[0])};
}

void store_in_strip(const Cells& cells, const Strip& strip) {
  gpu::launch(store, {gpu::blocks_for(cells.block.b.size()), divide_up(cells.block.a.size(), kLoadsInFlight)}, cells,
              strip);
}

}  // namespace minima::slices
