// The direct method on the GPU. It reads slice pairs of any size straight from the corpus, and serves vectors shorter
// than the slice size, very long slices, and blocks too thin to fill tiles. A *team* of eight lanes sums one slice
// pair. Nothing is reused, so speed is limited by cache bandwidth.
#include "kernels/slices/direct.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <algorithm>

#include "kernels/runtime.cuh"
#include "kernels/slices/sums.cuh"

namespace minima::slices {
namespace {

namespace cg = cooperative_groups;

constexpr std::uint32_t kTeamLanes = 8;
constexpr std::uint32_t kTeamsPerMultiprocessor = 1024;

// Each cell has `teams` teams, which take its slice pairs in turn.
template <class M>
__global__ void scan_pairs(const Cells cells, const Work work, const std::uint32_t teams) {
  const auto team = cg::tiled_partition<kTeamLanes>(cg::this_thread_block());
  const auto team_number = static_cast<std::uint32_t>(gpu::thread_number() / kTeamLanes);
  const std::uint32_t cell = team_number / teams;
  if (cell >= cells.block.cells()) return;

  const Search& search = cells.search;
  const std::uint32_t a = cells.block.a_of(cell);
  const std::uint32_t b = cells.block.b_of(cell);
  if (!search.counts(a, b) || !work.leaves_to_direct(search, a, b)) return;

  const PairSlices slices(search, cells.block, a, b);
  const Slicing slicing = slices.slicing;
  const auto total = [&](std::uint32_t share) { return cg::reduce(team, share, cg::plus<std::uint32_t>()); };
  const auto is_active = [&](const std::uint8_t* slice) {
    return search.options.is_active(slicing.size_bytes, [&](std::uint32_t count) {
      return total(sum_words<L1>(slice + kActivityLag, slice, count, team.thread_rank(), kTeamLanes));
    });
  };

  const Range rows = slices.rows();
  const std::uint32_t width = std::min(slices.b.size(), slices.band.size());  // no row has more columns
  Grade best = kNoGrade;
  for (std::uint64_t next = team_number % teams; next < std::uint64_t{rows.size()} * width; next += teams) {
    const std::uint32_t i = rows.begin + (static_cast<std::uint32_t>(next) / width);
    const std::uint32_t j = slices.columns(i).begin + (static_cast<std::uint32_t>(next) % width);
    if (j >= slices.columns(i).end) continue;
    const std::uint8_t* const slice_a = search.a.data(a) + (i * slicing.shift_bytes);
    const std::uint8_t* const slice_b = search.b.data(b) + (j * slicing.shift_bytes);
    const Grade grade =
        make_grade(total(sum_words<M>(slice_a, slice_b, slicing.size_bytes, team.thread_rank(), kTeamLanes)),
                   slices.position(i, j));
    if (grade < best && is_active(slice_a) && is_active(slice_b)) best = grade;
  }
  if (team.thread_rank() == 0 && best != kNoGrade) lower_cell(cells.at(a, b), best);
}

}  // namespace

void scan_direct(const Cells& cells, const Work& work, std::uint32_t multiprocessors) {
  const std::uint64_t count = cells.block.cells();
  const auto teams =
      static_cast<std::uint32_t>(divide_up<std::uint64_t>(multiprocessors * kTeamsPerMultiprocessor, count));
  gpu::launch(with_metric(cells.search.options.metric, []<class M>(M) { return &scan_pairs<M>; }),
              gpu::blocks_for(count * teams * kTeamLanes), cells, work, teams);
}

}  // namespace minima::slices
