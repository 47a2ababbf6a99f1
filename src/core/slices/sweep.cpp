#include "core/slices/sweep.hpp"

#include <algorithm>
#include <utility>

namespace minima::slices {

Sweep::Sweep(const Search& search, const Tuning& tuning, Scanner& scanner, std::vector<Block> blocks)
    : search_(&search), scanner_(&scanner), planner_(search, tuning, std::move(blocks)) {}

Sweep::State Sweep::step() {
  if (!scanner_->load()) return State::working;
  const std::optional<PlannedBlock> planned = planner_.next();
  if (!planned) return State::finished;
  scanner_->scan(*planned);
  return planned->block.has_windows() ? join_window(planned->block) : State::scanned;
}

Sweep::State Sweep::join_window(const Block& window) {
  const std::uint32_t a = window.a.begin;
  const std::uint32_t b = window.b.begin;
  Key key = scanner_->first_key();
  const Match match = Cells{.search = *search_, .block = window, .keys = &key}.match(a, b);
  const Match best = std::min(match, best_window_.value_or(match));

  const PairSlices whole(*search_, Block{}, a, b);
  if (window.window_a.end < whole.a.end || window.window_b.end < whole.b.end) {
    best_window_ = best;
    return State::working;
  }

  // Scanning the winning slice pair alone leaves the pair's answer in the cells, like any other block's.
  best_window_.reset();
  const auto only = [&](std::uint32_t offset) {
    const std::uint32_t slice = offset / whole.slicing.shift_bytes;
    return Range{.begin = slice, .end = slice + 1};
  };
  scanner_->scan(
      {.block = {.a = window.a, .b = window.b, .window_a = only(best.offset_a), .window_b = only(best.offset_b)},
       .work = {.direct = true}});
  return State::scanned;
}

}  // namespace minima::slices
