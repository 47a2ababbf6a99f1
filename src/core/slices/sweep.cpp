#include "core/slices/sweep.hpp"

#include <algorithm>
#include <utility>

namespace minima::slices {

double pairs_in(const Search& search, const Block& block) {
  if (block.a.empty() || block.b.empty()) return 0;
  if (!block.has_windows())
    return static_cast<double>(search.within_one_corpus ? ascending_pairs(block.a, block.b) : block.cells());
  const auto slice_pairs = [&](const Block& part) {
    return static_cast<double>(PairSlices(search, part, block.a.begin, block.b.begin).slice_pairs());
  };
  return slice_pairs(block) / std::max(slice_pairs({}), 1.0);
}

Sweep::Sweep(const Search& search, const Tuning& tuning, Scanner& scanner, std::vector<Block> blocks, Output& output)
    : search_(&search), scanner_(&scanner), output_(&output), planner_(search, tuning, std::move(blocks)) {}

Sweep::State Sweep::step(const std::function<bool(const Block&)>& needless) {
  if (!scanner_->load()) return State::working;
  const std::optional<PlannedBlock> planned = planner_.next();
  if (!planned) return State::finished;
  output_->count_work(pairs_in(*search_, planned->block));
  if (needless && needless(planned->block)) return State::working;
  block_ = planned->block;
  scanner_->scan(*planned);
  return block_.has_windows() ? join_window(planned->last_window) : State::scanned;
}

Sweep::State Sweep::join_window(bool last) {
  if (Key key = scanner_->first_key(); key != kNoKey) {
    const Match match = Cells{.search = *search_, .block = block_, .keys = &key}.match(block_.a.begin, block_.b.begin);
    best_window_ = std::min(match, best_window_.value_or(match));
  }
  if (!last) return State::working;

  // Scanning the winning slice pair alone leaves the pair's answer in the cells, like any other block's.
  if (const std::optional<Match> best = std::exchange(best_window_, std::nullopt)) {
    const auto only = [&](std::uint32_t offset) {
      const std::uint32_t slice = offset / search_->options.slicing.shift_bytes;
      return Range{.begin = slice, .end = slice + 1};
    };
    block_ = {.a = block_.a, .b = block_.b, .window_a = only(best->offset_a), .window_b = only(best->offset_b)};
    scanner_->scan({.block = block_, .work = {}});
  }
  return State::scanned;
}

}  // namespace minima::slices
