// A filter's survivors on the device, and the matches that come of them.
#pragma once

#include <cstdint>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "kernels/runtime.cuh"

namespace minima::slices {

// Where tile kernels list those with a sum of at most `most_sum`.
struct SurvivorSink {
  std::uint32_t most_sum;
  Survivor* survivors;
  std::uint32_t* count;  // also of those that found no room
  std::uint32_t most;

  // The same for all lanes of a warp.
  [[nodiscard]] __device__ bool is_spent() const { return __any_sync(gpu::kAllLanes, __ldcg(count) > most); }
};

// A slot of the hash table that keeps the best key of each pair of vectors with a match.
struct PairSlot {
  unsigned long long cell;
  Key key;
};

struct FilterCounts {
  std::uint32_t survivors;
  std::uint32_t pairs;    // in the table
  std::uint32_t matches;  // taken from there
};

class Survivors {
 public:
  // What it takes for each survivor, and at most for each match, that the tuning allows.
  static constexpr std::size_t kSurvivorBytes = sizeof(Survivor);
  static constexpr std::size_t kMatchBytes = (4 * sizeof(PairSlot)) + sizeof(Match);

  Survivors(const FilterTuning& tuning, std::uint32_t multiprocessors);

  // Empties the list.
  SurvivorSink restart(const Filter& filter);

  // Sums the survivors' slices; otherwise as Scanner::filter. The search is over device memory.
  bool verify(const Search& search, const Block& block, const Filter& filter, std::vector<Match>& matches);

 private:
  std::uint32_t multiprocessors_;
  gpu::Buffer<Survivor> survivors_;
  gpu::Buffer<PairSlot> slots_;
  gpu::Buffer<Match> matches_;
  gpu::Buffer<FilterCounts> counts_;
};

}  // namespace minima::slices
