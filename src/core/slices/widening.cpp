#include "core/slices/widening.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace minima::slices {
namespace {

// In this round, each two neighbouring groups of `met` vectors meet. Both are cut into `count` strips, and a piece
// pairs each strip of the one with another strip of the other.
Blocks piece_of_round(const Search& search, std::uint32_t met, std::uint32_t count, std::uint32_t piece) {
  const Block whole = whole_block(search);
  const std::uint32_t width = met / count;
  Blocks blocks;
  const auto add = [&](Range rows, std::uint32_t first_column) {
    if (first_column < whole.b.end) blocks.push_back({.a = rows, .b = whole.b.piece(first_column, width)});
  };
  if (!search.within_one_corpus) add(whole.a, met + (piece * width));
  for (std::uint32_t row = 0; search.within_one_corpus && row + met < whole.a.end; row += 2 * met) {
    for (std::uint32_t strip = 0; strip < count; ++strip)
      add(whole.a.piece(row + (strip * width), width), row + met + ((strip + piece) % count * width));
  }
  return blocks;
}

}  // namespace

// A block of the first round takes a small part of a step, so that its fixed costs stay small.
std::vector<Blocks> widening_blocks(const Search& search, const Tuning& tuning, std::uint32_t shares) {
  constexpr double kStepShare = 0.05;
  const Block whole = whole_block(search);
  const double cells =
      kStepShare * tuning.step_cost / estimate(search, whole, tuning).cut_cost * static_cast<double>(whole.cells());
  const double wanted = std::max(std::sqrt(cells), search.within_one_corpus ? 0 : cells / whole.a.size());
  const auto side =
      static_cast<std::uint32_t>(std::min<double>(std::max(wanted, 4.0 * (search.options.k + 1)), whole.b.size()));
  std::vector<Blocks> pieces(1);
  if (search.within_one_corpus) {
    for (std::uint32_t row = 0; row < whole.a.end; row += side)
      pieces[0].push_back({.a = whole.a.piece(row, side), .b = whole.a.piece(row, side)});
  } else {
    pieces[0].push_back({.a = whole.a, .b = whole.b.piece(0, side)});
  }
  for (std::uint32_t met = side; met < whole.b.end; met *= 2) {
    const std::uint32_t count = std::min(met / side, std::bit_ceil(shares));
    for (std::uint32_t piece = 0; piece < count; ++piece) pieces.push_back(piece_of_round(search, met, count, piece));
  }
  return pieces;
}

}  // namespace minima::slices
