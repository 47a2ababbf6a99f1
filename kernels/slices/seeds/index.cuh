#pragma once

#include <array>
#include <cstdint>

#include "core/slices/seeds/index.hpp"
#include "core/steps.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/seeds/side.cuh"

namespace minima::slices::seeds {

// An array for each member, since most seeds need `before` alone.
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
  // With its shares of the directory and of the sort's scratch.
  static constexpr std::uint64_t kPlaceBytes = sizeof(Entry) + 2;

  explicit DeviceIndex(std::uint32_t most_places);

  Steps build(DeviceStarts starts, std::uint32_t places);

  [[nodiscard]] const DeviceEntries& entries() const { return entries_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }

 private:
  std::array<gpu::Buffer<std::uint32_t>, 4> arrays_;  // the sort's, and then the entries'
  gpu::Buffer<std::uint32_t> slot_starts_;
  gpu::Buffer<std::uint32_t> selected_;
  gpu::Buffer<std::uint8_t> scratch_;
  DeviceEntries entries_{};
  Directory directory_;
};

}  // namespace minima::slices::seeds
