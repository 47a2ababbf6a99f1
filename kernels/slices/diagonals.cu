// Running sums on the GPU. From a slice pair to the next on its diagonal, one chunk of each vector leaves and one
// enters.
//
// A thread follows 8 neighbouring diagonals of one pair of vectors, 8 steps at a time. Those 64 slice pairs need the
// chunks of 8 rows and 15 columns, which it holds in registers. Threads share nothing. If there would be too few
// threads, the diagonals are also cut into segments. Speed is limited by the throughput of integer instructions: with a
// shift of up to 4, each slice pair takes two vabsdiff4 and a maximum on one pipe, and two multiply-adds on the other.
//
// Slices are packed in *groups* of 8, and in *planes* of one word for each slice. Plane 0 holds a factor, which is 0
// for a slice that does not count. Then come the planes for the words of the leaving chunks, and then those for the
// entering chunks. A plane holds the first four words of all groups and then the other four, so that the 16-byte loads
// of neighbouring threads are contiguous. Each vector is padded with one group before its first slice, for the
// diagonals that begin further down, and with enough groups after its last slice for a diagonal's first sum.
#include "kernels/slices/diagonals.cuh"

#include <algorithm>

#include "core/slices/tuning.hpp"
#include "kernels/slices/sums.cuh"

namespace minima::slices {
namespace {

constexpr std::int32_t kSide = 8;
static_assert(kSide == gpu_tuning(1).diagonals.group && gpu_tuning(1).diagonals.word_bytes == 4);

constexpr std::uint32_t kPlaces = kSide * kSide;
constexpr std::uint32_t kMostPackersOfAChunk = 64;
constexpr std::uint32_t kWantedThreadsPerMultiprocessor = 8192;
constexpr std::uint32_t kLeastSegmentRows = 128;
// Up to this slice size a score (see Scoring) fits 32 bits.
constexpr std::uint32_t kMaxNarrowBytes = 1 << 17;

// The packed chunks of one side of a block.
struct PackedChunks {
  uint4* planes;
  std::uint32_t groups;
  const std::uint64_t* first_slices;
  Range vectors;
  std::uint32_t spare_groups;

  [[nodiscard]] __device__ std::uint32_t first_group(std::uint32_t vector) const {
    return static_cast<std::uint32_t>((first_slices[vector] - first_slices[vectors.begin]) / kSide) +
           ((vector - vectors.begin) * spare_groups);
  }

  [[nodiscard]] __device__ std::uint32_t place(std::uint32_t plane, std::uint32_t half, std::uint32_t group) const {
    return (((2 * plane) + half) * groups) + group;
  }

  __device__ void load(std::uint32_t* words, std::uint32_t plane, std::uint32_t group) const {
#pragma unroll
    for (std::uint32_t half = 0; half < 2; ++half) {
      reinterpret_cast<uint4*>(words)[half] = __ldg(planes + place(plane, half, group));
    }
  }
};

// Reads up to four bytes from `offset` on, with zeros for those outside the vector.
__device__ std::uint32_t word_at(Bytes vector, std::int64_t offset, std::uint32_t count) {
  std::uint32_t word = 0;
#pragma unroll
  for (std::uint32_t i = 0; i < 4; ++i) {
    if (i < count && static_cast<std::uint64_t>(offset + i) < vector.size()) word |= vector[offset + i] << (8 * i);
  }
  return word;
}

// A thread writes some words of one slice.
__global__ void pack(const PackedChunks side, const Corpus corpus, const Range window, const Options options,
                     const std::uint32_t factor) {
  const auto group = static_cast<std::uint32_t>(gpu::thread_number() / kSide);
  if (group >= side.groups) return;
  const std::uint32_t vector = last_where(side.vectors, [&](std::uint32_t v) { return side.first_group(v) <= group; });
  const std::uint32_t slot = threadIdx.x % kSide;
  const auto put = [&](std::uint32_t plane, std::uint32_t word) {
    reinterpret_cast<std::uint32_t*>(side.planes + side.place(plane, slot / 4, group))[slot % 4] = word;
  };

  const Slicing slicing = options.slicing;
  const Bytes bytes = corpus.vector(vector);
  const Range numbers = window.below(slicing.slices_in(corpus.length(vector)));
  const std::int64_t number = std::int64_t{window.begin} + ((group - side.first_group(vector)) * kSide) + slot - kSide;
  const std::int64_t offset = number * slicing.shift_bytes;
  if (blockIdx.y == 0) {
    put(0, number >= numbers.begin && number < numbers.end && is_active(options, &bytes[offset]) ? factor : 0);
  }

  const std::uint32_t words = divide_up(slicing.chunk_bytes(), 4U);
  for (std::uint32_t word = blockIdx.y; word < words; word += gridDim.y) {
    const std::uint32_t count = slicing.chunk_bytes() - (4 * word);
    put(1 + word, word_at(bytes, offset + (4 * word), count));
    put(1 + words + word, word_at(bytes, offset + slicing.entering_offset() + (4 * word), count));
  }
}

struct Scan {
  Cells cells;
  PackedChunks rows;
  PackedChunks columns;
  std::uint32_t chunk_words;
  std::uint32_t threads_per_pair;
  std::int32_t segment_rows;  // a multiple of kSide
};

// One plane's words for a thread's next 8 steps. Step t of diagonal r pairs a[t] with b[t + r].
struct Operands {
  alignas(16) std::uint32_t a[kSide];
  alignas(16) std::uint32_t b[2 * kSide];

  __device__ Operands(const Scan& scan, std::uint32_t plane, std::uint32_t row_group, std::uint32_t column_group) {
    scan.rows.load(a, plane, row_group);
    scan.columns.load(b, plane, column_group);
    scan.columns.load(b + kSide, plane, column_group + 1);
  }
};

template <class Visit>
__device__ __forceinline__ void for_each_step(const Visit& visit) {
#pragma unroll
  for (std::int32_t t = 0; t < kSide; ++t) {
#pragma unroll
    for (std::int32_t r = 0; r < kSide; ++r) visit(t, r);
  }
}

// Computes the first sum of each of the 8 diagonals. A slice is made of the chunks that will leave in the next steps,
// so this adds up those.
template <class M>
__device__ __forceinline__ void add_first_sums(std::uint32_t (&sums)[kSide], const Scan& scan, std::uint32_t words,
                                               std::uint32_t row_group, std::uint32_t column_group) {
  const auto [size, shift] = scan.cells.search.options.slicing;
  const std::uint32_t whole_groups = size / shift / kSide;
  const std::uint32_t last_bytes = size - (whole_groups * kSide * shift);
  for (std::uint32_t word = 0; word < words; ++word) {
    for (std::uint32_t group = 0; group < whole_groups; ++group) {
      const Operands x(scan, 1 + word, row_group + group, column_group + group);
      for_each_step([&](int t, int r) { sums[r] = add_differences(M(), sums[r], x.a[t], x.b[t + r]); });
    }
    if (last_bytes == 0) continue;
    const Operands x(scan, 1 + word, row_group + whole_groups, column_group + whole_groups);
    for_each_step([&](int t, int r) {
      const std::int64_t left = std::int64_t{last_bytes} - (std::int64_t{t} * shift) - (4 * word);
      const std::uint32_t mask = left <= 0 ? 0 : first_bytes(static_cast<std::uint32_t>(left));
      sums[r] = add_differences(M(), sums[r], x.a[t] & mask, x.b[t + r] & mask);
    });
  }
}

// A diagonal's *merit* is the bitwise complement of its sum, with one higher bit that is set if the diagonal lies in
// the band. A *score* is the merit times 64, plus the complement of the place 8 t + r among the thread's 64 slice
// pairs. So the greatest score wins. The factor 64 is read from the column's plane 0. There it is 0 for a slice that
// does not count, so ruling that slice out costs no instruction.
template <class Score>
struct Scoring {
  static constexpr Score kSums = Score{1} << (sizeof(Score) == 4 ? 25 : 32);

  __device__ static Score merit(std::uint32_t sum, bool in_band) { return (in_band ? 2 * kSums : kSums) - 1 - sum; }
  __device__ static bool counts(Score score) { return score >= kSums * kPlaces; }
  __device__ static std::uint32_t sum(Score score) {
    return static_cast<std::uint32_t>((2 * kSums) - 1 - (score / kPlaces));
  }
  __device__ static std::int32_t place(Score score) { return static_cast<std::int32_t>(~score % kPlaces); }
};

// Returns the best score of the next 8 steps, and advances the merits past them.
template <class M, class Score>
__device__ __forceinline__ Score take_steps(Score (&merits)[kSide], const Scan& scan, std::uint32_t words,
                                            std::uint32_t row_group, std::uint32_t column_group) {
  // What each step adds to its diagonal's sum. The first word of the leaving chunk is not included: it is added
  // straight to the merit below.
  std::uint32_t growth[kSide][kSide] = {};
  const auto add_planes = [&](std::uint32_t first, std::uint32_t count) {
#pragma unroll 1
    for (std::uint32_t word = 0; word < count; ++word) {
      const Operands x(scan, first + word, row_group, column_group);
      for_each_step([&](int t, int r) { growth[t][r] = add_differences(M(), growth[t][r], x.a[t], x.b[t + r]); });
    }
  };
  add_planes(2, words - 1);
  for_each_step([&](int t, int r) { growth[t][r] = -growth[t][r]; });
  add_planes(1 + words, words);

  const Operands factors(scan, 0, row_group, column_group);
  const Operands leaving(scan, 1, row_group, column_group);
  Score best = 0;
  Score best_of_row = 0;
  for_each_step([&](int t, int r) {
    const Score score = (merits[r] * factors.b[t + r]) + (kPlaces - 1 - (t * kSide) - r);
    best_of_row = r == 0 ? score : max(best_of_row, score);
    if (r == kSide - 1) best = max(best, best_of_row * factors.a[t]);
    const std::uint32_t low =
        add_differences(M(), static_cast<std::uint32_t>(merits[r]), leaving.a[t], leaving.b[t + r]);
    merits[r] = (merits[r] & ~Score{0xffffffff}) | (low - growth[t][r]);
  });
  return best;
}

// blockIdx.y picks the segment. Rows, columns and diagonals count from the corner of the pair's windows.
template <class M, class Score, bool kOneWord>
__global__ void __launch_bounds__(gpu::kBlockThreads, 2) follow_diagonals(const __grid_constant__ Scan scan) {
  const Search& search = scan.cells.search;
  const Block& block = scan.cells.block;
  const std::uint64_t cell = gpu::thread_number() / scan.threads_per_pair;
  if (cell >= block.cells()) return;
  const std::uint32_t a = block.a_of(static_cast<std::uint32_t>(cell));
  const std::uint32_t b = block.b_of(static_cast<std::uint32_t>(cell));
  const PairSlices slices(search, block, a, b);
  if (!search.counts(a, b) || !search.has_full_size(a, b) || slices.band.empty()) return;

  const Band band = slices.band.counted_from(slices.a, slices.b);
  const auto thread = static_cast<std::int32_t>(gpu::thread_number() - (cell * scan.threads_per_pair));
  const std::int32_t diagonal = (band.least & -kSide) + (thread * kSide);
  std::int32_t row = max(0, -diagonal - kSide) + (static_cast<std::int32_t>(blockIdx.y) * scan.segment_rows);
  const std::int32_t last_row =
      min(static_cast<std::int32_t>(slices.a.size()), static_cast<std::int32_t>(slices.b.size()) - diagonal);
  if (diagonal > band.most || row >= last_row) return;
  const std::int32_t end = row + min(scan.segment_rows, last_row - row);

  const std::uint32_t words = kOneWord ? 1 : scan.chunk_words;
  std::uint32_t row_group = scan.rows.first_group(a) + 1 + (row / kSide);
  std::uint32_t column_group = scan.columns.first_group(b) + 1 + ((row + diagonal) / kSide);
  std::uint32_t sums[kSide] = {};
  add_first_sums<M>(sums, scan, words, row_group, column_group);
  Score merits[kSide];
#pragma unroll
  for (std::int32_t r = 0; r < kSide; ++r) {
    merits[r] = Scoring<Score>::merit(sums[r], diagonal + r >= band.least && diagonal + r <= band.most);
  }

  Score best = 0;
  std::int32_t best_row = 0;
  for (; row < end; row += kSide) {
    const Score score = take_steps<M>(merits, scan, words, row_group++, column_group++);
    if (score > (best | (kPlaces - 1))) {
      best = score;
      best_row = row;
    }
  }

  if (!Scoring<Score>::counts(best)) return;
  const std::int32_t place = Scoring<Score>::place(best);
  const std::int32_t i = best_row + (place / kSide);
  const Grade grade = make_grade(Scoring<Score>::sum(best),
                                 slices.position(slices.a.begin + i, slices.b.begin + i + diagonal + (place % kSide)));
  if (grade < scan.cells.at(a, b)) lower_cell(scan.cells.at(a, b), grade);
}

template <class M>
auto* kernel_for(Slicing slicing) {
  if (slicing.size_bytes > kMaxNarrowBytes) return follow_diagonals<M, unsigned long long, false>;
  return slicing.chunk_bytes() <= 4 ? follow_diagonals<M, std::uint32_t, true>
                                    : follow_diagonals<M, std::uint32_t, false>;
}

}  // namespace

Diagonals::Diagonals(const DeviceCorpus& a, const DeviceCorpus& b, Slicing slicing, const Tuning& tuning,
                     std::uint32_t multiprocessors)
    : a_(&a),
      b_(&b),
      chunk_words_(divide_up(slicing.chunk_bytes(), 4U)),
      spare_groups_(spare_chunks(slicing, tuning.diagonals) / kSide),
      multiprocessors_(multiprocessors),
      rows_(room_for(a, most_packed_chunks(slicing, tuning))),
      columns_(room_for(b, most_packed_chunks(slicing, tuning))) {}

gpu::Buffer<uint4> Diagonals::room_for(const DeviceCorpus& corpus, std::uint64_t most_chunks) const {
  const std::uint64_t groups = (corpus.slice_count() / kSide) + (std::uint64_t{corpus.view().size()} * spare_groups_);
  return gpu::Buffer<uint4>(std::min(groups, most_chunks / kSide) * 2 * (1 + (2 * chunk_words_)));
}

void Diagonals::scan(const Cells& cells, const Area& largest) {
  const Block& block = cells.block;
  const Options& options = cells.search.options;
  const auto pack_side = [&](const DeviceCorpus& corpus, Range vectors, Range window, const gpu::Buffer<uint4>& room,
                             std::uint32_t factor) {
    const PackedChunks side{.planes = room.data(),
                            .groups = static_cast<std::uint32_t>(corpus.numbers_of(vectors, window, {}).count / kSide) +
                                      (vectors.size() * spare_groups_),
                            .first_slices = corpus.device_first_slices(),
                            .vectors = vectors,
                            .spare_groups = spare_groups_};
    gpu::launch(pack, {gpu::blocks_for(side.groups * kSide), std::min(chunk_words_, kMostPackersOfAChunk)}, side,
                corpus.view(), window, options, factor);
    return side;
  };

  const Band band = largest.band.counted_from(largest.a, largest.b);
  const auto threads_per_pair = static_cast<std::uint32_t>((band.most - (band.least & -kSide)) / kSide) + 1;
  const std::uint64_t threads = block.cells() * threads_per_pair;
  // Each segment starts with a first sum, so it gets at least as many steps as that sum has chunks.
  const std::uint32_t longest = std::min(largest.a.size(), largest.b.size()) + kSide;
  const auto wanted =
      static_cast<std::uint32_t>(divide_up<std::uint64_t>(multiprocessors_ * kWantedThreadsPerMultiprocessor, threads));
  const std::uint32_t segment_rows =
      round_up<std::uint32_t>(std::max({divide_up(longest, wanted),
                                        options.slicing.size_bytes / options.slicing.shift_bytes, kLeastSegmentRows}),
                              kSide);

  gpu::launch(with_metric(options.metric, [&]<class M>(M) { return kernel_for<M>(options.slicing); }),
              {gpu::blocks_for(threads), divide_up(longest, segment_rows)},
              Scan{.cells = cells,
                   .rows = pack_side(*a_, block.a, block.window_a, rows_, 1),
                   .columns = pack_side(*b_, block.b, block.window_b, columns_, kPlaces),
                   .chunk_words = chunk_words_,
                   .threads_per_pair = threads_per_pair,
                   .segment_rows = static_cast<std::int32_t>(segment_rows)});
}

}  // namespace minima::slices
