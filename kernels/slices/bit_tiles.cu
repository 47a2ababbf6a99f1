// Hamming tiles on the tensor cores. The instruction counts the bits that a row and a column both have set, their
// *product*, for 16 rows, 8 columns and 256 bits at once. The Hamming distance, which is their sum, is then
// popcount(row) + popcount(column) - 2 * product.
//
// A warp takes 64 rows against 64 columns, which is 32 such instructions for each *step* of 256 bits. It needs all 255
// registers, so few warps run at once, and on an H100 the tensor cores are under half busy. Two fifths of the time go
// to taking minima. A warp keeps the same rows, which stay in the L1 cache, and goes through the same panels of
// columns as its neighbouring warps. Loads run one step ahead of their use, so there is no shared memory, no barrier
// and no limit on the slice size.
//
// For each step of a panel, a lane makes four 16-byte loads. They are already laid out as the instruction's fragments
// (see "Matrix Fragments for mma.m16n8k256" in the PTX manual). Rows and columns are assigned to the fragments so that
// lane 4 g + t ends with the products of rows 8 g to 8 g + 7 and columns 16 t to 16 t + 15.
#include <algorithm>

#include "kernels/slices/survivor_queue.cuh"

namespace minima::slices {
namespace {

constexpr std::uint32_t kLaneColumns = lane_share(Layout::bit_columns);
constexpr std::uint32_t kPanelSide = panel_width(Layout::bit_rows);
constexpr std::uint32_t kStepWords = 8;
constexpr std::uint32_t kStepLoads = kStepWords * kPanelSide / 4;
constexpr std::uint32_t kMostPanelsOfAWarp = 64;

using Products = std::int32_t[kLaneRows][kLaneColumns];

struct Fragments {
  uint4 a[4];  // each is two of the lane's rows
  uint4 b[4];  // each is four of its columns
};

// The products of rows i and i + 1 with columns j and j + 1, added to what start(i, j) gives.
template <class Start>
__device__ __forceinline__ void multiply(Products& products, std::uint32_t i, std::uint32_t j, uint4 a,
                                         std::uint32_t b0, std::uint32_t b1, const Start& start) {
  // Compute capability 7.5 lacks the instruction, and from 10.0 on it is emulated by a hundred others.
#if __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 1000
  asm("mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%10, %11, %12, %13};"
      : "=r"(products[i][j]), "=r"(products[i][j + 1]), "=r"(products[i + 1][j]), "=r"(products[i + 1][j + 1])
      : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1), "r"(start(i, j)), "r"(start(i, j + 1)),
        "r"(start(i + 1, j)), "r"(start(i + 1, j + 1)));
#else
  products[i][j] = products[i][j + 1] = products[i + 1][j] = products[i + 1][j + 1] = 0;
  __trap();
#endif
}

template <class Start>
__device__ __forceinline__ void take_step(Products& products, const Fragments& fragments, const Start& start) {
#pragma unroll
  for (std::uint32_t n = 0; n < 4; ++n) {
    const uint4 b = fragments.b[n];
#pragma unroll
    for (std::uint32_t m = 0; m < 4; ++m) {
      multiply(products, 2 * m, 4 * n, fragments.a[m], b.x, b.y, start);
      multiply(products, 2 * m, (4 * n) + 2, fragments.a[m], b.z, b.w, start);
    }
  }
}

// Iterates over one warp's tiles. Consecutive warps take different panels of rows against the same columns, until the
// rows run out.
class TileCursor {
 public:
  __device__ __forceinline__ explicit TileCursor(const Tiling& tiling) : steps_(tiling.words / kStepWords) {
    const auto warp = static_cast<std::uint32_t>(gpu::thread_number() / gpu::kWarpLanes);
    const std::uint32_t lane = threadIdx.x % gpu::kWarpLanes;
    const std::uint32_t row_panel = warp % tiling.rows.panels;
    std::uint32_t panel = warp / tiling.rows.panels * tiling.rounds;
    const std::uint32_t end = min(panel + tiling.rounds, tiling.columns.panels);
    if (tiling.within_one_corpus && panel < end) {
      const std::uint32_t first_vector = tiling.rows.tags[row_panel * kPanelSide].vector;
      const auto is_useless = [&](std::uint32_t p) {
        return tiling.columns.tags[(p * kPanelSide) + kPanelSide - 1].vector <= first_vector;
      };
      if (is_useless(panel)) panel = last_where({panel, end}, is_useless) + 1;
    }
    left_ = panel < end ? end - panel : 0;
    row_ = (row_panel * kPanelSide) + (lane / 4 * kLaneRows);
    column_ = (panel * kPanelSide) + (lane % 4 * kLaneColumns);
    rows_ = tiling.rows.words + (row_panel * steps_ * kStepLoads) + lane;
    columns_ = tiling.columns.words + (panel * steps_ * kStepLoads) + lane;
    if (left_ > 0) ahead_ = load(0);
  }

  [[nodiscard]] __device__ bool has_tile() const { return left_ > 0; }
  __device__ void next_tile() {
    --left_;
    column_ += kPanelSide;
  }

  // The lane's first row and first column in the current tile.
  [[nodiscard]] __device__ std::uint32_t row() const { return row_; }
  [[nodiscard]] __device__ std::uint32_t column() const { return column_; }

  // Computes the tile's products, each with start(row) added. Call it exactly once for each tile, since it also loads
  // ahead for the next.
  template <class Start>
  __device__ __forceinline__ void multiply_tile(Products& products, const Start& start) {
    const auto go_on = [&](std::uint32_t i, std::uint32_t j) { return products[i][j]; };
    Fragments other = load(steps_ > 1 ? 1 : 0);
    take_step(products, ahead_, [&](std::uint32_t i, std::uint32_t /*j*/) { return start(i); });
    std::uint32_t step = 1;
#pragma unroll 1
    for (; step + 1 < steps_; step += 2) {
      ahead_ = load(step + 1);
      take_step(products, other, go_on);
      other = load(step + 2 < steps_ ? step + 2 : 0);
      take_step(products, ahead_, go_on);
    }
    if (step < steps_) {
      ahead_ = load(0);
      take_step(products, other, go_on);
    } else {
      ahead_ = other;
    }
  }

 private:
  // Loads the given step of the rows, and the next step of the columns. The columns' panels are contiguous, so their
  // pointer simply advances.
  __device__ __forceinline__ Fragments load(std::uint32_t step) {
    Fragments fragments;
#pragma unroll
    for (std::uint32_t i = 0; i < 4; ++i) {
      fragments.b[i] = __ldg(columns_ + (i * gpu::kWarpLanes));
      fragments.a[i] = __ldg(rows_ + (step * kStepLoads) + (i * gpu::kWarpLanes));
    }
    columns_ += kStepLoads;
    return fragments;
  }

  std::uint32_t steps_;
  std::uint32_t left_;
  std::uint32_t row_;
  std::uint32_t column_;
  const uint4* rows_;
  const uint4* columns_;
  Fragments ahead_;
};

// A mask over a lane's `kCount` tags from `first` on, with a bit set for each that is the last of its vector. The whole
// warp must call it.
template <std::uint32_t kCount>
__device__ __forceinline__ std::uint32_t last_tags(const Tag* tags, std::uint32_t first) {
  const Tag* const own = tags + (first / kPanelSide * kPanelSide) + (threadIdx.x % gpu::kWarpLanes);
  const std::uint32_t low = __ballot_sync(gpu::kAllLanes, own[0].is_last);
  const std::uint32_t high = __ballot_sync(gpu::kAllLanes, own[gpu::kWarpLanes].is_last);
  return (first % kPanelSide < gpu::kWarpLanes ? low : high) >> (first % gpu::kWarpLanes) & ((1U << kCount) - 1);
}

// A *score* packs a sum into the upper bits, and its row and column within the lane into the lower 7. Within one pair
// of vectors, scores order as the grades do.
constexpr std::int32_t kScoreScale = kLaneRows * kLaneColumns;
constexpr std::int32_t kNoScore = 1 << 30;
static_assert(4 * kRuledOutOfBits * kScoreScale < kNoScore);

// A lane first reduces its sums to one score for each pair of vectors that it touches, and then lowers those pairs'
// cells. Few warps are resident, which makes branches expensive, so the first phase only stores the scores in local
// memory.
template <bool kHasBand>
__global__ void __launch_bounds__(gpu::kBlockThreads, 1) scan_bit_tiles(const Tiling tiling, const CellTarget target) {
  TileCursor cursor(tiling);
  const Tag* const rows = tiling.rows.tags + cursor.row();
  const std::uint32_t last_rows = last_tags<kLaneRows>(tiling.rows.tags, cursor.row());
  std::int32_t row_scores[kLaneRows];
  load_terms(row_scores, tiling.rows.terms + cursor.row());
#pragma unroll
  for (std::int32_t i = 0; i < kLaneRows; ++i) row_scores[i] = (row_scores[i] * kScoreScale) + (i * kLaneColumns);

  for (; cursor.has_tile(); cursor.next_tile()) {
    const Tag* const columns = tiling.columns.tags + cursor.column();
    const std::uint32_t last_columns = last_tags<kLaneColumns>(tiling.columns.tags, cursor.column());
    std::int32_t terms[kLaneColumns];
    load_terms(terms, tiling.columns.terms + cursor.column());
    Products products;
    cursor.multiply_tile(products, [](std::uint32_t /*i*/) { return 0; });

    std::int32_t noted[kScoreScale];
    std::uint32_t count = 0;
    std::int32_t best[kLaneRows];  // each row's least score in one vector's columns, without row_scores
#pragma unroll
    for (std::int32_t& score : best) score = kNoScore;
#pragma unroll
    for (std::int32_t j = 0; j < kLaneColumns; ++j) {
      const std::int32_t own = (terms[j] * kScoreScale) + j;
#pragma unroll
      for (std::uint32_t i = 0; i < kLaneRows; ++i) {
        const bool outside = kHasBand && !target.is_in_band(rows[i].place, columns[j].place);
        best[i] = min(best[i], outside ? kNoScore : own - (products[i][j] * 2 * kScoreScale));
      }
      if ((last_columns >> j & 1) == 0) continue;

      std::int32_t least = kNoScore;
#pragma unroll
      for (std::uint32_t i = 0; i < kLaneRows; ++i) {
        least = min(least, best[i] + row_scores[i]);
        best[i] = kNoScore;
        const std::uint32_t is_last = last_rows >> i & 1;
        if (is_last != 0) noted[count] = least;
        count += is_last;
        least = is_last != 0 ? kNoScore : least;
      }
    }

#pragma unroll 2
    for (std::uint32_t next = 0; next < count; ++next) {
      const auto score = static_cast<std::uint32_t>(noted[next]);
      const Tag row = rows[score / kLaneColumns % kLaneRows];
      const Tag column = columns[score % kLaneColumns];
      if (score < kRuledOutOfBits * kScoreScale) {
        lower_cell(target.grades[((row.vector - target.a.begin) * target.b.size()) + (column.vector - target.b.begin)],
                   make_grade(score / kScoreScale, (row.place * column.count) + column.place));
      }
    }
    __syncwarp();
  }
}

// A sum is within the limit if product - popcount(row) / 2 >= (popcount(column) - limit) / 2. So the accumulators start
// at -popcount(row) / 2, and each column needs only the maximum of its accumulators. The half is rounded down, which
// may let through a sum that is one over the limit.
__global__ void __launch_bounds__(gpu::kBlockThreads, 1)
    filter_bit_tiles(const Tiling tiling, const SurvivorSink sink) {
  if (sink.is_spent()) return;
  TileCursor cursor(tiling);
  std::int32_t starts[kLaneRows];
  load_terms(starts, tiling.rows.terms + cursor.row());
#pragma unroll
  for (std::int32_t& start : starts) start = -(start / 2);

  SurvivorQueue queue(tiling, sink);
  const auto most_sum = static_cast<std::int32_t>(sink.most_sum);
  for (; cursor.has_tile(); cursor.next_tile()) {
    std::int32_t terms[kLaneColumns];
    load_terms(terms, tiling.columns.terms + cursor.column());
    Products products;
    cursor.multiply_tile(products, [&](std::uint32_t i) { return starts[i]; });

    std::int32_t least_excess = most_sum + 1;
#pragma unroll
    for (std::uint32_t j = 0; j < kLaneColumns; ++j) {
      std::int32_t most = products[0][j];
#pragma unroll
      for (std::uint32_t i = 1; i < kLaneRows; ++i) most = max(most, products[i][j]);
      least_excess = min(least_excess, terms[j] - (2 * most));
    }
    if (!__any_sync(gpu::kAllLanes, least_excess <= most_sum)) continue;

#pragma unroll
    for (std::uint32_t half = 0; half < kLaneColumns; half += 8) {
      queue.add_square(cursor.row(), cursor.column() + half, [&](std::uint32_t i, std::uint32_t j) {
        return products[i][half + j] >= (terms[half + j] - most_sum + 1) >> 1;
      });
    }
    if (!queue.has_room()) return;
  }
  queue.flush();
}

// A warp takes several tiles only if that still leaves many thread blocks for every multiprocessor.
template <class Kernel, class Target>
void launch_bit_tiles(Kernel kernel, Tiling tiling, const Target& target, std::uint32_t multiprocessors) {
  const std::uint32_t tiles = tiling.rows.panels * tiling.columns.panels;
  tiling.rounds = std::clamp(tiles / (kWarps * 16 * multiprocessors), 1U, kMostPanelsOfAWarp);
  gpu::launch(kernel, divide_up(tiling.rows.panels * divide_up(tiling.columns.panels, tiling.rounds), kWarps), tiling,
              target);
}

}  // namespace

// This goes by the architecture that the loaded kernel was compiled for, which may be older than the card.
BitProducts bit_products_of_card() {
  cudaFuncAttributes attributes{};
  gpu::runtime();
  gpu::check(cudaFuncGetAttributes(&attributes, filter_bit_tiles), "load a kernel");
  if (attributes.ptxVersion < 80 || attributes.binaryVersion >= 100) return BitProducts::none;
  return attributes.binaryVersion == 90 ? BitProducts::warpgroups : BitProducts::warps;
}

void lower_cells_by_bits(Tiling tiling, const CellTarget& target, std::uint32_t multiprocessors) {
  launch_bit_tiles(target.has_band ? scan_bit_tiles<true> : scan_bit_tiles<false>, tiling, target, multiprocessors);
}

void list_survivors_by_bits(Tiling tiling, const SurvivorSink& sink, std::uint32_t multiprocessors) {
  launch_bit_tiles(filter_bit_tiles, tiling, sink, multiprocessors);
}

}  // namespace minima::slices
