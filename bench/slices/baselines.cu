#include <cmath>

#include "core/slices/block.hpp"
#include "core/stopwatch.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/sums.cuh"
#include "slices/baselines.hpp"

namespace minima::bench {
namespace {

constexpr std::uint32_t kChains = 16;
constexpr std::uint32_t kRounds = 5'120;
constexpr std::uint32_t kBlocksPerMultiprocessor = 32;

// Each chain's differences are 1 in each of the four bytes, which the compiler cannot know.
__global__ void ceiling(const std::uint32_t ones, std::uint32_t* totals) {
  std::uint32_t sums[kChains];
  const std::uint32_t a = ones * (threadIdx.x % 255);
  const std::uint32_t b = a + ones;
#pragma unroll
  for (std::uint32_t i = 0; i < kChains; ++i) sums[i] = i;
#pragma unroll 64
  for (std::uint32_t round = 0; round < kRounds; ++round) {
#pragma unroll
    for (std::uint32_t i = 0; i < kChains; ++i) sums[i] = slices::add_differences(slices::L1(), sums[i], a, b);
  }
  std::uint32_t total = 0;
#pragma unroll
  for (std::uint32_t i = 0; i < kChains; ++i) total += sums[i] - i;
  totals[gpu::thread_number()] = total;
}

__global__ void naive(const std::uint8_t* bytes, const std::uint32_t count, const std::uint32_t length,
                      const slices::Slicing slicing, float* distances) {
  const std::uint32_t a = blockIdx.y;
  const auto b = static_cast<std::uint32_t>(gpu::thread_number());
  if (b <= a || b >= count) return;
  const auto [size, shift] = slicing;
  float best = INFINITY;
  for (std::uint32_t i = 0; i + size <= length; i += shift) {
    for (std::uint32_t j = 0; j + size <= length; j += shift) {
      float sum = 0;
      for (std::uint32_t k = 0; k < size; ++k) {
        sum += fabsf(static_cast<float>(bytes[(a * length) + i + k]) - static_cast<float>(bytes[(b * length) + j + k]));
      }
      best = fminf(best, sum);
    }
  }
  distances[slices::triangle_start(a, count) + b - a - 1] = best / static_cast<float>(size);
}

template <class... Arguments>
double time_kernel(const Arguments&... arguments) {
  gpu::wait_for_kernels();
  const Stopwatch watch;
  gpu::launch(arguments...);
  gpu::wait_for_kernels();
  return watch.elapsed_ms();
}

}  // namespace

Sample run_ceiling() {
  const std::uint32_t blocks = gpu::multiprocessors() * kBlocksPerMultiprocessor;
  const gpu::Buffer<std::uint32_t> totals(std::size_t{blocks} * gpu::kBlockThreads);
  const double ms = time_kernel(&ceiling, dim3(blocks), 0x01010101U, totals.data());
  constexpr std::uint32_t kDifferencesPerThread = 4 * kChains * kRounds;
  require(totals.front() == kDifferencesPerThread, "the ceiling's sums");
  return {.ms = ms, .counters = {{"differences", static_cast<double>(totals.size()) * kDifferencesPerThread}}};
}

TimedMatrix run_naive_kernel(const Corpus& corpus, slices::Slicing slicing) {
  const std::uint32_t count = corpus.size();
  gpu::Buffer<std::uint8_t> bytes(corpus.bytes.size());
  bytes.upload(0, corpus.bytes);
  const gpu::Buffer<float> distances(slices::triangle_start(count, count));
  TimedMatrix result{.ms = time_kernel(&naive, dim3(gpu::blocks_for(count), count), bytes.data(), count,
                                       corpus.length(0), slicing, distances.data()),
                     .distances = std::vector<float>(distances.size())};
  distances.download(0, result.distances);
  return result;
}

}  // namespace minima::bench
