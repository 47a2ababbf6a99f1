// To fill the table, each thread takes one segment, and the threads of a warp read the same sites. To search the table,
// each warp takes one segment and its lanes take the third corners, so that two rows are read in order. Integer
// instructions bound both kernels.
#include <utility>

#include "core/workloads/triangles.hpp"
#include "kernels/runtime.cuh"
#include "kernels/workloads/operations.hpp"

namespace minima::triangles {
namespace {

__global__ void fill_segments(const Table table, const Range segments) {
  const auto segment = static_cast<std::uint32_t>(segments.begin + gpu::thread_number());
  const std::uint32_t i = segment / table.size;
  const std::uint32_t j = segment % table.size;
  if (segment < segments.end && i < j) table.fill(i, j);
}

__global__ void search_segments(const Table table, const Range segments, unsigned long long* best) {
  const auto segment = static_cast<std::uint32_t>(segments.begin + (gpu::thread_number() / gpu::kWarpLanes));
  const std::uint32_t i = segment / table.size;
  const std::uint32_t j = segment % table.size;
  if (segment >= segments.end || i >= j) return;
  const Score known = __ldcg(best);  // a stale value is still the score of a real triangle
  const Score found = table.search(i, j, j + 1 + (threadIdx.x % gpu::kWarpLanes), gpu::kWarpLanes, known);
  if (found > known && found > __ldcg(best)) atomicMax(best, found);
}

struct DeviceTable {
  explicit DeviceTable(const std::vector<Site>& host) : sites(host.size()), counts(Table::entries(host.size())) {
    sites.upload(0, host);
    best.set_bytes(0, 1, 0);
  }

  [[nodiscard]] Table view() const {
    return {.sites = sites.data(), .size = static_cast<std::uint32_t>(sites.size()), .counts = counts.data()};
  }

  gpu::Buffer<Site> sites;
  gpu::Buffer<Counts> counts;
  gpu::Buffer<unsigned long long> best{1};
};

}  // namespace

std::unique_ptr<Job> start_on_gpu(Input input, const Context& /*context*/) {
  const std::uint32_t multiprocessors = gpu::multiprocessors();
  const auto table = std::make_shared<DeviceTable>(sites_of(input.next_array<Point>()));
  Passes passes;
  passes.fill = [table](Range segments) {
    gpu::launch(fill_segments, gpu::blocks_for(segments.size()), table->view(), segments);
    gpu::wait_for_kernels();
  };
  passes.search = [table](Range segments) -> Score {
    gpu::launch(search_segments, gpu::blocks_for(std::uint64_t{segments.size()} * gpu::kWarpLanes), table->view(),
                segments, table->best.data());
    return table->best.front();
  };
  passes.first_segments = 8 * gpu::kBlockThreads * multiprocessors;
  return start_job(table->view().size, std::move(passes));
}

}  // namespace minima::triangles
