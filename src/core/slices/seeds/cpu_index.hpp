#pragma once

#include <cstdint>

#include "core/job.hpp"
#include "core/slices/seeds/index.hpp"
#include "core/slices/seeds/places.hpp"
#include "core/steps.hpp"
#include "core/zeroed_array.hpp"

namespace minima::slices::seeds {

// Lists the starts of a corpus as index entries.
struct Starts {
  const Corpus* corpus;
  const Places* places;

  // Calls visit(entry) for the starts among `count` places from `first` on, as Places numbers them.
  template <class Visit>
  void for_each(std::uint64_t first, std::uint64_t count, const Visit& visit) const {
    places->for_each_vector(first, count, [&](std::uint32_t vector, Range own) {
      const std::uint8_t* const bytes = corpus->data(vector);
      own = own.below(corpus->length(vector) / kItemBytes);
      for (std::uint32_t place = own.begin; place < own.end; ++place) {
        if (is_start(bytes, place)) visit(Entry::of_start(bytes, vector, place));
      }
    });
  }
};

class CpuIndex {
 public:
  // The bytes that the index takes for each place, including its share of the directory.
  static constexpr std::uint64_t kPlaceBytes = sizeof(Entry) + 1;

  // The vectors must have fewer than 2^32 places.
  Steps build(Starts starts, Range vectors, Workers& workers);

  [[nodiscard]] const Entry* entries() const { return entries_.view().data(); }
  [[nodiscard]] const Directory& directory() const { return directory_; }

 private:
  Steps sort_partition(Range range, std::uint32_t partition, std::uint32_t partition_bits);

  ZeroedArray<Entry> entries_;
  ZeroedArray<std::uint32_t> slot_starts_;
  Directory directory_;
};

}  // namespace minima::slices::seeds
