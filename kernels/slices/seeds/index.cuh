#pragma once

#include <array>
#include <cstdint>

#include "core/slices/seeds/index.hpp"
#include "core/steps.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/seeds/side.cuh"

namespace minima::slices::seeds {

// The index's entries as a structure of arrays, since most seeds need only `before`.
struct DeviceEntries {
  std::uint32_t* keys;
  std::uint32_t* befores;
  std::uint32_t* vectors;
  std::uint32_t* places;

  constexpr Entry operator[](std::uint32_t i) const {
    return {.key = keys[i], .before = befores[i], .vector = vectors[i], .place = places[i]};
  }
};

class DeviceIndex {
 public:
  // The bytes that the index takes for each place, including its shares of the directory and of the sort's scratch
  // memory.
  static constexpr std::uint64_t kPlaceBytes = sizeof(Entry) + 2;

  explicit DeviceIndex(std::uint32_t most_places);

  Steps build(DeviceStarts starts, std::uint32_t places);

  [[nodiscard]] const DeviceEntries& entries() const { return entries_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }

 private:
  std::array<gpu::Buffer<std::uint32_t>, 4> arrays_;  // the sort's double buffers, and afterwards the entries
  gpu::Buffer<std::uint32_t> slot_starts_;
  gpu::Buffer<std::uint32_t> selected_;
  gpu::Buffer<std::uint8_t> scratch_;
  DeviceEntries entries_{};
  Directory directory_;
};

}  // namespace minima::slices::seeds
