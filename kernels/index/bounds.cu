// The bounds of core/index/bounds.hpp on the GPU. A lane has one row in each of its warp's blocks, and sums those rows'
// codes for a group of probes, so that each code is converted once and each component loaded once for several sums. The
// groups of a warp's blocks run side by side, and so share the codes through the L2 cache. Speed is limited by memory
// bandwidth up to some eight probes, and then by float32 arithmetic.
#include "kernels/index/bounds.cuh"

#include <cmath>

namespace minima::index {
namespace {

using vectors::Metric;

static_assert(kBlockRows == gpu::kWarpLanes && kCodesAtOnce == sizeof(uint4));

constexpr std::uint32_t kWarps = gpu::kBlockThreads / gpu::kWarpLanes;
constexpr std::uint32_t kListingThreads = 1024;

// Puts the code, plus 128, into the last digits of 2^23. That is exact, and several times as fast as a conversion.
__device__ float code_at(std::uint32_t word, std::uint32_t byte) {
  return __uint_as_float(__byte_perm(word ^ 0x80808080, 0x4b000000, 0x7650 + byte)) - (0x1p23F + 128);
}

__device__ float least_in_warp(float own) {
  for (std::uint32_t lanes = gpu::kWarpLanes / 2; lanes > 0; lanes /= 2)
    own = fminf(own, __shfl_xor_sync(gpu::kAllLanes, own, lanes));
  return own;
}

template <Metric M>
__device__ float add_term(float sum, float code, float scale, float component) {
  if constexpr (M == Metric::inner_product) return fmaf(code, component, sum);
  const float difference = fmaf(-code, scale, component);
  return M == Metric::l2 ? fmaf(difference, difference, sum) : sum + fabsf(difference);
}

// The cosine takes the sums of the inner product.
template <Metric M, std::uint32_t Group>
__global__ void __launch_bounds__(gpu::kBlockThreads, 2) bound_blocks(const Pass pass) {
  constexpr float kGreatest = std::numeric_limits<float>::max();
  const auto probes = static_cast<std::uint32_t>(pass.probes.size());
  const std::uint32_t groups = divide_up(probes, Group);
  const std::uint32_t first_probe = blockIdx.x % groups * Group;
  const std::uint32_t warp = (blockIdx.x / groups * kWarps) + (threadIdx.x / gpu::kWarpLanes);
  const std::uint32_t lane = threadIdx.x % gpu::kWarpLanes;
  if (warp >= pass.warps) return;
  std::size_t number = 0;
  for (std::size_t after = pass.segments.size(); after - number > 1;) {
    const std::size_t middle = (number + after) / 2;
    (pass.segments[middle].first_warp <= warp ? number : after) = middle;
  }
  const PassSegment segment = pass.segments[number];
  const std::uint32_t first_block = (warp - segment.first_warp) * kBlocksPerWarp;
  const std::uint32_t last_block = (segment.rows - 1) / kBlockRows;
  const std::uint32_t loads = pass.probes[0].pitch / kCodesAtOnce;
  const auto terms_of = [&](std::uint32_t i) {
    return segment.terms[min(((first_block + i) * kBlockRows) + lane, segment.rows - 1)];
  };

  const uint4* codes[kBlocksPerWarp];
  float scales[kBlocksPerWarp];
  uint4 next[kBlocksPerWarp];
#pragma unroll
  for (std::uint32_t i = 0; i < kBlocksPerWarp; ++i) {
    codes[i] = segment.codes + (std::uint64_t{min(first_block + i, last_block)} * loads * kBlockRows) + lane;
    scales[i] = terms_of(i).scale;
    next[i] = __ldg(codes[i]);
  }
  // The probes' components lie end to end, with room for a whole last group.
  const auto* const components = reinterpret_cast<const float4*>(pass.probes[first_probe].components);
  float sums[Group][kBlocksPerWarp] = {};
  for (std::uint32_t load = 0; load < loads; ++load) {
    std::uint32_t words[4][kBlocksPerWarp];
#pragma unroll
    for (std::uint32_t i = 0; i < kBlocksPerWarp; ++i) {
      words[0][i] = next[i].x, words[1][i] = next[i].y, words[2][i] = next[i].z, words[3][i] = next[i].w;
      next[i] = __ldg(codes[i] + (min(load + 1, loads - 1) * kBlockRows));
    }
#pragma unroll
    for (std::uint32_t word = 0; word < 4; ++word) {
#pragma unroll
      for (std::uint32_t probe = 0; probe < Group; ++probe) {
        const float4 four = __ldg(components + (4 * ((probe * loads) + load)) + word);
        const float own[] = {four.x, four.y, four.z, four.w};
#pragma unroll
        for (std::uint32_t byte = 0; byte < 4; ++byte) {
#pragma unroll
          for (std::uint32_t i = 0; i < kBlocksPerWarp; ++i)
            sums[probe][i] = add_term<M>(sums[probe][i], code_at(words[word][i], byte), scales[i], own[byte]);
        }
      }
    }
  }

#pragma unroll
  for (std::uint32_t i = 0; i < kBlocksPerWarp; ++i) {
    const std::uint32_t block = first_block + i;
    if (block > last_block) break;
    const CodeTerms terms = terms_of(i);
    const bool is_row = (block * kBlockRows) + lane < segment.rows;
#pragma unroll
    for (std::uint32_t own = 0; own < Group; ++own) {
      const std::uint32_t probe = first_probe + own;
      if (probe >= probes) break;
      const float bound = is_row ? pass.probes[probe].bound(terms, sums[own][i]) : kGreatest;
      const float least = least_in_warp(bound);
      const std::uint32_t nearest = __ffs(static_cast<int>(__ballot_sync(gpu::kAllLanes, bound == least))) - 1;
      const float rest = least_in_warp(lane == nearest ? kGreatest : bound);
      if (lane != 0) continue;
      pass.bounds[(std::uint64_t{probe} * pass.blocks) + segment.first_block + block] = {
          .least = (segment.probes >> probe & 1) != 0 ? least : INFINITY,
          .rest = rest,
          .segment = segment.name,
          .row = (block * kBlockRows) + nearest};
    }
  }
}

// Numbers the floats in their order.
__device__ float float_numbered(std::uint32_t number) {
  return __uint_as_float(number >> 31 != 0 ? number & 0x7fffffff : ~number);
}

// One thread block for each probe. Each thread takes the least of its share of the bounds, and bisection finds a
// threshold that kLeast of those are below at most. Few more than that are below it among all bounds, unless the near
// rows repeat in step with the threads. The shortlist then stays empty.
__global__ void __launch_bounds__(kListingThreads) list_lowest(const Pass pass) {
  constexpr int kLeast = 256;
  constexpr std::uint32_t kMinusInfinity = 0x007fffff;
  constexpr std::uint32_t kInfinity = 0xff800000;
  __shared__ std::uint32_t count;
  const BlockBound* const bounds = pass.bounds + (std::uint64_t{blockIdx.x} * pass.blocks);
  Shortlist& list = pass.shortlists[blockIdx.x];
  if (threadIdx.x == 0) count = 0;
  float least = INFINITY;
#pragma unroll 8
  for (std::uint32_t i = threadIdx.x; i < pass.blocks; i += kListingThreads) least = fminf(least, bounds[i].least);
  std::uint32_t low = kMinusInfinity;
  for (std::uint32_t high = kInfinity + 1; high - low > 1;) {
    const std::uint32_t middle = low + ((high - low) / 2);
    (__syncthreads_count(least < float_numbered(middle)) <= kLeast ? low : high) = middle;
  }
  const float threshold = float_numbered(low);
#pragma unroll 8
  for (std::uint32_t i = least < threshold ? threadIdx.x : pass.blocks; i < pass.blocks; i += kListingThreads) {
    if (bounds[i].least >= threshold) continue;
    if (const std::uint32_t place = atomicAdd(&count, 1); place < Shortlist::kRoom) list.blocks[place] = bounds[i];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  list.count = count <= Shortlist::kRoom ? count : 0;
  list.others = count <= Shortlist::kRoom ? threshold : kNoBound;
}

template <std::uint32_t Group>
void launch_groups(const Pass& pass, cudaStream_t stream) {
  static_assert(kMostProbes % Group == 0);
  auto* kernel = bound_blocks<Metric::inner_product, Group>;
  if (pass.metric == Metric::l2) kernel = bound_blocks<Metric::l2, Group>;
  if (pass.metric == Metric::l1) kernel = bound_blocks<Metric::l1, Group>;
  const std::uint32_t groups = divide_up(static_cast<std::uint32_t>(pass.probes.size()), Group);
  kernel<<<divide_up(pass.warps, kWarps) * groups, gpu::kBlockThreads, 0, stream>>>(pass);
}

}  // namespace

void launch_pass(const Pass& pass, cudaStream_t stream) {
  (pass.probes.size() <= 2 ? launch_groups<2> : launch_groups<8>)(pass, stream);
  list_lowest<<<pass.probes.size(), kListingThreads, 0, stream>>>(pass);
  gpu::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace minima::index
