// The seeds of one batch on the device.
#pragma once

#include <cstdint>
#include <vector>

#include "core/slices/search.hpp"
#include "core/slices/seeds/index.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/seeds/index.cuh"
#include "kernels/slices/seeds/side.cuh"

namespace minima::slices::seeds {

// Everything here points to device memory.
struct DeviceBatch {
  Search search;
  DeviceStarts starts;
  std::uint32_t places;
  Range columns;
  DeviceEntries entries;
  Directory directory;
};

struct WalkCounts {
  std::uint32_t tasks;  // the tasks that warps have taken
  std::uint32_t found;
};

class DeviceWalks {
 public:
  static constexpr std::uint64_t kPlaceBytes = sizeof(Entry) + sizeof(std::uint32_t) + sizeof(std::uint64_t) + 1;

  // `found_bytes` is the room for matches, which also limits how many warps run at once.
  DeviceWalks(const Options& options, std::uint32_t most_places, std::uint64_t found_bytes);

  // Looks up the batch's places in the index, and returns the number of their seeds.
  std::uint64_t look_up(const DeviceBatch& batch);
  // Walks the seeds from `done` on for one step, and moves `done` past them. `found` gets the matches, in any order.
  void walk(const DeviceBatch& batch, std::uint64_t& done, std::uint64_t seeds, std::vector<Match>& found);

 private:
  std::uint32_t task_seeds_;
  std::uint32_t blocks_;
  // For each place of the batch: its entry, its first seed in the index, and the number of seeds before it.
  gpu::Buffer<Entry> starts_;
  gpu::Buffer<std::uint32_t> first_seeds_;
  gpu::Buffer<std::uint64_t> seeds_before_;
  gpu::Buffer<std::uint8_t> scratch_;
  gpu::Buffer<Match> found_;
  gpu::Buffer<WalkCounts> counts_;
};

}  // namespace minima::slices::seeds
