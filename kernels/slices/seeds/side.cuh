#pragma once

#include <cstdint>

#include "core/corpus.hpp"
#include "core/slices/seeds/index.hpp"
#include "core/slices/seeds/places.hpp"
#include "core/steps.hpp"
#include "kernels/runtime.cuh"
#include "kernels/slices/sums.cuh"

namespace minima::slices::seeds {

// Some consecutive vectors in device memory. A place's `number` here is its number in Places minus `first`.
struct DeviceStarts {
  Corpus corpus;
  Range vectors;
  std::uint64_t first;
  const std::uint32_t* groups;  // may be null

  struct Item {
    std::uint32_t vector;
    std::uint32_t place;
  };

  [[nodiscard]] __device__ Item locate(std::uint32_t number) const {
    const std::uint64_t offset = (first + number) * kItemBytes;
    const std::uint32_t vector =
        last_where(vectors, [&](std::uint32_t i) { return corpus.extents[i].start <= offset; });
    return {.vector = vector,
            .place = static_cast<std::uint32_t>((offset - corpus.extents[vector].start) / kItemBytes)};
  }

  [[nodiscard]] __device__ bool has_entry(Item at) const {
    return at.place < corpus.length(at.vector) / kItemBytes && is_start(corpus.data(at.vector), at.place);
  }

  [[nodiscard]] __device__ Entry entry(Item at) const {
    return Entry::of_start(corpus.data(at.vector), at.vector, at.place);
  }
};

// Room on the device for some consecutive vectors of a corpus, laid out as Places numbers them.
class DeviceSide {
 public:
  DeviceSide(const Corpus& host, const Places& places, std::uint64_t most_places)
      : host_(host), places_(&places), extents_(places.extents()), items_(most_places) {}

  Steps bring(Range vectors, Workers& workers);

  // The starts of the vectors that were last brought.
  [[nodiscard]] DeviceStarts starts(const std::uint32_t* groups) const;

 private:
  Corpus host_;
  const Places* places_;
  gpu::Upload<Extent> extents_;
  gpu::Buffer<std::uint32_t> items_;
  Range brought_{};
};

}  // namespace minima::slices::seeds
