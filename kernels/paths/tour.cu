// Held-Karp on the GPU. There is one launch for each size of set, with a thread for every set; the threads of other
// sizes return at once. Consecutive sets have adjacent entries in the table. Reading and writing the table bounds the
// speed.
#include "core/job.hpp"
#include "core/paths/tour.hpp"
#include "kernels/paths/operation.hpp"
#include "kernels/runtime.cuh"

namespace minima::tours {
namespace {

__global__ void fill_sets(const Tour* __restrict__ tour, const std::uint32_t size, double* table) {
  const auto set = static_cast<std::uint32_t>(gpu::thread_number());
  if (set < 1U << tour->others && static_cast<std::uint32_t>(__popc(set)) == size) fill_entries(*tour, set, table);
}

__global__ void trace_back(const Tour* tour, const double* table, Order* order) {
  if (threadIdx.x == 0) *order = best_order(*tour, table);
}

Steps find_order(Output& output, Tour tour, gpu::Buffer<Tour> on_device, gpu::Buffer<double> table,
                 gpu::Buffer<Order> order) {
  on_device.upload(0, {&tour, 1});
  output.expect_work(tour.others);
  for (std::uint32_t size = 0; size < tour.others; ++size) {
    gpu::launch(fill_sets, gpu::blocks_for(1U << tour.others), on_device.data(), size, table.data());
    gpu::wait_for_kernels();
    output.count_work(1);
    co_await next_step();
  }
  gpu::launch(trace_back, 1, on_device.data(), table.data(), order.data());
  output.claim<Order>(1).front() = order.front();
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const Tour tour = tour_in(input);
  return Job::of(find_order, tour, gpu::Buffer<Tour>(1), gpu::Buffer<double>(table_size(tour)), gpu::Buffer<Order>(1));
}

}  // namespace minima::tours
