#include "core/slices/sweep.hpp"

#include <algorithm>
#include <utility>

#include "core/stopwatch.hpp"

namespace minima::slices {

Sweep::Sweep(Searcher& searcher, std::vector<Block> blocks, Output& output)
    : searcher_(&searcher), output_(&output), planner_(searcher.search, searcher.tuning, blocks) {
  if (searcher.finder) lister_ = std::make_unique<seeds::Lister>(*searcher.finder, std::move(blocks), output);
}

Sweep::State Sweep::step(const Shortcuts& shortcuts) {
  if (!searcher_->scanner->load()) return State::working;
  if (lister_ && !lister_->step()) return State::finished;
  if (lister_) return matches().empty() ? State::working : State::listed;
  const auto choose = [&](const Block& block) {
    return searcher_->filters.choose(block,
                                     shortcuts.limit ? shortcuts.limit(block) : searcher_->search.options.max_distance);
  };
  const std::optional<PlannedBlock> planned = searcher_->filters.may_choose() ? planner_.next(choose) : planner_.next();
  if (!planned) return State::finished;
  block_ = planned->block;
  const bool needless = shortcuts.needless && shortcuts.needless(block_);
  if (planned->filtered && !needless) return filter(*planned->filtered);
  if (!block_.only_short) output_->count_work(pairs_in(searcher_->search, block_));
  if (needless) return State::working;
  searcher_->scanner->scan(*planned);
  return block_.has_windows() ? join_window(planned->last_window) : State::scanned;
}

Sweep::State Sweep::filter(const FilterWork& work) {
  const Stopwatch watch;
  if (!searcher_->scanner->filter(block_, work.filter, matches_)) {
    searcher_->filters.count_failure(watch.elapsed_ms());
    planner_.retry(block_);
    return State::working;
  }
  searcher_->filters.count_success(work);
  output_->count_work(pairs_in(searcher_->search, block_));
  if (work.leaves_short) planner_.add(block_.short_pairs());
  return State::listed;
}

Sweep::State Sweep::join_window(bool last) {
  if (const Key key = searcher_->scanner->first_key(); key != kNoKey) {
    const Match match = PairSlices(searcher_->search, block_, block_.a.begin, block_.b.begin)
                            .match(block_.a.begin, block_.b.begin, key);
    best_window_ = std::min(match, best_window_.value_or(match));
  }
  if (!last) return State::working;

  // The best slice pair of all windows is scanned again on its own. That leaves the pair's result in the cells, where
  // the caller expects it.
  if (const std::optional<Match> best = std::exchange(best_window_, std::nullopt)) {
    const auto only = [&](std::uint32_t offset) {
      const std::uint32_t slice = offset / searcher_->search.options.slicing.shift_bytes;
      return Range{.begin = slice, .end = slice + 1};
    };
    block_ = {.a = block_.a, .b = block_.b, .window_a = only(best->offset_a), .window_b = only(best->offset_b)};
    searcher_->scanner->scan({.block = block_, .work = {}});
  }
  return State::scanned;
}

}  // namespace minima::slices
