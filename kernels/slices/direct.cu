// Slice pairs of any size, straight from the corpus: for vectors shorter than the size, very long slices, and blocks
// too thin to fill tiles. Eight lanes read one slice pair side by side. Nothing is reused, so the caches bound it.
#include "kernels/slices/direct.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>

#include "kernels/runtime.cuh"
#include "kernels/slices/device_corpus.cuh"

namespace minima::slices {
namespace {

namespace cg = cooperative_groups;

constexpr std::uint32_t kTeamLanes = 8;
constexpr std::uint32_t kTeamsPerMultiprocessor = 1024;

// Each cell has `teams` teams, which take its slice pairs in turn.
__global__ void scan_pairs(const Cells cells, const bool tiled, const std::uint32_t teams) {
  const auto team = cg::tiled_partition<kTeamLanes>(cg::this_thread_block());
  const auto team_number = static_cast<std::uint32_t>(gpu::thread_number() / kTeamLanes);
  const std::uint32_t cell = team_number / teams;
  if (cell >= cells.block.cells()) return;

  const Search& search = cells.search;
  const std::uint32_t a = cells.block.a.begin + (cell / cells.block.b.size());
  const std::uint32_t b = cells.block.b.begin + (cell % cells.block.b.size());
  if (!search.counts(a, b) || (tiled && search.slicing_of(a, b).size_bytes == search.options.slicing.size_bytes))
    return;

  const PairSlices slices(search, cells.block, a, b);
  const std::uint32_t size_bytes = slices.slicing.size_bytes;
  Key best = kNoKey;
  for (std::uint64_t next = team_number % teams; next < slices.positions(); next += teams) {
    const auto position = static_cast<std::uint32_t>(next);
    const std::uint8_t* const slice_a = search.a.data(a) + slices.offset_a(position);
    const std::uint8_t* const slice_b = search.b.data(b) + slices.offset_b(position);
    std::uint32_t sum = 0;
#pragma unroll 4
    for (std::uint32_t offset = 4 * team.thread_rank(); offset < size_bytes; offset += 4 * kTeamLanes) {
      sum = add_differences(sum, slice_word(slice_a, offset, size_bytes), slice_word(slice_b, offset, size_bytes));
    }
    best = std::min(best, make_key(cg::reduce(team, sum, cg::plus<std::uint32_t>()), position));
  }
  if (team.thread_rank() == 0 && best != kNoKey) lower_cell(cells.at(a, b), best);
}

}  // namespace

void scan_direct(const Cells& cells, bool tiled, std::uint32_t multiprocessors) {
  const std::uint64_t count = cells.block.cells();
  const auto teams =
      static_cast<std::uint32_t>(divide_up<std::uint64_t>(multiprocessors * kTeamsPerMultiprocessor, count));
  gpu::launch(scan_pairs, gpu::blocks_for(count * teams * kTeamLanes), cells, tiled, teams);
}

}  // namespace minima::slices
