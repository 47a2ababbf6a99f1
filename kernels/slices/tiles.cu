// All slices of one side against all of the other, laid out like a matrix product.
//
// Slices are packed end to end, whichever vector they belong to, so no mix of lengths wastes work on padding.
// A warp takes 8 rows against 256 columns, 8 x 8 sums a lane. For each 4-byte word of the slices it loads 16 words
// a lane and issues 64 vabsdiff4; the rate of that instruction bounds the kernel. The loads come through the L1
// cache, one word ahead of their use, so there is no shared memory, no barrier and no limit on the slice's size.
//
// All lanes of a warp share its rows, so where a vector of a ends they branch together. There each lane reduces
// its sums to one key for each vector of b that it touches, and lowers that pair's cell with an atomic minimum.
#include "kernels/slices/tiles.cuh"

#include <algorithm>

#include "core/slices/tuning.hpp"
#include "kernels/slices/sums.cuh"

namespace minima::slices {
namespace {

using gpu::kAllLanes;
using gpu::kBlockThreads;
using gpu::kWarpLanes;

constexpr std::uint32_t kThreadSide = 8;  // of a lane's square of sums
constexpr std::uint32_t kRows = kThreadSide;
constexpr std::uint32_t kColumns = kThreadSide * kWarpLanes;
constexpr std::uint32_t kWarps = kBlockThreads / kWarpLanes;
static_assert(kRows == gpu_tuning(1).tile_rows && kColumns == gpu_tuning(1).tile_columns);

// The sum of a slice pair that does not count starts from this.
constexpr std::uint32_t kRuledOut = kMaxTiledBytes * 256;
static_assert(std::uint64_t{2} * kRuledOut * kThreadSide * kThreadSide < kUnbounded);

constexpr std::uint64_t kMostPackedSlices = 1 << 17;
constexpr std::uint32_t kTagWords = sizeof(SliceTag) / 4;
constexpr std::uint32_t kWordsPerPacker = 16;
constexpr std::uint32_t kMostRounds = 16;  // groups of rows that a warp takes in turn, reusing the cached columns

// Packed slices form panels of `width` slices: 8 for rows, 256 for columns. A panel holds the first word of all its
// slices, then the second, and so on. Within a word come the first four slices of each lane, then the other four,
// so that a warp's 16-byte loads are contiguous.
__device__ std::uint32_t place_of_first_word(std::uint32_t slice, std::uint32_t width, std::uint32_t slice_words) {
  const std::uint32_t lane = slice % width / kThreadSide;
  const std::uint32_t half = slice % kThreadSide / 4;
  return (slice / width * slice_words * width) + (half * width / 2) + (lane * 4) + (slice % 4);
}

struct Packing {
  Corpus corpus;
  const std::uint64_t* first_slices;
  Options options;
  Range vectors;
  Range window;
  SliceRun run;
  std::uint32_t width;
  std::uint32_t slice_words;
  SliceTag* tags;
  std::uint32_t* words;
};

// A thread copies some words of one slice. The last block's spare threads fill the last panel with padding.
__global__ void pack_for_tiles(const Packing packing) {
  const auto slice = static_cast<std::uint32_t>(gpu::thread_number());
  const bool real = slice < packing.run.count;
  const std::uint64_t source = packing.run.first + (real ? slice : packing.run.count - 1);
  const std::uint32_t vector =
      last_where(packing.vectors, [&](std::uint32_t v) { return packing.first_slices[v] <= source; });
  const auto number = static_cast<std::uint32_t>(source - packing.first_slices[vector]);
  const auto [size_bytes, shift_bytes] = packing.options.slicing;
  const std::uint8_t* const bytes = packing.corpus.data(vector) + (std::size_t{number} * shift_bytes);

  if (blockIdx.y == 0) {
    const Range numbers = packing.window.below(packing.options.slicing.slices_in(packing.corpus.length(vector)));
    const bool ends_run =
        number + 1 == numbers.end || slice % kThreadSide == kThreadSide - 1 || slice + 1 == packing.run.count;
    packing.tags[slice] = {.vector = vector,
                           .number = number - numbers.begin,
                           .count = numbers.size(),
                           .ends_run = real && ends_run,
                           .active = is_active(packing.options, bytes)};
  }

  std::uint32_t* const words = packing.words + place_of_first_word(slice, packing.width, packing.slice_words);
  const std::uint32_t end = std::min((blockIdx.y + 1) * kWordsPerPacker, packing.slice_words);
  for (std::uint32_t word = blockIdx.y * kWordsPerPacker; word < end; ++word) {
    words[word * packing.width] = 4 * word < size_bytes ? slice_word(bytes, 4 * word, size_bytes) : 0;
  }
}

struct Tiling {
  const uint4* row_words;
  const uint4* column_words;
  const SliceTag* row_tags;
  const SliceTag* column_tags;
  std::uint32_t row_groups;
  std::uint32_t rounds;
  std::uint32_t slice_words;  // even
  bool within_one_corpus;
  Band band;                                            // on the tags' numbers
  std::uint32_t sum_scale = kThreadSide * kThreadSide;  // a constant would be compiled to a shift, on the busy pipe
  Key* keys;
  Range a;
  Range b;
};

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

// Reads one word past the panels, which PackedSide allows for.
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

__device__ __forceinline__ void rule_out(Sums& sums, const SliceTag* rows, const SliceTag* columns, Band band) {
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) {
    const SliceTag column = columns[j];
#pragma unroll
    for (std::uint32_t i = 0; i < kThreadSide; ++i) {
      const bool in_band = column.number - rows[i].number - band.least < band.size();
      sums[i][j] = in_band && rows[i].active && column.active ? 0 : kRuledOut;
    }
  }
}

// A sum with its row and column in the six bits below it orders like its key, and costs one multiply-add on a pipe
// that vabsdiff4 leaves idle. `row_ends` and `column_ends` have a bit for each tag that ends a run.
template <bool kSomeRuledOut>
__device__ __forceinline__ void lower_cells(const Tiling& tiling, const Sums& sums, const SliceTag* rows,
                                            std::uint32_t row_ends, const SliceTag* columns,
                                            std::uint32_t column_ends) {
  std::uint32_t best[kThreadSide];
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) best[j] = kUnbounded;

#pragma unroll
  for (std::uint32_t i = 0; i < kThreadSide; ++i) {
#pragma unroll
    for (std::uint32_t j = 0; j < kThreadSide; ++j)
      best[j] = min(best[j], (sums[i][j] * tiling.sum_scale) + (i * kThreadSide) + j);
    if ((row_ends >> i & 1) == 0) continue;

    const SliceTag row = rows[i];
    Key* const keys = tiling.keys + ((row.vector - tiling.a.begin) * tiling.b.size());
    std::uint32_t least = kUnbounded;
#pragma unroll
    for (std::uint32_t j = 0; j < kThreadSide; ++j) {
      least = min(least, best[j]);
      best[j] = kUnbounded;
      if ((column_ends >> j & 1) == 0) continue;

      const SliceTag column = columns[j];
      const std::uint32_t slice_a = row.number - i + (least / kThreadSide % kThreadSide);
      const std::uint32_t slice_b = column.number - j + (least % kThreadSide);
      if (const std::uint32_t sum = least / (kThreadSide * kThreadSide); !kSomeRuledOut || sum < kRuledOut) {
        lower_cell(keys[column.vector - tiling.b.begin], make_key(sum, (slice_a * column.count) + slice_b));
      }
      least = kUnbounded;
    }
  }
}

// blockIdx.y picks a panel of columns, and blockIdx.x `rounds` groups of rows for each warp.
template <class M, bool kSomeRuledOut>
__global__ void __launch_bounds__(kBlockThreads, 2) scan_tiles(const Tiling tiling) {
  const std::uint32_t lane = threadIdx.x % kWarpLanes;
  const SliceTag* const panel = tiling.column_tags + (blockIdx.y * kColumns);
  const SliceTag* const columns = panel + (lane * kThreadSide);
  const uint4* const column_words = tiling.column_words + (blockIdx.y * tiling.slice_words * (kColumns / 4)) + lane;
  const std::uint32_t useless_from = tiling.within_one_corpus ? panel[kColumns - 1].vector : kUnbounded;

  std::uint32_t group = (blockIdx.x * tiling.rounds * kWarps) + (threadIdx.x / kWarpLanes);
  const std::uint32_t end = min(group + (tiling.rounds * kWarps), tiling.row_groups);
  if (group >= end || tiling.row_tags[group * kRows].vector >= useless_from) return;

  std::uint32_t column_ends = 0;
#pragma unroll
  for (std::uint32_t j = 0; j < kThreadSide; ++j) column_ends |= columns[j].ends_run << j;

  for (; group < end; group += kWarps) {
    const SliceTag* const rows = tiling.row_tags + (group * kRows);
    if (rows[0].vector >= useless_from) return;
    const std::uint32_t row_ends = __ballot_sync(kAllLanes, rows[lane % kRows].ends_run);
    const uint4* row_words = tiling.row_words + (group * tiling.slice_words * (kRows / 4));
    Sums sums = {};
    if constexpr (kSomeRuledOut) rule_out(sums, rows, columns, tiling.band);
    sum_tile<M>(sums, row_words, column_words, tiling.slice_words);
    asm volatile("" : "+r"(column_ends));  // or its bits are hoisted into eight registers, and others spill
    lower_cells<kSomeRuledOut>(tiling, sums, rows, row_ends, columns, column_ends);
  }
}

template <class M>
auto* kernel_for(bool some_ruled_out) {
  return some_ruled_out ? scan_tiles<M, true> : scan_tiles<M, false>;
}

// Calls visit(part) for parts of `all` that fit the side.
template <class Visit>
void for_each_packful(SliceRun all, const PackedSide& side, const Visit& visit) {
  for (std::uint64_t done = 0; done < all.count; done += side.tags.size()) {
    visit(SliceRun{.first = all.first + done, .count = std::min<std::uint64_t>(side.tags.size(), all.count - done)});
  }
}

}  // namespace

PackedSide::PackedSide(std::uint64_t corpus_slices, std::uint32_t slice_words, std::uint64_t most_words)
    : tags(round_up<std::uint64_t>(
          std::min({corpus_slices, kMostPackedSlices, (most_words / (slice_words + kTagWords)) + 1}), kColumns)),
      words((tags.size() * slice_words) + kColumns) {
  words.set_bytes(0, words.size(), 0);
}

Tiles::Tiles(const DeviceCorpus& a, const DeviceCorpus& b, Slicing slicing, const Tuning& tuning,
             std::uint32_t multiprocessors)
    : a_(&a),
      b_(&b),
      slice_words_(round_up(divide_up(slicing.size_bytes, 4U), 2U)),
      multiprocessors_(multiprocessors),
      rows_(a.slice_count(), slice_words_, tuning.most_packed_words),
      columns_(b.slice_count(), slice_words_, tuning.most_packed_words) {}

void Tiles::scan(const Cells& cells) {
  const Block& block = cells.block;
  const Options& options = cells.search.options;
  const Band band = cells.search.band.within(block.band);
  const bool some_ruled_out = band.has_an_end() || options.min_activity > 0;
  auto* const kernel = with_metric(options.metric, [&]<class M>(M) { return kernel_for<M>(some_ruled_out); });
  const auto pack_side = [&](const DeviceCorpus& corpus, Range vectors, Range window, SliceRun run, std::uint32_t width,
                             const PackedSide& side) {
    static_assert(kBlockThreads == kColumns);
    gpu::launch(pack_for_tiles, {gpu::blocks_for(run.count), divide_up(slice_words_, kWordsPerPacker)},
                Packing{.corpus = corpus.view(),
                        .first_slices = corpus.device_first_slices(),
                        .options = options,
                        .vectors = vectors,
                        .window = window,
                        .run = run,
                        .width = width,
                        .slice_words = slice_words_,
                        .tags = side.tags.data(),
                        .words = side.words.data()});
  };

  for_each_packful(a_->slices_of(block.a, block.window_a), rows_, [&](SliceRun rows) {
    pack_side(*a_, block.a, block.window_a, rows, kRows, rows_);
    for_each_packful(b_->slices_of(block.b, block.window_b), columns_, [&](SliceRun columns) {
      pack_side(*b_, block.b, block.window_b, columns, kColumns, columns_);
      const std::uint32_t row_groups = divide_up(static_cast<std::uint32_t>(rows.count), kRows);
      const std::uint32_t panels = divide_up(static_cast<std::uint32_t>(columns.count), kColumns);
      // Several rounds only where that still leaves every multiprocessor many blocks.
      const std::uint32_t rounds = std::clamp(row_groups * panels / (kWarps * 32 * multiprocessors_), 1U, kMostRounds);
      gpu::launch(kernel, {divide_up(row_groups, kWarps * rounds), panels},
                  Tiling{.row_words = reinterpret_cast<const uint4*>(rows_.words.data()),
                         .column_words = reinterpret_cast<const uint4*>(columns_.words.data()),
                         .row_tags = rows_.tags.data(),
                         .column_tags = columns_.tags.data(),
                         .row_groups = row_groups,
                         .rounds = rounds,
                         .slice_words = slice_words_,
                         .within_one_corpus = cells.search.within_one_corpus,
                         .band = band.counted_from(block.window_a, block.window_b),
                         .keys = cells.keys,
                         .a = block.a,
                         .b = block.b});
    });
  });
}

}  // namespace minima::slices
