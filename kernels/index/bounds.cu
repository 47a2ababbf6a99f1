// The bounds of core/index/bounds.hpp on the GPU. Eight lanes share a block, and each has four of its rows, so one load
// gives a lane a word of each. It multiplies those by a group of probes' words with dp4a. The groups of the same blocks
// run side by side, and so share the codes through the L2 cache. Speed is limited by memory bandwidth up to some 8
// probes, and then by dp4a.
#include "kernels/index/bounds.cuh"

#include <type_traits>

namespace minima::index {
namespace {

constexpr std::uint32_t kLaneRows = 4;
constexpr std::uint32_t kBlockLanes = kBlockRows / kLaneRows;
constexpr std::uint32_t kBoundingThreads = 128;
constexpr std::uint32_t kListingThreads = 1024;

static_assert(kCodesAtOnce == sizeof(uint4));

template <class Four>
__device__ auto part_of(const Four& four, std::uint32_t i) {
  return i == 0 ? four.x : i == 1 ? four.y : i == 2 ? four.z : four.w;
}

__device__ std::uint32_t add_products(std::uint32_t sum, std::uint32_t unsigned_bytes, std::uint32_t signed_bytes) {
  asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(unsigned_bytes), "r"(signed_bytes));
  return sum;
}

// Puts the stored byte into the last digits of 2^23. That is exact, and several times as fast as a conversion.
__device__ float code_at(std::uint32_t word, std::uint32_t byte) {
  return __uint_as_float(__byte_perm(word, 0x4b000000, 0x7650 + byte)) - (0x1p23F + 128);
}

__device__ BlockBound merged(BlockBound a, BlockBound b) {
  return {.least = min(a.least, b.least), .rest = min(max(a.least, b.least), min(a.rest, b.rest))};
}

template <bool IsL1, std::uint32_t Group>
__global__ void __launch_bounds__(kBoundingThreads, 4) bound_blocks(const Pass pass) {
  const auto probes = static_cast<std::uint32_t>(pass.probes.size());
  const std::uint32_t groups = divide_up(probes, Group);
  const std::uint32_t first_probe = blockIdx.x % groups * Group;
  const std::uint32_t lane = threadIdx.x % kBlockLanes;
  const std::uint32_t wanted = (blockIdx.x / groups * (kBoundingThreads / kBlockLanes)) + (threadIdx.x / kBlockLanes);
  const std::uint32_t block = min(wanted, pass.blocks - 1);
  std::uint32_t number = 0;
  for (auto after = static_cast<std::uint32_t>(pass.segments.size()); after - number > 1;) {
    const std::uint32_t middle = (number + after) / 2;
    (pass.segments[middle].first_block <= block ? number : after) = middle;
  }
  const PassSegment segment = pass.segments[number];
  const BlockLayout layout{.pitch = pass.pitch, .bits = 8};
  const uint4* const start = segment.blocks + ((block - segment.first_block) * (layout.size_bytes() / sizeof(uint4)));
  const auto term = [&](std::uint32_t i) {
    return __ldcg(reinterpret_cast<const float4*>(start) + (i * kBlockLanes) + lane);
  };
  const uint4* const codes = start + (sizeof(BlockTerms) / sizeof(uint4)) + lane;
  const std::uint32_t loads = pass.pitch / kCodesAtOnce;
  const uint4* const words = pass.words + (first_probe * loads * (IsL1 ? 4 : 1));

  const float4 length = term(0);
  const float4 step = term(1);
  std::conditional_t<IsL1, float, std::uint32_t> sums[Group][kLaneRows] = {};
  uint4 next[4];
#pragma unroll
  for (std::uint32_t word = 0; word < 4; ++word) next[word] = __ldcg(codes + (word * kBlockLanes));
#pragma unroll 1
  for (std::uint32_t load = 0; load < loads; ++load) {
    uint4 own[4];
#pragma unroll
    for (std::uint32_t word = 0; word < 4; ++word) {
      own[word] = next[word];
      if (load + 1 < loads) next[word] = __ldcg(codes + (((4 * (load + 1)) + word) * kBlockLanes));
    }
    if constexpr (IsL1) {
#pragma unroll
      for (std::uint32_t word = 0; word < 4; ++word) {
        const float4 center = __ldg(pass.center + (4 * load) + word);
        float rows[16];
#pragma unroll
        for (std::uint32_t i = 0; i < 16; ++i) {
          const float size = part_of(length, i % 4);
          rows[i] = fmaf(code_at(part_of(own[word], i % 4), i / 4), size * part_of(step, i % 4),
                         size * part_of(center, i / 4));
        }
#pragma unroll
        for (std::uint32_t probe = 0; probe < Group; ++probe) {
          const uint4 value = __ldg(words + (4 * ((probe * loads) + load)) + word);
#pragma unroll
          for (std::uint32_t i = 0; i < 16; ++i)
            sums[probe][i % 4] += fabsf(rows[i] - __uint_as_float(part_of(value, i / 4)));
        }
      }
    } else {
#pragma unroll
      for (std::uint32_t probe = 0; probe < Group; ++probe) {
        const uint4 value = __ldg(words + (probe * loads) + load);
#pragma unroll
        for (std::uint32_t i = 0; i < 16; ++i)
          sums[probe][i % 4] = add_products(sums[probe][i % 4], part_of(own[i / 4], i % 4), part_of(value, i / 4));
      }
    }
  }

  const float4 squares = term(2);
  const float4 error = term(3);
  const std::uint32_t rows = segment.rows - ((block - segment.first_block) * kBlockRows);
#pragma unroll
  for (std::uint32_t own = 0; own < Group; ++own) {
    if (first_probe + own >= probes) break;
    const Probe probe = pass.probes[first_probe + own];
    BlockBound lowest;
#pragma unroll
    for (std::uint32_t i = 0; i < kLaneRows; ++i) {
      const Terms terms{part_of(length, i), part_of(step, i), part_of(squares, i), part_of(error, i)};
      float bound = 0;
      if constexpr (IsL1) bound = probe.l1_bound(terms, sums[own][i]);
      if constexpr (!IsL1) bound = probe.bound(probe.metric, terms, sums[own][i], layout.bits);
      const std::uint32_t place = (lane * kLaneRows) + i;
      const Rank rank = rank_of(bound, place);
      lowest = merged(lowest, {.least = place < rows ? rank : kNoRank});
    }
    for (std::uint32_t lanes = kBlockLanes / 2; lanes > 0; lanes /= 2) {
      lowest = merged(lowest, {.least = __shfl_xor_sync(gpu::kAllLanes, lowest.least, lanes),
                               .rest = __shfl_xor_sync(gpu::kAllLanes, lowest.rest, lanes)});
    }
    if (lane == 0 && wanted == block) pass.bounds[(std::uint64_t{first_probe + own} * pass.blocks) + block] = lowest;
  }
}

// One thread block for each probe. The blocks are dealt out to classes, and bisection finds a threshold that the least
// ranks of `wanted` classes are below at most. Few more blocks than that are below it, unless the near rows repeat in
// step with the classes. The shortlist then stays empty.
__global__ void __launch_bounds__(kListingThreads) list_lowest(const Pass pass) {
  constexpr std::uint32_t kClasses = Shortlist::kRoom / kListingThreads;  // of a thread
  __shared__ std::uint32_t count;
  __shared__ std::uint32_t listed[Shortlist::kRoom];
  const PassProbe& probe = pass.probes[blockIdx.x];
  const Rank from = probe.from;
  const auto wanted = static_cast<int>(probe.wanted);
  if (wanted == 0) return;
  const BlockBound* const bounds = pass.bounds + (std::uint64_t{blockIdx.x} * pass.blocks);
  const auto rank_at = [&](std::uint32_t first, std::uint32_t own) {
    const std::uint32_t block = first + (own * kListingThreads);
    const Rank rank = block < pass.blocks ? bounds[block].least : kNoRank;
    return rank >= from ? rank : kNoRank;
  };
  if (threadIdx.x == 0) count = 0;
  Rank least[kClasses];
  for (Rank& rank : least) rank = kNoRank;
#pragma unroll 2
  for (std::uint32_t first = threadIdx.x; first < pass.blocks; first += Shortlist::kRoom) {
#pragma unroll
    for (std::uint32_t own = 0; own < kClasses; ++own) least[own] = min(least[own], rank_at(first, own));
  }
  Rank lowest = kNoRank;
  for (const Rank rank : least) lowest = min(lowest, rank);

  const auto classes_below = [&](Rank rank) {
    if (wanted == Shortlist::kShort) return __syncthreads_count(lowest < rank);
    int classes = 0;
    for (const Rank own : least) classes += __syncthreads_count(own < rank);
    return classes;
  };
  std::int64_t low = from;
  for (std::int64_t high = std::int64_t{kNoRank} + 1; high - low > 1;) {
    const std::int64_t middle = low + ((high - low) / 2);
    (classes_below(static_cast<Rank>(middle)) <= wanted ? low : high) = middle;
  }

  for (std::uint32_t first = lowest < low ? threadIdx.x : pass.blocks; first < pass.blocks; first += Shortlist::kRoom) {
    Rank ranks[kClasses];
#pragma unroll
    for (std::uint32_t own = 0; own < kClasses; ++own) ranks[own] = least[own] < low ? rank_at(first, own) : kNoRank;
#pragma unroll
    for (std::uint32_t own = 0; own < kClasses; ++own) {
      if (ranks[own] >= low) continue;
      const std::uint32_t place = atomicAdd(&count, 1);
      if (place < Shortlist::kRoom) listed[place] = first + (own * kListingThreads);
    }
  }
  __syncthreads();
  Shortlist& list = pass.shortlists[blockIdx.x];
  const std::uint32_t kept = count <= Shortlist::kRoom ? count : 0;
  // Whole 16 bytes, so that a warp's stores cross the bus together.
  auto* const out = reinterpret_cast<int4*>(pass.listed + (blockIdx.x * pass.list_room()));
  for (std::uint32_t i = threadIdx.x; i < kept; i += kListingThreads) {
    const BlockBound own = bounds[listed[i]];
    __stcg(out + i, make_int4(own.least, own.rest, static_cast<int>(listed[i]), 0));
  }
  if (threadIdx.x != 0) return;
  list.count = kept;
  list.others = kept == count ? static_cast<Rank>(low) : from;
}

template <std::uint32_t Group>
void launch_groups(const Pass& pass, cudaStream_t stream) {
  static_assert(kMostProbes % Group == 0);
  const std::uint32_t groups = divide_up(static_cast<std::uint32_t>(pass.probes.size()), Group);
  const auto kernel = pass.is_l1 ? bound_blocks<true, Group> : bound_blocks<false, Group>;
  kernel<<<divide_up(pass.blocks, kBoundingThreads / kBlockLanes) * groups, kBoundingThreads, 0, stream>>>(pass);
}

}  // namespace

void launch_pass(const Pass& pass, cudaStream_t stream) {
  const std::size_t probes = pass.probes.size();
  (probes <= 4 ? launch_groups<4> : launch_groups<8>)(pass, stream);
  list_lowest<<<probes, kListingThreads, 0, stream>>>(pass);
  gpu::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace minima::index
