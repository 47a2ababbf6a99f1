#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/job.hpp"
#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

// One search on one device. It holds the cells of the block last scanned, and the results taken from cells.
// A scan may still be under way when it returns; the call that takes its results waits for it.
class Scanner : public Immovable {
 public:
  // Takes a step of getting ready, such as bringing the vectors to the device; true once it is.
  virtual bool load() = 0;

  virtual void scan(const PlannedBlock& planned) = 0;
  // The key of the first pair in the block.
  virtual Key first_key() = 0;

  // Selects the block's pairs within max_distance in place of those selected before, and counts them.
  // `groups` is empty, or as for Cells::is_result.
  virtual std::size_t select_pairs(std::span<const std::uint32_t> groups) = 0;
  virtual void read_pairs(std::size_t first, std::span<Match> out) = 0;

  // Offers the block's pairs to the heaps, which lie end to end, k entries for each vector of a.
  virtual void keep_neighbors() = 0;
  virtual void read_neighbors(std::size_t first, std::span<Match> out) = 0;

  // Stores the block's distances in the strip of these rows, which is no larger than largest_strip().
  virtual void store_distances(Range rows) = 0;
  virtual void read_distances(std::size_t first, std::span<float> out) = 0;
};

}  // namespace minima::slices
