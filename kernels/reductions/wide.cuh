// The kernels for segments that are wider than a tile. A segment is cut into pieces of up to one tile. One thread block
// reduces each piece, and then one block reduces the minima of a segment's pieces. To subtract the minimum, an H100
// reads a segment of over 2 MB twice, and so reaches at most two thirds of a copy's speed.
#pragma once

#include <cstdint>
#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>

#include "kernels/reductions/tile.cuh"

namespace minima::reductions {

// Reduces across the thread block. Only thread 0 gets the result.
template <class T>
__device__ Minimum<T> least_of_block(Minimum<T> least) {
  return cub::BlockReduce<Minimum<T>, kBlockThreads>().Reduce(least,
                                                              [](auto a, auto b) { return first_minimum<T>(a, b); });
}

// A block's piece of a wide segment. The last segment's later pieces may be empty.
struct Piece {
  std::uint32_t segment;
  std::uint32_t offset;
  Range elements;

  template <class T>
  __device__ Piece(const Problem<T>& problem, std::uint32_t pieces, std::uint32_t index)
      : segment(index / pieces), offset(index % pieces * divide_up(problem.width, pieces)) {
    const std::uint32_t start = segment * problem.width;
    elements =
        Range{.begin = start + offset, .end = start + min(offset + divide_up(problem.width, pieces), problem.width)}
            .below(problem.count);
  }

  [[nodiscard]] __device__ Share share() const {
    return {.first = threadIdx.x, .stride = kBlockThreads, .length = elements.size()};
  }
};

// Reduces one piece, and leaves its elements in shared memory. An empty piece yields its segment's first element.
template <class T>
__device__ void reduce_piece(const Problem<T>& problem, const Piece& piece, Minimum<T>& result) {
  Minimum<T> least{.value = problem.data[piece.segment * problem.width], .position = 0};
  if (!piece.elements.empty()) {
    const Tile<T> tile(piece.elements);
    tile.load(problem.data);
    least = least_of_block(least_of(tile.at(piece.elements.begin), piece.share()));
    least.position += piece.offset;
  }
  if (threadIdx.x == 0) result = least;
}

template <class T>
__global__ void reduce_pieces(const Problem<T> problem, const std::uint32_t pieces, Minimum<T>* piece_minima) {
  reduce_piece(problem, Piece(problem, pieces, blockIdx.x), piece_minima[blockIdx.x]);
}

template <class T>
__global__ void join_pieces(const Minimum<T>* piece_minima, const std::uint32_t pieces, Minimum<T>* minima) {
  const Minimum<T>* const own = piece_minima + (blockIdx.x * pieces);
  Minimum<T> least = own[0];
#pragma unroll 8
  for (std::uint32_t i = threadIdx.x; i < pieces; i += kBlockThreads) least = first_minimum(least, own[i]);
  least = least_of_block(least);
  if (threadIdx.x == 0) minima[blockIdx.x] = least;
}

template <Goal G, class T>
__global__ void spread_over_pieces(const Problem<T> problem, const std::uint32_t pieces) {
  const Piece piece(problem, pieces, blockIdx.x);
  if (piece.elements.empty()) return;
  const T least = problem.minima[piece.segment].value;
  const Tile<T> tile(piece.elements);
  if constexpr (G == Goal::excess) tile.load(problem.data);
  replace<G>(problem, tile.at(piece.elements.begin), piece.elements.begin, piece.share(), least);
  tile.store(problem.elements);
}

// A barrier across thread blocks: waits until `blocks` of them have arrived at this counter. Whatever thread 0 of each
// wrote before the barrier is visible after it.
__device__ inline void meet(std::uint32_t& counter, std::uint32_t blocks) {
  if (threadIdx.x == 0) {
    const cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device> arrived(counter);
    arrived.fetch_add(1, cuda::memory_order_release);
    while (arrived.load(cuda::memory_order_acquire) < blocks) {
    }
  }
  __syncthreads();
}

// Computes the excess with one read of the data: a segment's blocks keep their pieces in shared memory while they wait
// for each other's minima. So it needs a cooperative launch, with a number of blocks that is a multiple of `pieces`.
// The segments' counters must start at 0.
template <class T>
__global__ void subtract_from_held_pieces(const Problem<T> problem, const std::uint32_t pieces,
                                          const std::uint32_t all_pieces, Minimum<T>* piece_minima,
                                          std::uint32_t* counters) {
  for (std::uint32_t index = blockIdx.x; index < all_pieces; index += gridDim.x) {
    const Piece piece(problem, pieces, index);
    reduce_piece(problem, piece, piece_minima[index]);
    meet(counters[piece.segment], pieces);
    if (piece.elements.empty()) continue;

    const Minimum<T>* const own = piece_minima + (piece.segment * pieces);
    Minimum<T> least = own[0];
    for (std::uint32_t i = threadIdx.x % gpu::kWarpLanes; i < pieces; i += gpu::kWarpLanes)
      least = first_minimum(least, own[i]);
    least = least_of_team(least, gpu::kWarpLanes);

    const Tile<T> tile(piece.elements);
    replace<Goal::excess>(problem, tile.at(piece.elements.begin), piece.elements.begin, piece.share(), least.value);
    tile.store(problem.elements);
    __syncthreads();
  }
}

}  // namespace minima::reductions
