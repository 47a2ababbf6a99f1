// Minima of segments of any width. Memory bandwidth bounds it.
//
// A block copies a tile of up to 16 KiB to shared memory in 16-byte words, so device memory sees the same accesses
// whatever the width. Narrow segments lie whole in a tile, and each gets a team of 1 to 32 lanes, which all end up with
// its minimum. A wider one is cut into pieces of a tile each: a block reduces a piece, and then a block the pieces.
#include "kernels/reductions/segments.cuh"

#include <cuda_pipeline.h>

#include <algorithm>
#include <bit>
#include <cub/block/block_reduce.cuh>
#include <numeric>

#include "core/range.hpp"

namespace minima::reductions {
namespace {

using gpu::kAllLanes;
using gpu::kBlockThreads;
using gpu::kWarpLanes;

constexpr std::uint32_t kTileBytes = 16 << 10;
constexpr std::uint32_t kWordBytes = sizeof(uint4);

template <class T>
struct Problem {
  const T* data;
  std::uint32_t count;
  std::uint32_t width;
  Minimum<T>* minima;
  T* elements;
  std::uint32_t* overflow;
};

// Some elements in shared memory, which lie in its words as they do in those of device memory.
template <class T>
class Tile {
 public:
  __device__ explicit Tile(Range elements)
      : elements_(elements), words_{.begin = elements.begin / kPerWord, .end = divide_up(elements.end, kPerWord)} {}

  // By its index in the whole data.
  __device__ T* at(std::uint32_t index) const {
    return reinterpret_cast<T*>(memory()) + (index - (words_.begin * kPerWord));
  }

  __device__ void load(const T* data) const {
    for (std::uint32_t i = threadIdx.x; i < words_.size(); i += kBlockThreads) {
      __pipeline_memcpy_async(memory() + i, reinterpret_cast<const uint4*>(data) + words_.begin + i, kWordBytes);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
  }

  // The first and the last word may be shared with other tiles.
  __device__ void store(T* out) const {
    __syncthreads();
    for (std::uint32_t word = words_.begin + threadIdx.x; word < words_.end; word += kBlockThreads) {
      const Range own{.begin = max(word * kPerWord, elements_.begin), .end = min((word + 1) * kPerWord, elements_.end)};
      if (own.size() == kPerWord) {
        reinterpret_cast<uint4*>(out)[word] = memory()[word - words_.begin];
      } else {
        for (std::uint32_t i = own.begin; i < own.end; ++i) out[i] = *at(i);
      }
    }
  }

 private:
  static constexpr std::uint32_t kPerWord = kWordBytes / sizeof(T);

  __device__ static uint4* memory() {
    __shared__ uint4 words[(kTileBytes / kWordBytes) + 1];
    return words;
  }

  Range elements_;
  Range words_;
};

// One thread's share of a run of elements: those at `first`, `first + stride` and so on.
struct Share {
  std::uint32_t first;
  std::uint32_t stride;
  std::uint32_t length;  // of the whole run
};

// Every thread starts from the run's first element, so that none is without one.
template <class T>
__device__ Minimum<T> least_of(const T* run, Share share) {
  if constexpr (sizeof(T) == 1) {  // the position fits beside the value, which halves the instructions
    std::uint32_t key = std::uint32_t{run[0]} << 16;
#pragma unroll 4
    for (std::uint32_t i = share.first; i < share.length; i += share.stride) key = min(key, (run[i] << 16) + i);
    return {.value = static_cast<T>(key >> 16), .position = key & 0xffff};
  } else {
    Minimum<T> least{.value = run[0], .position = 0};
#pragma unroll 4
    for (std::uint32_t i = share.first; i < share.length; i += share.stride) {
      const T value = run[i];
      if (less(value, least.value)) least = {.value = value, .position = i};
    }
    return least;
  }
}

// `start` is the run's index in the whole data.
template <Goal G, class T>
__device__ void replace(const Problem<T>& problem, T* run, std::uint32_t start, Share share, T least) {
#pragma unroll 4
  for (std::uint32_t i = share.first; i < share.length; i += share.stride) {
    if constexpr (G == Goal::excess) {
      const T value = run[i];
      if (excess_overflows(value, least)) atomicMin(problem.overflow, start + i);
      run[i] = excess(value, least);
    } else {
      run[i] = least;
    }
  }
}

template <class T>
__device__ Minimum<T> least_of_team(Minimum<T> least, std::uint32_t lanes) {
  for (std::uint32_t apart = lanes / 2; apart > 0; apart /= 2) {
    least = first_of(least, {.value = static_cast<T>(__shfl_xor_sync(kAllLanes, +least.value, apart)),
                             .position = __shfl_xor_sync(kAllLanes, least.position, apart)});
  }
  return least;
}

// An assignment would write a byte's value and position apart, and leave out the padding between them.
template <class T>
__device__ void store_whole(Minimum<T>& to, Minimum<T> least) {
  if constexpr (sizeof(T) == 1) {
    reinterpret_cast<uint2&>(to) = {least.value, least.position};
  } else {
    to = least;
  }
}

// For thread 0.
template <class T>
__device__ Minimum<T> least_of_block(Minimum<T> least) {
  return cub::BlockReduce<Minimum<T>, kBlockThreads>().Reduce(least, [](auto a, auto b) { return first_of<T>(a, b); });
}

template <Goal G, class T>
__global__ void reduce_narrow(const Problem<T> problem, const std::uint32_t tile_segments,
                              const std::uint32_t team_bits) {
  const std::uint32_t first_segment = blockIdx.x * tile_segments;
  const Range elements =
      Range{.begin = 0, .end = problem.count}.part(first_segment * problem.width, tile_segments * problem.width);
  const Tile<T> tile(elements);
  tile.load(problem.data);

  const std::uint32_t lanes = 1U << team_bits;
  const std::uint32_t warp_team = (threadIdx.x / kWarpLanes * kWarpLanes) >> team_bits;
  for (std::uint32_t round = 0; (round + warp_team) * problem.width < elements.size();
       round += kBlockThreads >> team_bits) {
    const std::uint32_t segment = round + (threadIdx.x >> team_bits);
    const std::uint32_t start = elements.begin + (segment * problem.width);
    const bool real = start < elements.end;  // a warp's other teams may be
    const Share share{.first = threadIdx.x & (lanes - 1),
                      .stride = lanes,
                      .length = real ? elements.part(start, problem.width).size() : 0};
    Minimum<T> least{};
    if (real) least = least_of(tile.at(start), share);
    least = least_of_team(least, lanes);
    if constexpr (G == Goal::minima) {
      if (real && share.first == 0) store_whole(problem.minima[first_segment + segment], least);
    } else {
      __syncwarp();
      replace<G>(problem, tile.at(start), start, share, least.value);
    }
  }
  if constexpr (G != Goal::minima) tile.store(problem.elements);
}

// A block's piece of a wide segment. The last segment's later pieces may be empty.
struct Piece {
  std::uint32_t segment;
  std::uint32_t offset;
  Range elements;

  template <class T>
  __device__ Piece(const Problem<T>& problem, std::uint32_t pieces)
      : segment(blockIdx.x / pieces), offset(blockIdx.x % pieces * divide_up(problem.width, pieces)) {
    const std::uint32_t start = segment * problem.width;
    elements =
        Range{.begin = start + offset, .end = start + min(offset + divide_up(problem.width, pieces), problem.width)}
            .below(problem.count);
  }

  [[nodiscard]] __device__ Share share() const {
    return {.first = threadIdx.x, .stride = kBlockThreads, .length = elements.size()};
  }
};

template <class T>
__global__ void reduce_pieces(const Problem<T> problem, const std::uint32_t pieces, Minimum<T>* piece_minima) {
  const Piece piece(problem, pieces);
  Minimum<T> least{.value = problem.data[piece.segment * problem.width], .position = 0};
  if (!piece.elements.empty()) {
    const Tile<T> tile(piece.elements);
    tile.load(problem.data);
    least = least_of_block(least_of(tile.at(piece.elements.begin), piece.share()));
    least.position += piece.offset;
  }
  if (threadIdx.x == 0) piece_minima[blockIdx.x] = least;
}

template <class T>
__global__ void join_pieces(const Minimum<T>* piece_minima, const std::uint32_t pieces, Minimum<T>* minima) {
  const Minimum<T>* const own = piece_minima + (blockIdx.x * pieces);
  Minimum<T> least = own[0];
#pragma unroll 8
  for (std::uint32_t i = threadIdx.x; i < pieces; i += kBlockThreads) least = first_of(least, own[i]);
  least = least_of_block(least);
  if (threadIdx.x == 0) minima[blockIdx.x] = least;
}

template <Goal G, class T>
__global__ void spread_over_pieces(const Problem<T> problem, const std::uint32_t pieces) {
  const Piece piece(problem, pieces);
  if (piece.elements.empty()) return;
  const T least = problem.minima[piece.segment].value;
  const Tile<T> tile(piece.elements);
  if constexpr (G == Goal::excess) tile.load(problem.data);
  replace<G>(problem, tile.at(piece.elements.begin), piece.elements.begin, piece.share(), least);
  tile.store(problem.elements);
}

// Enough lanes to keep a block's threads busy, and to keep a warp's teams from meeting in few banks of shared memory.
std::uint32_t team_lanes(std::uint32_t width_bytes, std::uint32_t element_bytes, std::uint32_t tile_segments) {
  constexpr std::uint32_t kBankRowBytes = 128;
  const std::uint32_t teams_in_a_bank = element_bytes == 1 ? 2 : 4;  // bytes take four times the loads
  const std::uint32_t for_banks =
      std::gcd(width_bytes, kBankRowBytes) / (std::max(element_bytes, 4U) * teams_in_a_bank);
  return std::clamp(std::max(std::bit_floor(kBlockThreads / tile_segments), for_banks), 1U, kWarpLanes);
}

}  // namespace

template <class T>
SegmentReducer<T>::SegmentReducer(const Options& options, const T* data, std::uint32_t count)
    : options_(options),
      data_(data),
      count_(count),
      segments_(divide_up(count, options.width)),
      pieces_(divide_up<std::uint32_t>(options.width, kTileBytes / sizeof(T))),
      minima_(options.goal == Goal::minima || pieces_ > 1 ? segments_ : 0),
      piece_minima_(pieces_ > 1 ? segments_ * pieces_ : 0),
      elements_(options.goal == Goal::minima ? 0 : count),
      overflow_(1) {
  overflow_.fill(kNoOverflow);
}

template <class T>
void SegmentReducer<T>::run() {
  if (options_.goal == Goal::minima) run_for<Goal::minima>();
  if (options_.goal == Goal::broadcast) run_for<Goal::broadcast>();
  if (options_.goal == Goal::excess) run_for<Goal::excess>();
}

template <class T>
template <Goal G>
void SegmentReducer<T>::run_for() {
  const Problem<T> problem{.data = data_,
                           .count = count_,
                           .width = options_.width,
                           .minima = minima_.data(),
                           .elements = elements_.data(),
                           .overflow = overflow_.data()};
  if (pieces_ == 1) {
    const std::uint32_t width_bytes = options_.width * sizeof(T);
    const std::uint32_t tile_segments = kTileBytes / width_bytes;
    gpu::launch(reduce_narrow<G, T>, divide_up(segments_, tile_segments), problem, tile_segments,
                static_cast<std::uint32_t>(std::countr_zero(team_lanes(width_bytes, sizeof(T), tile_segments))));
    return;
  }
  gpu::launch(reduce_pieces<T>, segments_ * pieces_, problem, pieces_, piece_minima_.data());
  gpu::launch(join_pieces<T>, segments_, piece_minima_.data(), pieces_, minima_.data());
  if constexpr (G != Goal::minima) gpu::launch(spread_over_pieces<G, T>, segments_ * pieces_, problem, pieces_);
}

template class SegmentReducer<std::uint8_t>;
template class SegmentReducer<std::int32_t>;
template class SegmentReducer<float>;
template class SegmentReducer<double>;

}  // namespace minima::reductions
