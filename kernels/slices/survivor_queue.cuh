// How tile kernels list survivors. One counter takes only about an atomic a nanosecond, and a warp would wait for each.
// So a warp collects its survivors in shared memory, and lists them 32 or more at a time.
#pragma once

#include <cstdint>

#include "kernels/slices/tiling.cuh"

namespace minima::slices {

// The whole warp must call each function. `kBlockWarps` is the size of the thread block.
template <std::uint32_t kBlockWarps = kWarps>
class SurvivorQueue {
 public:
  __device__ __forceinline__ SurvivorQueue(const Tiling& tiling, const SurvivorSink& sink)
      : tiling_(&tiling), sink_(&sink) {}

  // False once the budget is exceeded. Nothing more is then listed.
  [[nodiscard]] __device__ bool has_room() const { return size_ != kSpent; }

  // Adds a survivor for each set bit. pair_of(bit) gives the numbers of its row and column.
  template <class PairOf>
  __device__ __forceinline__ void add(std::uint64_t bits, const PairOf& pair_of) {
    for (; has_room(); bits &= bits - 1) {
      const std::uint32_t lanes = __ballot_sync(gpu::kAllLanes, bits != 0);
      if (lanes == 0) return;
      const auto bit = static_cast<std::uint32_t>(__ffsll(static_cast<long long>(bits)) - 1);
      if (bits != 0) slots()[size_ + __popc(lanes & ((1U << lane()) - 1))] = pair_of(bit);
      size_ += __popc(lanes);
      if (size_ >= gpu::kWarpLanes) flush();
    }
  }

  // The same for each (i, j) of a lane's 8 rows and 8 columns for which survives(i, j) holds.
  template <class Survives>
  __device__ __forceinline__ void add_square(std::uint32_t row, std::uint32_t column, const Survives& survives) {
    std::uint64_t bits = 0;
#pragma unroll
    for (std::uint32_t bit = 0; bit < 64; ++bit) bits |= survives(bit / 8, bit % 8) ? std::uint64_t{1} << bit : 0;
    add(bits, [=](std::uint32_t bit) { return uint2{row + (bit / 8), column + (bit % 8)}; });
  }

  // Also needed at the kernel's end.
  __device__ __forceinline__ void flush() {
    if (size_ == 0 || !has_room()) return;
    __syncwarp();
    const std::uint32_t first = __shfl_sync(gpu::kAllLanes, lane() == 0 ? atomicAdd(sink_->count, size_) : 0, 0);
    const bool fits = first + size_ <= sink_->most;
#pragma unroll 1
    for (std::uint32_t i = lane(); fits && i < size_; i += gpu::kWarpLanes) {
      const Tag& row = tiling_->rows.tags[slots()[i].x];
      const Tag& column = tiling_->columns.tags[slots()[i].y];
      sink_->survivors[first + i] = {
          .a = row.vector, .b = column.vector, .place_a = row.place, .place_b = column.place};
    }
    size_ = fits ? 0 : kSpent;
    __syncwarp();
  }

 private:
  static constexpr std::uint32_t kSpent = ~0U;

  __device__ static std::uint32_t lane() { return threadIdx.x % gpu::kWarpLanes; }
  __device__ static uint2* slots() {
    __shared__ uint2 all[kBlockWarps][2 * gpu::kWarpLanes];
    return all[threadIdx.x / gpu::kWarpLanes];
  }

  const Tiling* tiling_;
  const SurvivorSink* sink_;
  std::uint32_t size_ = 0;
};

}  // namespace minima::slices
