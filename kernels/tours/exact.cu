// Held-Karp on the GPU. There is one launch for each size of set, with a thread for every set; the threads of other
// sizes return at once. Consecutive sets have adjacent entries in the table. Reading and writing the table bounds the
// speed.
#include "core/tours/operation.hpp"
#include "kernels/runtime.cuh"
#include "kernels/tours/operation.hpp"

namespace minima::tours {
namespace {

__global__ void fill_sets(const __grid_constant__ ExactTour tour, const std::uint32_t size, double* table) {
  const auto set = static_cast<std::uint32_t>(gpu::thread_number());
  if (set < 1U << tour.stops && static_cast<std::uint32_t>(__popc(set)) == size) fill_entries(tour, set, table);
}

__global__ void trace_back(const __grid_constant__ ExactTour tour, const double* table, Order* order) {
  if (threadIdx.x == 0) *order = best_order(tour, table);
}

struct Solver {
  gpu::Buffer<double> costs;
  gpu::Buffer<double> table;
  gpu::Buffer<Order> best;

  Steps solve(Output& output, ExactTour tour, Order& order) {
    costs.upload(0, {tour.costs, tour.cost_count()});
    tour.costs = costs.data();
    output.expect_work(tour.stops);
    for (std::uint32_t size = 0; size < tour.stops; ++size) {
      gpu::launch(fill_sets, gpu::blocks_for(1U << tour.stops), tour, size, table.data());
      gpu::wait_for_kernels();
      output.set_work_done(size);
      co_await next_step();
    }
    gpu::launch(trace_back, 1, tour, table.data(), best.data());
    order = best.front();
  }
};

Steps find_order(Output& output, Tour tour, Solver solver) {
  const Solve solve = [&](const ExactTour& exact, Order& order) { return solver.solve(output, exact, order); };
  co_await deliver_best_order(output, tour, solve);
}

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const Tour tour = tour_in(input);
  if (!is_exact(tour) || tour.stops() == 0) return nullptr;
  const ExactTour exact = ExactTour::shaped_as(tour);
  return Job::of(find_order, tour,
                 Solver{.costs = gpu::Buffer<double>(exact.cost_count()),
                        .table = gpu::Buffer<double>(exact.table_size()),
                        .best = gpu::Buffer<Order>(1)});
}

}  // namespace minima::tours
