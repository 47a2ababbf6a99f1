#include "core/slices/widening.hpp"

#include <algorithm>
#include <cmath>

namespace minima::slices {

// A block of the first round takes a small part of a step, so that its fixed costs stay small.
std::vector<Block> widening_blocks(const Search& search, const Tuning& tuning) {
  constexpr double kStepShare = 0.05;
  const Block whole = whole_block(search);
  const double cells =
      kStepShare * tuning.step_cost / estimate(search, whole, tuning).cut_cost * static_cast<double>(whole.cells());
  const double wanted = std::max(std::sqrt(cells), search.within_one_corpus ? 0 : cells / whole.a.size());
  const auto side =
      static_cast<std::uint32_t>(std::min<double>(std::max(wanted, 4.0 * (search.options.k + 1)), whole.b.size()));
  std::vector<Block> blocks;
  if (search.within_one_corpus) {
    for (std::uint32_t row = 0; row < whole.a.end; row += side)
      blocks.push_back({.a = whole.a.piece(row, side), .b = whole.a.piece(row, side)});
  } else {
    blocks.push_back({.a = whole.a, .b = whole.b.piece(0, side)});
  }
  for (std::uint32_t met = side; met < whole.b.end; met *= 2) {
    if (!search.within_one_corpus) blocks.push_back({.a = whole.a, .b = whole.b.piece(met, met)});
    for (std::uint32_t row = 0; search.within_one_corpus && row + met < whole.a.end; row += 2 * met)
      blocks.push_back({.a = whole.a.piece(row, met), .b = whole.a.piece(row + met, met)});
  }
  std::ranges::reverse(blocks);
  return blocks;
}

}  // namespace minima::slices
