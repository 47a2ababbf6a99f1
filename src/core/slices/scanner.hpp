#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/job.hpp"
#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/slicing.hpp"

namespace minima::slices {

// The least and the greatest reach among some heaps. A heap's *reach* is the greatest distance that it still admits.
struct Reach {
  double least;
  double most;
};

// One search on one device. It holds the cells of the block last scanned, and the results taken from cells.
// A scan may still be under way when it returns; the call that takes its results waits for it.
class Scanner : public Immovable {
 public:
  // Gets ready, as by uploading the vectors to the device. Only the first call has work to do.
  virtual Steps load() = 0;

  virtual void scan(const PlannedBlock& planned) = 0;
  // The grade of the first pair in the block.
  virtual Grade first_grade() = 0;

  // Filters a block in place of scanning it. Sets `matches` to the pairs within the filter's limit, in any order, but
  // only pairs with slices of the full size. Returns false if that would exceed the filter's budget. A scanner
  // with heaps leaves out the pairs beyond their reach, and may offer the others itself in place of listing them.
  virtual bool filter(const Block& block, const Filter& filter, std::vector<Match>& matches) = 0;

  // Selects the block's pairs within max_distance, and returns their number. This replaces the previous selection.
  // `groups` is empty, or as for Cells::is_result.
  virtual std::size_t select_pairs(std::span<const std::uint32_t> groups) = 0;
  virtual void read_pairs(std::size_t first, std::span<Match> out) = 0;

  // Offers the block's pairs to the heaps, which lie end to end, k entries for each vector of a.
  virtual void keep_neighbors() = 0;
  // These two take up to this many. offer() offers each match to the heap of its `a`, and within one corpus also to
  // that of its `b`. reaches() gives the reach of those vectors' heaps.
  static constexpr std::size_t kMostOffers = 4096;
  virtual void offer(std::span<const Match> matches) = 0;
  virtual std::vector<double> reaches(std::span<const std::uint32_t> vectors) = 0;
  // The reach of the heaps that the block's pairs are offered to.
  virtual Reach reach(const Block& block) = 0;
  virtual void read_neighbors(std::size_t first, std::span<Match> out) = 0;

  // Stores the block's distances in the strip of these rows, which is no larger than largest_strip().
  virtual void store_distances(Range rows) = 0;
  virtual void read_distances(std::size_t first, std::span<float> out) = 0;
};

}  // namespace minima::slices
