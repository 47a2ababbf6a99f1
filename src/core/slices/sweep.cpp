#include "core/slices/sweep.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/slices/seeds/lister.hpp"
#include "core/stopwatch.hpp"

namespace minima::slices {
namespace {

void count_block(Searcher& searcher, const Block& block, Output& output) {
  const double pairs = pairs_in(searcher.search, block);
  output.count_work(pairs);
  searcher.filters.count_pairs(pairs);
}

Steps filter_block(Searcher& searcher, Planner& planner, const PlannedBlock& planned, std::vector<Match>& matches,
                   Output& output, const Taker& taker) {
  const Stopwatch watch;
  const FilterWork& work = *planned.filtered;  // NOLINT(bugprone-unchecked-optional-access)
  if (!searcher.scanner->filter(planned.block, work.filter, matches)) {
    searcher.filters.count_failure(watch.elapsed_ms());
    planner.retry(planned.block);
    return {};
  }
  searcher.filters.count_success(work);
  count_block(searcher, planned.block, output);
  if (work.leaves_short) planner.add(planned.block.short_pairs());
  return taker.listed(planned.block, matches);
}

// Joins the window that was just scanned to the `best` of its pair. After the last window the best slice pair is
// scanned again on its own. That leaves the pair's result in the cells, where a taker expects it.
void join_window(Searcher& searcher, const PlannedBlock& planned, std::optional<Match>& best) {
  const Block& block = planned.block;
  if (const Grade grade = searcher.scanner->first_grade(); grade != kNoGrade) {
    const Match match =
        PairSlices(searcher.search, block, block.a.begin, block.b.begin).match(block.a.begin, block.b.begin, grade);
    best = std::min(match, best.value_or(match));
  }
  if (!planned.last_window || !best) return;
  const auto only = [&](std::uint32_t offset) {
    const std::uint32_t slice = offset / searcher.search.options.slicing.shift_bytes;
    return Range{.begin = slice, .end = slice + 1};
  };
  searcher.scanner->scan(
      {.block = {.a = block.a, .b = block.b, .window_a = only(best->offset_a), .window_b = only(best->offset_b)},
       .work = {}});
  best.reset();
}

Steps scan_blocks(Searcher& searcher, std::vector<Block> blocks, Output& output, const Taker& taker) {
  const auto choose = [&](const Block& block) {
    return searcher.filters.choose(block, taker.limit ? taker.limit(block) : searcher.search.options.max_distance);
  };
  Planner planner(searcher.search, searcher.tuning, blocks);
  const auto plan = [&] { return searcher.filters.may_choose() ? planner.next(choose) : planner.next(); };
  std::vector<Match> matches;
  std::optional<Match> best_window;
  for (std::optional<PlannedBlock> planned = plan(); planned; planned = plan()) {
    const Block& block = planned->block;
    const bool needless = taker.needless && taker.needless(block);
    if (planned->filtered && !needless) {
      co_await filter_block(searcher, planner, *planned, matches, output, taker);
    } else if (!block.only_short) {
      count_block(searcher, block, output);
    }
    if (!planned->filtered && !needless) {
      searcher.scanner->scan(*planned);
      if (block.has_windows()) join_window(searcher, *planned, best_window);
      if (!block.has_windows() || planned->last_window) co_await taker.scanned(block);
    }
    co_await next_step();
  }
}

}  // namespace

Steps sweep(Searcher& searcher, std::vector<Block> blocks, Output& output, const Taker& taker) {
  co_await searcher.scanner->load();
  const auto take = [&](std::span<const Match> matches) { return taker.listed(Block{}, matches); };
  // NOLINTNEXTLINE(misc-const-correctness): co_await advances it
  Steps steps = searcher.finder ? seeds::list_matches(*searcher.finder, std::move(blocks), output, take)
                                : scan_blocks(searcher, std::move(blocks), output, taker);
  co_await steps;
}

}  // namespace minima::slices
