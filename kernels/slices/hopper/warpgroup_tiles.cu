// A filter's bit products on compute capability 9.0, for which alone this folder is compiled. One wgmma instruction of
// four warps, a *warpgroup*, takes 64 rows against 256 columns for a *step* of 256 bits. bit_tiles.cu says how a
// Hamming distance follows from a product. The tensor cores limit the kernel from about four steps on, and below that
// the tests of the products do.
//
// A thread block keeps one panel of columns in shared memory. Its warpgroups take turns at the panels of rows,
// which they load straight into registers. They never wait for each other, so one tests while another multiplies.
//
// A panel of columns holds 16 bytes of every column, then the next 16 bytes, and so on: the layout without swizzling in
// the PTX manual. Lane 4 g + t of warp w ends with the products of the rows 8 g + 2 w + r and the columns
// 8 j + 2 t + c, at index 4 j + 2 r + c.
#include <cuda_pipeline.h>

#include <algorithm>
#include <array>

#include "kernels/slices/survivor_queue.cuh"

namespace minima::slices {
namespace {

constexpr std::uint32_t kRows = panel_width(Layout::bit_rows);
constexpr std::uint32_t kColumns = panel_width(Layout::shared_columns);
constexpr std::uint32_t kGroupThreads = 4 * gpu::kWarpLanes;
constexpr std::uint32_t kStepWords = 8;
constexpr std::uint32_t kStepsAtOnce = 4;
constexpr std::uint32_t kMostRounds = 512;

using Products = std::uint32_t[kRows * kColumns / kGroupThreads];
using Fragments = uint4[kStepsAtOnce];

#define MINIMA_FOUR(i) "+r"(products[i]), "+r"(products[(i) + 1]), "+r"(products[(i) + 2]), "+r"(products[(i) + 3])
#define MINIMA_SIXTEEN(i) MINIMA_FOUR(i), MINIMA_FOUR((i) + 4), MINIMA_FOUR((i) + 8), MINIMA_FOUR((i) + 12)
#define MINIMA_PRODUCTS                                                                              \
  MINIMA_SIXTEEN(0), MINIMA_SIXTEEN(16), MINIMA_SIXTEEN(32), MINIMA_SIXTEEN(48), MINIMA_SIXTEEN(64), \
      MINIMA_SIXTEEN(80), MINIMA_SIXTEEN(96), MINIMA_SIXTEEN(112)

// Starts one step. `columns` is the descriptor of its part of shared memory.
__device__ __forceinline__ void start_step(Products& products, uint4 rows, std::uint64_t columns, std::uint32_t adds) {
  asm volatile(
      "{ .reg .pred adds; setp.ne.b32 adds, %133, 0; wgmma.mma_async.sync.aligned.m64n256k256.s32.b1.b1.and.popc {"
      "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,"
      "%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,"
      "%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,"
      "%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,"
      "%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
      "}, {%128, %129, %130, %131}, %132, adds; }"
      : MINIMA_PRODUCTS
      : "r"(rows.x), "r"(rows.y), "r"(rows.z), "r"(rows.w), "l"(columns), "r"(adds));
}

// Takes kCount steps from `first` on, and waits for them. Step 0 starts the products anew.
template <std::uint32_t kCount>
__device__ __forceinline__ void take_steps(Products& products, const Fragments& rows, std::uint32_t address,
                                           std::uint32_t first) {
  // A descriptor counts in 16 bytes: the start, the way to a column's next 16 bytes, and that to the next 8 columns.
  constexpr std::uint64_t kStrides = (std::uint64_t{kColumns} << 16) | (std::uint64_t{8} << 32);
  asm volatile("wgmma.fence.sync.aligned;" : MINIMA_PRODUCTS::"memory");
#pragma unroll
  for (std::uint32_t i = 0; i < kCount; ++i)
    start_step(products, rows[i], kStrides + (address / 16) + ((first + i) * 2 * kColumns), i > 0 ? 1 : first);
  asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : MINIMA_PRODUCTS::"memory");
}

__device__ __forceinline__ void take_steps(Products& products, const Fragments& rows, std::uint32_t address,
                                           std::uint32_t first, std::uint32_t steps) {
  if (steps - first >= 4) {
    take_steps<4>(products, rows, address, first);
  } else if (steps - first == 3) {
    take_steps<3>(products, rows, address, first);
  } else if (steps - first == 2) {
    take_steps<2>(products, rows, address, first);
  } else {
    take_steps<1>(products, rows, address, first);
  }
}

#undef MINIMA_PRODUCTS
#undef MINIMA_SIXTEEN
#undef MINIMA_FOUR

// With terms T and limits L, a pair survives if T_row + T_column - 2 product <= max(L_row, L_column). That makes one
// test for either limit, each of the form
//
//   product + the column's *lift*  >  the row's *bar*.
//
// Halving rounds so that a sum one over the limit may survive. All three fit 16 bits, so one instruction takes two
// columns.
constexpr std::int32_t kMostHalf = 20'000;
static_assert(kMostWarpgroupBytes * 8 <= kMostLimitOfBits && 2 * kMostLimitOfBits < kMostHalf);

__device__ std::int16_t lift_of(std::int32_t term) { return static_cast<std::int16_t>(-min(term >> 1, kMostHalf)); }
__device__ std::uint32_t bars_of(std::int32_t term) {
  return static_cast<std::uint16_t>(min((term - 1) >> 1, kMostHalf)) * 0x00010001U;
}

// A lane's columns come in four quarters of eight pairs.
constexpr std::uint32_t kQuarters = 4;
constexpr std::uint32_t kPairs = 8;

template <std::uint32_t kTests>
struct Lifts {
  union {
    std::int16_t of_column[kTests][kQuarters * kPairs / 4][4][4][2];
    uint4 of_lane[kTests][kQuarters * kPairs / 4][4];
  };

  __device__ void set(std::uint32_t test, std::uint32_t column, std::int32_t term) {
    of_column[test][column / 32][column / 2 % 4][column / 8 % 4][column % 2] = lift_of(term);
  }

  __device__ __forceinline__ std::uint32_t of_pair(std::uint32_t test, std::uint32_t pair) const {
    const uint4 four = of_lane[test][pair / 4][threadIdx.x % 4];
    return pair % 4 == 0 ? four.x : pair % 4 == 1 ? four.y : pair % 4 == 2 ? four.z : four.w;
  }
};

// The products must be paired. For some pairs of columns in one row, each half is not zero if its column of any of
// those pairs survives.
template <std::uint32_t kCount, std::uint32_t kTests>
__device__ __forceinline__ std::uint32_t test_pairs(const Products& products, std::uint32_t row, std::uint32_t first,
                                                    const Lifts<kTests>& lifts, const std::uint32_t (&bars)[kTests]) {
  std::uint32_t raised = 0;
#pragma unroll
  for (std::uint32_t test = 0; test < kTests; ++test) {
    std::uint32_t most = bars[test];
#pragma unroll
    for (std::uint32_t pair = first; pair < first + kCount; ++pair)
      most = __viaddmax_s16x2(products[(4 * pair) + (2 * row)], lifts.of_pair(test, pair), most);
    raised |= most ^ bars[test];
  }
  return raised;
}

// Lists the survivors of a lane's two rows, from `first_row` on, and of its columns, from `first_column` on.
template <std::uint32_t kTests, class Queue>
__device__ __forceinline__ void list_tile(Products& products, const Lifts<kTests>& lifts,
                                          const std::uint32_t (&bars)[2][kTests], std::uint32_t first_row,
                                          std::uint32_t first_column, Queue& queue) {
#pragma unroll
  for (std::uint32_t i = 0; i < std::size(products); i += 2) products[i] += products[i + 1] << 16;
  std::uint32_t raised[2][kQuarters];
  std::uint32_t any = 0;
#pragma unroll
  for (std::uint32_t i = 0; i < 2 * kQuarters; ++i)
    any |= raised[i % 2][i / 2] = test_pairs<kPairs>(products, i % 2, i / 2 * kPairs, lifts, bars[i % 2]);
  if (!__any_sync(gpu::kAllLanes, any != 0)) return;
  asm volatile("" ::: "memory");  // the lifts are loaded again, since no registers are left to keep them

#pragma unroll
  for (std::uint32_t row = 0; row < 2; ++row) {
    std::uint64_t bits = 0;
#pragma unroll
    for (std::uint32_t quarter = 0; quarter < kQuarters; ++quarter) {
      if (raised[row][quarter] == 0) continue;
      std::uint32_t own = 0;
#pragma unroll
      for (std::uint32_t pair = 0; pair < kPairs; ++pair)
        own |= __vminu2(test_pairs<1>(products, row, (quarter * kPairs) + pair, lifts, bars[row]), 0x00010001) << pair;
      bits |= std::uint64_t{own} << ((quarter / 2 * 32) + (quarter % 2 * kPairs));
    }
    queue.add(bits, [&](std::uint32_t bit) {
      return uint2{first_row + row, first_column + (8 * ((bit / 32 * 16) + (bit % 16))) + (bit / 16 % 2)};
    });
  }
}

// The panels of rows that this thread block takes, less those below the diagonal.
__device__ Range rounds_of_block(const Tiling& tiling) {
  const Range all = Range{0, tiling.rows.panels}.piece(blockIdx.y * tiling.rounds, tiling.rounds);
  if (!tiling.within_one_corpus) return all;
  const std::uint32_t last_vector = tiling.columns.tags[(blockIdx.x * kColumns) + kColumns - 1].vector;
  const auto is_useful = [&](std::uint32_t round) { return tiling.rows.tags[round * kRows].vector < last_vector; };
  if (is_useful(all.end - 1)) return all;
  return {.begin = all.begin, .end = is_useful(all.begin) ? last_where(all, is_useful) + 1 : all.begin};
}

// Returns the panel's address in shared memory.
template <std::uint32_t kTests>
__device__ __forceinline__ std::uint32_t load_columns(const Tiling& tiling, Lifts<kTests>& lifts) {
  extern __shared__ __align__(128) uint4 panel[];
  const std::uint32_t loads = tiling.words / 4 * kColumns;
  for (std::uint32_t i = threadIdx.x; i < loads; i += blockDim.x)
    __pipeline_memcpy_async(&panel[i], &tiling.columns.words[(blockIdx.x * loads) + i], sizeof(uint4));
  __pipeline_commit();
  if (threadIdx.x < kColumns) {
    const std::uint32_t column = (blockIdx.x * kColumns) + threadIdx.x;
    lifts.set(0, threadIdx.x, tiling.columns.terms[column]);
    if constexpr (kTests > 1)
      lifts.set(1, threadIdx.x, tiling.columns.terms[column] - tiling.columns.tags[column].limit);
  }
  __pipeline_wait_prior(0);
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(panel));
}

// Tells the compiler that all lanes have the same.
__device__ std::uint32_t uniform(std::uint32_t value) { return __shfl_sync(gpu::kAllLanes, value, 0); }

// blockIdx.x is the panel of columns, so that the thread blocks that run together read the same rows. Registers are
// loaded again as soon as their steps are done, which for the last ones of a tile is before its tests. With kSteps = 0
// it takes any number of steps.
template <std::uint32_t kTests, std::uint32_t kSteps, std::uint32_t kGroups>
__global__ void __launch_bounds__(kGroups* kGroupThreads, 1)
    filter_warpgroup_tiles(const Tiling tiling, const SurvivorSink sink) {
  __shared__ Lifts<kTests> lifts;
  const Range rounds = rounds_of_block(tiling);
  if (rounds.empty() || __syncthreads_or(sink.is_spent())) return;
  const std::uint32_t address = uniform(load_columns(tiling, lifts));
  const std::uint32_t steps = kSteps > 0 ? kSteps : tiling.words / kStepWords;
  const std::uint32_t own_row =
      (threadIdx.x % gpu::kWarpLanes / 4 * kLaneRows) + (threadIdx.x / gpu::kWarpLanes % 4 * 2);

  const auto load = [&](Fragments& rows, std::uint32_t round, std::uint32_t first) {
    const uint4* const words =
        tiling.rows.words + (((round * steps) + first) * kGroupThreads) + (threadIdx.x % kGroupThreads);
#pragma unroll
    for (std::uint32_t i = 0; i < kStepsAtOnce; ++i) {
      if (first + i < steps) rows[i] = __ldg(words + (i * kGroupThreads));
    }
  };
  std::int32_t terms[2];
  std::int32_t limits[2];
  const auto load_terms = [&](std::uint32_t round) {
#pragma unroll
    for (std::uint32_t i = 0; i < 2; ++i) {
      terms[i] = __ldg(tiling.rows.terms + (round * kRows) + own_row + i);
      limits[i] = __ldg(&(tiling.rows.tags + (round * kRows) + own_row + i)->limit);
    }
  };

  std::uint32_t round = rounds.begin + uniform(threadIdx.x / kGroupThreads);
  if (round >= rounds.end) return;
  Fragments even = {};
  Fragments odd = {};
  load(even, round, 0);
  load(odd, round, kStepsAtOnce);
  load_terms(round);
  SurvivorQueue<4 * kGroups> queue(tiling, sink);
  Products products = {};
  for (; round < rounds.end; round += kGroups) {
    const std::uint32_t next = min(round + kGroups, rounds.end - 1);
    const auto take = [&](Fragments& rows, std::uint32_t first) {
      take_steps(products, rows, address, first, steps);
      const bool has_more = first + (2 * kStepsAtOnce) < steps;
      load(rows, has_more ? round : next, has_more ? first + (2 * kStepsAtOnce) : first % (2 * kStepsAtOnce));
    };
#pragma unroll 1
    for (std::uint32_t first = 0; first < steps; first += 2 * kStepsAtOnce) {
      take(even, first);
      if (first + kStepsAtOnce < steps) take(odd, first + kStepsAtOnce);
    }
    std::uint32_t bars[2][kTests];
#pragma unroll
    for (std::uint32_t i = 0; i < 2 * kTests; ++i)
      bars[i % 2][i / 2] = bars_of(terms[i % 2] - (i < 2 ? limits[i % 2] : 0));
    load_terms(next);
    list_tile(products, lifts, bars, (round * kRows) + own_row, (blockIdx.x * kColumns) + (threadIdx.x % 4 * 2), queue);
  }
  queue.flush();
}

// A thread block takes many rounds to make up for loading its columns, unless that leaves too few thread blocks.
template <std::uint32_t kTests, std::uint32_t kSteps, std::uint32_t kGroups>
void launch_warpgroups(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors) {
  const std::uint32_t tiles = tiling.rows.panels * tiling.columns.panels;
  const std::uint32_t blocks =
      divide_up(tiling.rows.panels, std::clamp(tiles / (12 * multiprocessors), 32U, kMostRounds));
  tiling.rounds = round_up(divide_up(tiling.rows.panels, blocks), kGroups);
  const auto kernel = filter_warpgroup_tiles<kTests, kSteps, kGroups>;
  const std::uint32_t most_bytes = kSteps > 0 ? 4 * kStepWords * kSteps : kMostWarpgroupBytes;
  const gpu::CardLock lock;
  gpu::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, kColumns * most_bytes),
             "size a kernel");
  kernel<<<dim3(tiling.columns.panels, divide_up(tiling.rows.panels, tiling.rounds)), kGroups * kGroupThreads,
           kColumns * tiling.words * 4, lock.stream()>>>(tiling, sink);
  gpu::check(cudaGetLastError(), "launch a kernel");
}

}  // namespace

// With few steps the tests take most of the time. With one or two the registers suffice for a third warpgroup.
void list_survivors_by_warpgroups(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors) {
  static constexpr std::array kLaunches{launch_warpgroups<1, 0, 2>, launch_warpgroups<1, 1, 3>,
                                        launch_warpgroups<1, 2, 3>, launch_warpgroups<1, 3, 2>,
                                        launch_warpgroups<1, 4, 2>};
  const std::uint32_t steps = tiling.words / kStepWords;
  const auto launch =
      tiling.has_column_limits ? launch_warpgroups<2, 0, 2> : kLaunches[steps < kLaunches.size() ? steps : 0];
  launch(tiling, sink, multiprocessors);
}

}  // namespace minima::slices
