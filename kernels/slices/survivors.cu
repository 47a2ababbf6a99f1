// Verifies a filter's survivors, one to a *team* of a few lanes. Those first compute the sum of the survivor's last
// slice pair together. Then each lane takes one earlier pair, whose sum follows from a prefix sum of the changes across
// the team. Survivors lie anywhere, so speed is limited by memory latency.
#include "kernels/slices/survivors.cuh"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include <bit>

#include "kernels/slices/sums.cuh"

namespace minima::slices {
namespace {

namespace cg = cooperative_groups;

constexpr unsigned long long kFreeSlot = ~0ULL;
constexpr std::uint32_t kVerifyingLanes = 4;
constexpr std::uint32_t kVerifyingBlocksPerMultiprocessor = 16;

struct Verifying {
  Search search;
  Block block;
  Filter filter;
  const Survivor* survivors;
  PairSlot* slots;
  std::uint32_t slot_count;  // a power of two, and more than the budget of matches
  FilterCounts* counts;

  [[nodiscard]] __device__ bool is_given_up() const {
    return counts->survivors > filter.most_survivors || __ldcg(&counts->pairs) > filter.most_matches;
  }
};

// Lowers the pair's grade in the hash table, with linear probing. The table can be full only once the budget is
// exceeded, and then losing the grade does no harm.
__device__ void lower_pair(const Verifying& task, std::uint32_t a, std::uint32_t b, Grade grade) {
  const std::uint64_t cell = (std::uint64_t{a - task.block.a.begin} * task.block.b.size()) + (b - task.block.b.begin);
  const auto hash = static_cast<std::uint32_t>(cell * 0x9e3779b97f4a7c15 >> 32);
  for (std::uint32_t tried = 0; tried < task.slot_count; ++tried) {
    PairSlot& slot = task.slots[(hash + tried) & (task.slot_count - 1)];
    const unsigned long long before = atomicCAS(&slot.cell, kFreeSlot, cell);
    if (before == kFreeSlot) atomicAdd(&task.counts->pairs, 1);
    if (before == kFreeSlot || before == cell) return lower_cell(slot.grade, grade);
    if (task.is_given_up()) return;
  }
}

template <class M, class Team>
__device__ Grade closest_of(const Team& team, const Verifying& task, const Survivor& survivor, Range backs) {
  const Search& search = task.search;
  const auto [size, shift] = search.options.slicing;
  const auto slice_a = [&](std::uint32_t back) {
    return search.a.data(survivor.a) + ((survivor.place_a - back) * shift);
  };
  const auto slice_b = [&](std::uint32_t back) {
    return search.b.data(survivor.b) + ((survivor.place_b - back) * shift);
  };
  const std::uint32_t columns = search.options.slicing.slices_in(search.b.length(survivor.b));

  const std::uint32_t most_sum = task.filter.limits.of_pair(search, survivor.a, survivor.b);

  std::uint32_t before =
      cg::reduce(team, sum_words<M>(slice_a(backs.begin), slice_b(backs.begin), size, team.thread_rank(), team.size()),
                 cg::plus<std::uint32_t>());
  Grade best = kNoGrade;
  for (std::uint32_t first = backs.begin; first < backs.end; first += team.size()) {
    const std::uint32_t back = min(first + team.thread_rank(), backs.end - 1);
    const bool own = first + team.thread_rank() < backs.end;
    const std::uint8_t* const a = slice_a(back);
    const std::uint8_t* const b = slice_b(back);
    const std::uint32_t growth =
        own && back > backs.begin ? sum_words<M>(a, b, shift) - sum_words<M>(a + size, b + size, shift) : 0;
    const std::uint32_t sum = before + cg::inclusive_scan(team, growth);
    before = team.shfl(sum, team.size() - 1);
    const Grade grade = make_grade(sum, ((survivor.place_a - back) * columns) + (survivor.place_b - back));
    if (own && sum <= most_sum && grade < best && is_active(search.options, a) && is_active(search.options, b)) {
      best = grade;
    }
  }
  return team.any(best != kNoGrade) ? cg::reduce(team, best, cg::less<Grade>()) : kNoGrade;
}

template <class M>
__global__ void verify_survivors(const __grid_constant__ Verifying task) {
  const auto team = cg::tiled_partition<kVerifyingLanes>(cg::this_thread_block());
  if (team.any(task.is_given_up())) return;
  const std::uint32_t count = task.counts->survivors;
  const std::uint32_t teams = gridDim.x * gpu::kBlockThreads / kVerifyingLanes;
  for (auto next = static_cast<std::uint32_t>(gpu::thread_number() / kVerifyingLanes); next < count; next += teams) {
    const Survivor survivor = task.survivors[next];
    const Range backs = survivor.backs(task.search, task.filter.a.period);
    if (backs.empty()) continue;
    const Grade grade = closest_of<M>(team, task, survivor, backs);
    if (grade == kNoGrade) continue;
    if (team.thread_rank() == 0) lower_pair(task, survivor.a, survivor.b, grade);
    if (team.any(task.is_given_up())) return;
  }
}

// A thread for each slot.
__global__ void collect_matches(const __grid_constant__ Verifying task, Match* matches) {
  if (gpu::thread_number() >= task.slot_count) return;
  const PairSlot slot = task.slots[gpu::thread_number()];
  if (slot.cell == kFreeSlot || task.is_given_up()) return;
  const auto a = static_cast<std::uint32_t>(task.block.a.begin + (slot.cell / task.block.b.size()));
  const auto b = static_cast<std::uint32_t>(task.block.b.begin + (slot.cell % task.block.b.size()));
  matches[atomicAdd(&task.counts->matches, 1)] = PairSlices(task.search, task.block, a, b).match(a, b, slot.grade);
}

std::uint32_t slots_for(std::uint32_t matches) { return std::bit_ceil(2 * std::max(matches, 1U)); }

}  // namespace

Survivors::Survivors(const FilterTuning& tuning, std::uint32_t multiprocessors)
    : multiprocessors_(multiprocessors),
      survivors_(tuning.most_survivors),
      slots_(slots_for(tuning.most_matches)),
      matches_(tuning.most_matches),
      counts_(1) {}

SurvivorSink Survivors::restart(const Filter& filter) {
  counts_.set_bytes(0, 1, 0);
  return {.most_sum = filter.limits.most_sum,
          .survivors = survivors_.data(),
          .count = &counts_.data()->survivors,
          .most = filter.most_survivors};
}

std::optional<std::size_t> Survivors::verify(const Search& search, const Block& block, const Filter& filter) {
  const Verifying task{.search = search,
                       .block = block,
                       .filter = filter,
                       .survivors = survivors_.data(),
                       .slots = slots_.data(),
                       .slot_count = slots_for(filter.most_matches),
                       .counts = counts_.data()};
  static_assert(kNoGrade == kFreeSlot);
  slots_.set_bytes(0, task.slot_count, 0xff);
  gpu::launch(with_metric(search.options.metric, []<class M>(M) { return &verify_survivors<M>; }),
              multiprocessors_ * kVerifyingBlocksPerMultiprocessor, task);
  gpu::launch(collect_matches, gpu::blocks_for(task.slot_count), task, matches_.data());
  const FilterCounts counts = counts_.front();
  if (counts.survivors > filter.most_survivors || counts.pairs > filter.most_matches) return std::nullopt;
  return counts.matches;
}

}  // namespace minima::slices
