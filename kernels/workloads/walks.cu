// Each step of the walk is one kernel launch, with a thread block for each row of the table, the longest first. Launch
// overhead bounds a short walk, and memory a long one.
#include <utility>

#include "core/job.hpp"
#include "core/workloads/pace.hpp"
#include "core/workloads/walks.hpp"
#include "kernels/runtime.cuh"
#include "kernels/workloads/operations.hpp"

namespace minima::walks {
namespace {

__global__ void take_step(const double* __restrict__ before, double* __restrict__ after, const double p) {
  const std::uint32_t width = gridDim.x - blockIdx.x;
#pragma unroll 4
  for (std::uint32_t place = threadIdx.x; place < width; place += gpu::kBlockThreads) {
    after[row_start(width) + place] = next_chance(before, width, place, p);
  }
}

__global__ void add_rows(const double* table, const std::uint32_t widest, double* probabilities) {
  const auto row = static_cast<std::uint32_t>(gpu::thread_number());
  if (row < widest) probabilities[row] = probability_of(table, row + 1);
}

Steps follow(Output& output, RandomWalk walk, gpu::Buffer<double> before, gpu::Buffer<double> after) {
  constexpr std::uint32_t kMostLaunches = 128;  // a cap, since each step of the walk costs more than the last
  before.set_bytes(0, before.size(), 0);
  after.set_bytes(0, after.size(), 0);
  const double certain = kCertain;
  before.upload(0, {&certain, 1});

  output.expect_work(work_of(walk.steps));
  Pace pace(kMostLaunches, kMostLaunches);
  for (std::uint32_t done = 0; done < walk.steps;) {
    done += pace.run(walk.steps - done, [&](std::uint32_t count) {
      for (std::uint32_t step = done + 1; step <= done + count; ++step) {
        gpu::launch(take_step, step + 1, before.data(), after.data(), walk.p);
        std::swap(before, after);
      }
      gpu::wait_for_kernels();
    });
    output.set_work_done(work_of(done));
    co_await next_step();
  }
  gpu::launch(add_rows, gpu::blocks_for(walk.steps + 1), before.data(), walk.steps + 1, after.data());
  const auto read = [&](std::size_t first, std::span<double> some) { after.download(first, some); };
  co_await output.deliver<double>(walk.steps + 1, read);
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const auto walk = input.next_value<RandomWalk>();
  return Job::of(follow, walk, gpu::Buffer<double>(table_size(walk)), gpu::Buffer<double>(table_size(walk)));
}

}  // namespace minima::walks
