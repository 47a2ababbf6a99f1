#include "core/stopwatch.hpp"
#include "kernels/runtime.cuh"
#include "series_baselines.hpp"

namespace minima::bench {
namespace {

constexpr int kChains = 8;
constexpr int kRounds = 1 << 17;

__global__ void multiply_and_add(const double factor, double* out) {
  double chains[kChains];
  for (int i = 0; i < kChains; ++i) chains[i] = threadIdx.x + i;
#pragma unroll 16
  for (int round = 0; round < kRounds; ++round) {
    for (double& chain : chains) chain = fma(chain, factor, factor);
  }
  double sum = 0;
  for (const double chain : chains) sum += chain;
  out[gpu::thread_number()] = sum;
}

}  // namespace

double float64_operations_per_second() {
  const std::uint32_t blocks = gpu::blocks_at_once(multiply_and_add);
  gpu::Buffer<double> out(std::size_t{blocks} * gpu::kBlockThreads);
  double ms = 0;
  for (int run = 0; run < 3; ++run) {
    const Stopwatch watch;
    gpu::launch(multiply_and_add, blocks, 0.5, out.data());
    gpu::wait_for_kernels();
    ms = watch.elapsed_ms();
  }
  return static_cast<double>(out.size()) * kChains * kRounds * 1000 / ms;
}

}  // namespace minima::bench
