// A filter's survivors on the device, and the matches that come of them.
#pragma once

#include <cstdint>
#include <optional>

#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// The list to which tile kernels append survivors: the pairs of runs within their limits, which for the bit products
// of warps are all `most_sum`.
struct SurvivorSink {
  std::uint32_t most_sum;
  Survivor* survivors;
  std::uint32_t* count;  // includes the survivors that found no room
  std::uint32_t most;

  // Whether the budget is exceeded. The whole warp must call it, and all lanes get the same answer.
  [[nodiscard]] __device__ bool is_spent() const { return __any_sync(gpu::kAllLanes, __ldcg(count) > most); }
};

// A slot of the hash table that keeps the best grade of each pair of vectors with a match.
struct PairSlot {
  unsigned long long cell;
  Grade grade;
};

struct FilterCounts {
  std::uint32_t survivors;
  std::uint32_t pairs;    // in the table
  std::uint32_t matches;  // collected from the table
};

class Survivors {
 public:
  // The device memory for each survivor that the tuning allows, and an upper bound on that for each match.
  static constexpr std::size_t kSurvivorBytes = sizeof(Survivor);
  static constexpr std::size_t kMatchBytes = (4 * sizeof(PairSlot)) + sizeof(Match);

  Survivors(const FilterTuning& tuning, std::uint32_t multiprocessors);

  // Empties the list.
  SurvivorSink restart(const Filter& filter);

  // Sums the survivors' slice pairs, and returns the number of matches, unless a budget is exceeded. `search` must
  // point to device memory.
  std::optional<std::size_t> verify(const Search& search, const Block& block, const Filter& filter);
  [[nodiscard]] const gpu::Buffer<Match>& matches() const { return matches_; }

 private:
  std::uint32_t multiprocessors_;
  gpu::Buffer<Survivor> survivors_;
  gpu::Buffer<PairSlot> slots_;
  gpu::Buffer<Match> matches_;
  gpu::Buffer<FilterCounts> counts_;
};

}  // namespace minima::slices
