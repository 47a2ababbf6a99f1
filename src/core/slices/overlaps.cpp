#include "core/slices/overlaps.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/stretches.hpp"
#include "core/stepwise.hpp"

namespace minima::slices {
namespace {

// A spatial index of the stretches that a pair has kept so far. A stretch that covers more than half of another
// contains that one's midpoint, so only the midpoint is looked up. There is a grid over (offset_a, offset_b) for each
// power of two. A stretch is listed in the cells that it touches, in the grid whose cells are about its own length, so
// few stretches share a cell.
class TakenStretches {
 public:
  void add(const Stretch& stretch) {
    const auto level = static_cast<std::uint32_t>(std::bit_width(stretch.length));
    if (grids_.empty() || grids_.back().level != level) grids_.push_back({.level = level, .cells = {}});
    for (std::uint32_t a = stretch.offset_a >> level; a <= (stretch.offset_a + stretch.length) >> level; ++a) {
      for (std::uint32_t b = stretch.offset_b >> level; b <= (stretch.offset_b + stretch.length) >> level; ++b) {
        grids_.back().cells[cell_of(a, b)].push_back(&stretch);
      }
    }
  }

  [[nodiscard]] bool cover(const Stretch& stretch) const {
    const auto covers = [&](const Stretch* taken) {
      const auto covers_half = [&](std::int64_t start, std::int64_t other) {
        return 2 * (std::min(start + taken->length, other + stretch.length) - std::max(start, other)) > stretch.length;
      };
      return covers_half(taken->offset_a, stretch.offset_a) && covers_half(taken->offset_b, stretch.offset_b);
    };
    const std::uint32_t half = stretch.length / 2;
    return std::ranges::any_of(grids_, [&](const Grid& grid) {
      const auto cell =
          grid.cells.find(cell_of((stretch.offset_a + half) >> grid.level, (stretch.offset_b + half) >> grid.level));
      return cell != grid.cells.end() && std::ranges::any_of(cell->second, covers);
    });
  }

 private:
  struct Grid {
    std::uint32_t level;  // a cell's side has 2^level bytes
    tsl::robin_pg_map<std::uint64_t, std::vector<const Stretch*>> cells;
  };

  static std::uint64_t cell_of(std::uint32_t a, std::uint32_t b) { return (std::uint64_t{a} << 32) | b; }

  std::vector<Grid> grids_;
};

// One thread's task: to find the stretches on a share of one pair's lags.
struct StretchTask {
  std::size_t pair;
  LagShare share;
  std::vector<Stretch> found{};
};

Steps choose_overlaps(const Match& pair, std::span<StretchTask> tasks, std::vector<Overlap>& chosen) {
  std::vector<Stretch> all = std::move(tasks.front().found);
  for (const StretchTask& task : tasks.subspan(1)) {
    all.insert(all.end(), task.found.begin(), task.found.end());
    co_await next_step();
  }
  co_await sort_in_steps(all);
  TakenStretches taken;
  const auto consider = [&](std::size_t i) {
    if (taken.cover(all[i])) return;
    taken.add(all[i]);
    chosen.push_back({.distance = static_cast<double>(all[i].sum) / all[i].length,
                      .a = pair.a,
                      .b = pair.b,
                      .offset_a = all[i].offset_a,
                      .offset_b = all[i].offset_b,
                      .length = all[i].length});
  };
  co_await in_steps(all.size(), consider);
}

// A large pair's lags are divided among the threads, except in a seeded search, which walks only a few lags.
Steps deliver_some_overlaps(Output& output, const Search& search, Workers& workers, std::span<const Match> pairs) {
  constexpr std::uint64_t kSlicePairsPerTask = 1 << 22;
  std::vector<StretchTask> tasks;
  std::vector<Range> tasks_of_pair;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const std::uint64_t wanted = PairSlices(search, {}, pairs[i].a, pairs[i].b).slice_pairs() / kSlicePairsPerTask;
    const auto shares =
        static_cast<std::uint32_t>(std::clamp<std::uint64_t>(wanted, 1, search.options.seeded ? 1 : workers.count()));
    const auto first = static_cast<std::uint32_t>(tasks.size());
    tasks_of_pair.push_back({.begin = first, .end = first + shares});
    for (std::uint32_t number = 0; number < shares; ++number) tasks.push_back({.pair = i, .share = {number, shares}});
  }
  const auto walk = [&](std::size_t i) {
    const Match& pair = pairs[tasks[i].pair];
    return find_stretches(search, pair.a, pair.b, tasks[i].share, tasks[i].found);
  };
  co_await in_parallel(workers, tasks.size(), walk);

  std::vector<std::vector<Overlap>> chosen(pairs.size());
  const auto choose = [&](std::size_t i) {
    return choose_overlaps(pairs[i], std::span(tasks).subspan(tasks_of_pair[i].begin, tasks_of_pair[i].size()),
                           chosen[i]);
  };
  co_await in_parallel(workers, pairs.size(), choose);
  std::vector<Overlap> all;
  for (const std::vector<Overlap>& some : chosen) all.insert(all.end(), some.begin(), some.end());
  co_await output.deliver<Overlap>(all);
}

}  // namespace

Steps deliver_overlaps(Output& output, const Search& search, Workers& workers, std::span<const Match> pairs) {
  constexpr std::size_t kPairsPerThread = 32;
  while (!pairs.empty()) {
    const std::size_t count = std::min(kPairsPerThread * workers.count(), pairs.size());
    co_await deliver_some_overlaps(output, search, workers, pairs.first(count));
    pairs = pairs.subspan(count);
  }
}

}  // namespace minima::slices
