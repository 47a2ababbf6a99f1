// Tiles on the integer units, for any metric.
//
// A warp takes 8 rows against 256 columns, so each lane has 8 x 8 sums. For each 4-byte word, a lane loads 16 words and
// issues 64 vabsdiff4. The throughput of that instruction limits the kernel. The loads come through the L1 cache, one
// word ahead of their use, so there is no shared memory, no barrier and no limit on the slice size. All lanes of a warp
// share its rows, so they do not diverge where a vector of a ends.
//
// A panel holds the first word of all its rows, or columns, then the second, and so on. For each word, the first four
// rows or columns of every lane come first, and then the other four, so that a warp's 16-byte loads are contiguous.
#include <algorithm>

#include "core/slices/tuning.hpp"
#include "kernels/slices/survivor_queue.cuh"

namespace minima::slices {
namespace {

using gpu::kAllLanes;
using gpu::kBlockThreads;
using gpu::kWarpLanes;

constexpr std::uint32_t kThreadSide = kLaneRows;  // of a lane's square of sums
constexpr std::uint32_t kRows = panel_width(Layout::word_rows);
constexpr std::uint32_t kColumns = panel_width(Layout::word_columns);
static_assert(kRows == gpu_tuning(1).tile_rows && kColumns == gpu_tuning(1).tile_columns);
static_assert(std::uint64_t{2} * kRuledOutOfWords * kThreadSide * kThreadSide < kUnbounded);

constexpr std::uint32_t kMostRounds = 16;  // panels of rows that a warp takes in turn, reusing the cached columns

// One word of each of a lane's rows and columns.
struct TileOperands {
  std::uint32_t a[kThreadSide];
  std::uint32_t b[kThreadSide];
};

using Sums = std::uint32_t[kThreadSide][kThreadSide];

__device__ __forceinline__ TileOperands load_operands(const uint4* rows, const uint4* columns, std::uint32_t word) {
  const uint4 a0 = __ldg(rows + (word * kRows / 4));
  const uint4 a1 = __ldg(rows + (word * kRows / 4) + 1);
  const uint4 b0 = __ldg(columns + (word * kColumns / 4));
  const uint4 b1 = __ldg(columns + (word * kColumns / 4) + kWarpLanes);
  return {.a = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w}, .b = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w}};
}

template <class M>
__device__ __forceinline__ void accumulate(Sums& sums, const TileOperands& operands) {
#pragma unroll
  for (std::uint32_t i = 0; i < kThreadSide; ++i) {
#pragma unroll
    for (std::uint32_t j = 0; j < kThreadSide; ++j)
      sums[i][j] = add_differences(M(), sums[i][j], operands.a[i], operands.b[j]);
  }
}

// Reads one word past the panels, which PackedRoom allows for.
template <class M>
__device__ __forceinline__ void sum_tile(Sums& sums, const uint4* rows, const uint4* columns, std::uint32_t words) {
  TileOperands even = load_operands(rows, columns, 0);
#pragma unroll 1
  for (std::uint32_t left = words / 2; left > 0; --left) {
    const TileOperands odd = load_operands(rows, columns, 1);
    accumulate<M>(sums, even);
    even = load_operands(rows, columns, 2);
    accumulate<M>(sums, odd);
    rows += 2 * kRows / 4;
    columns += 2 * kColumns / 4;
  }
}

__device__ __forceinline__ void rule_out(Sums& sums, const Tag* rows, const Tag* columns, const CellTarget& target) {
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) {
    const Tag column = columns[j];
#pragma unroll
    for (std::uint32_t i = 0; i < kThreadSide; ++i) {
      sums[i][j] =
          target.is_in_band(rows[i].place, column.place) && rows[i].active && column.active ? 0 : kRuledOutOfWords;
    }
  }
}

// A lane reduces its sums to one grade for each pair of vectors that it touches, and lowers that pair's cell with an
// atomic minimum. `last_rows` and `last_columns` have a bit for each tag that is the last of its vector.
//
// The minima are taken over sums that have their row and column packed into the six bits below them, which order as the
// grades do. Packing costs one multiply-add, on a pipe that vabsdiff4 leaves idle. `sum_scale` is an argument because a
// constant would be compiled to a shift, on the busy pipe.
template <bool kSomeRuledOut>
__device__ __forceinline__ void lower_cells(const CellTarget& target, const Sums& sums, std::uint32_t sum_scale,
                                            const Tag* rows, std::uint32_t last_rows, const Tag* columns,
                                            std::uint32_t last_columns) {
  std::uint32_t best[kThreadSide];
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) best[j] = kUnbounded;

#pragma unroll
  for (std::uint32_t i = 0; i < kThreadSide; ++i) {
#pragma unroll
    for (std::uint32_t j = 0; j < kThreadSide; ++j)
      best[j] = min(best[j], (sums[i][j] * sum_scale) + (i * kThreadSide) + j);
    if ((last_rows >> i & 1) == 0) continue;

    const Tag row = rows[i];
    Grade* const grades = target.grades + ((row.vector - target.a.begin) * target.b.size());
    std::uint32_t least = kUnbounded;
#pragma unroll
    for (std::uint32_t j = 0; j < kThreadSide; ++j) {
      least = min(least, best[j]);
      best[j] = kUnbounded;
      if ((last_columns >> j & 1) == 0) continue;

      const Tag column = columns[j];
      const std::uint32_t slice_a = row.place - i + (least / kThreadSide % kThreadSide);
      const std::uint32_t slice_b = column.place - j + (least % kThreadSide);
      if (const std::uint32_t sum = least / (kThreadSide * kThreadSide); !kSomeRuledOut || sum < kRuledOutOfWords) {
        lower_cell(grades[column.vector - target.b.begin], make_grade(sum, (slice_a * column.count) + slice_b));
      }
      least = kUnbounded;
    }
  }
}

// Iterates over one warp's tiles. blockIdx.y picks the panel of columns, and blockIdx.x picks `rounds` panels of rows
// for each warp.
struct Rounds {
  const Tag* columns;  // the lane's
  const uint4* column_words;
  std::uint32_t panel;  // of rows
  std::uint32_t end;
  std::uint32_t useless_from;  // rows from this vector of a on have no pair that counts in these columns

  __device__ __forceinline__ explicit Rounds(const Tiling& tiling) {
    const std::uint32_t lane = threadIdx.x % kWarpLanes;
    const Tag* const all = tiling.columns.tags + (blockIdx.y * kColumns);
    columns = all + (lane * kThreadSide);
    column_words = tiling.columns.words + (blockIdx.y * tiling.words * (kColumns / 4)) + lane;
    useless_from = tiling.within_one_corpus ? all[kColumns - 1].vector : kUnbounded;
    panel = (blockIdx.x * tiling.rounds * kWarps) + (threadIdx.x / kWarpLanes);
    end = min(panel + (tiling.rounds * kWarps), tiling.rows.panels);
  }

  [[nodiscard]] __device__ __forceinline__ const Tag* rows(const Tiling& tiling) const {
    return tiling.rows.tags + (panel * kRows);
  }
  [[nodiscard]] __device__ __forceinline__ bool has_tile(const Tiling& tiling) const {
    return panel < end && rows(tiling)->vector < useless_from;
  }

  template <class M>
  __device__ __forceinline__ void add_tile(Sums& sums, const Tiling& tiling) const {
    sum_tile<M>(sums, tiling.rows.words + (panel * tiling.words * (kRows / 4)), column_words, tiling.words);
  }
};

template <class M, bool kSomeRuledOut>
__global__ void __launch_bounds__(kBlockThreads, 2)
    scan_word_tiles(const Tiling tiling, const CellTarget target, const std::uint32_t sum_scale) {
  Rounds rounds(tiling);
  if (!rounds.has_tile(tiling)) return;
  std::uint32_t last_columns = 0;
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) last_columns |= rounds.columns[j].is_last << j;
  for (; rounds.has_tile(tiling); rounds.panel += kWarps) {
    const Tag* const rows = rounds.rows(tiling);
    const std::uint32_t last_rows = __ballot_sync(kAllLanes, rows[threadIdx.x % kRows].is_last);
    Sums sums = {};
    if constexpr (kSomeRuledOut) rule_out(sums, rows, rounds.columns, target);
    rounds.add_tile<M>(sums, tiling);
    asm volatile("" : "+r"(last_columns));  // without this its bits are hoisted into 8 registers, and others spill
    lower_cells<kSomeRuledOut>(target, sums, sum_scale, rows, last_rows, rounds.columns, last_columns);
  }
}

// Each sum starts at -(limit + 1), so a survivor's sum ends with its sign bit set. If the columns have limits too, the
// greater one counts, unless the row is ruled out.
template <class M, bool kHasColumnLimits>
__global__ void __launch_bounds__(kBlockThreads, 2) filter_word_tiles(const Tiling tiling, const SurvivorSink sink) {
  if (sink.is_spent()) return;
  Rounds rounds(tiling);
  SurvivorQueue queue(tiling, sink);
  const auto column = static_cast<std::uint32_t>(rounds.columns - tiling.columns.tags);
  std::int32_t column_terms[kThreadSide] = {};
  if constexpr (kHasColumnLimits) load_terms(column_terms, tiling.columns.terms + column);
  for (; rounds.has_tile(tiling); rounds.panel += kWarps) {
    std::int32_t terms[kThreadSide];
    load_terms(terms, tiling.rows.terms + (rounds.panel * kRows));
    Sums sums;
#pragma unroll
    for (std::uint32_t i = 0; i < kThreadSide; ++i) {
      const std::int32_t penalty = terms[i] >= 0 ? kRuledOutOfWords : 0;
#pragma unroll
      for (std::uint32_t j = 0; j < kThreadSide; ++j)
        sums[i][j] = kHasColumnLimits ? __viaddmin_s32(column_terms[j], penalty, terms[i]) : terms[i];
    }
    rounds.add_tile<M>(sums, tiling);

    std::uint32_t signs = 0;
#pragma unroll
    for (std::uint32_t i = 0; i < kThreadSide * kThreadSide; ++i) signs |= sums[i / kThreadSide][i % kThreadSide];
    if (!__any_sync(kAllLanes, signs >> 31)) continue;
    queue.add_square(rounds.panel * kRows, column, [&](std::uint32_t i, std::uint32_t j) { return sums[i][j] >> 31; });
    if (!queue.has_room()) return;
  }
  queue.flush();
}

// A warp takes several tiles only if that still leaves many thread blocks for every multiprocessor.
template <class Kernel, class... Arguments>
void launch_word_tiles(Kernel kernel, std::uint32_t multiprocessors, Tiling tiling, const Arguments&... arguments) {
  const std::uint32_t tiles = tiling.rows.panels * tiling.columns.panels;
  tiling.rounds = std::clamp(tiles / (kWarps * 32 * multiprocessors), 1U, kMostRounds);
  gpu::launch(kernel, {divide_up(tiling.rows.panels, kWarps * tiling.rounds), tiling.columns.panels}, tiling,
              arguments...);
}

}  // namespace

void lower_cells_by_words(Tiling tiling, const CellTarget& target, Metric metric, std::uint32_t multiprocessors) {
  const auto kernel = with_metric(metric, [&]<class M>(M) {
    return target.has_band || target.has_silence ? &scan_word_tiles<M, true> : &scan_word_tiles<M, false>;
  });
  launch_word_tiles(kernel, multiprocessors, tiling, target, kThreadSide * kThreadSide);
}

void list_survivors_by_words(Tiling tiling, const SurvivorSink& sink, Metric metric, std::uint32_t multiprocessors) {
  const auto kernel = with_metric(metric, [&]<class M>(M) {
    return tiling.has_column_limits ? &filter_word_tiles<M, true> : &filter_word_tiles<M, false>;
  });
  launch_word_tiles(kernel, multiprocessors, tiling, sink);
}

}  // namespace minima::slices
