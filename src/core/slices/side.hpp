// What the cost models know of a block's vectors.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

struct Side {
  std::uint32_t vectors = 0;
  std::uint64_t bytes = 0;
  std::uint64_t slices = 0;
  std::uint32_t most_slices = 0;  // in one vector
  std::uint32_t shortest = kUnbounded;
  std::uint32_t longest = 0;
  // The number and the total bytes of the vectors shorter than the slice size.
  std::uint32_t short_vectors = 0;
  std::uint64_t short_bytes = 0;
};

struct Sides {
  Side a;
  Side b;

  [[nodiscard]] bool have_shorter(std::uint32_t bytes) const { return std::min(a.shortest, b.shortest) < bytes; }

  // Whether the device has room for the vectors of both sides.
  [[nodiscard]] bool fit(const Tuning& tuning) const {
    const auto fits = [&](const Side& side) { return side.vectors == 1 || side.bytes <= tuning.most_side_bytes; };
    return fits(a) && fits(b);
  }
  // Whether the positions of every pair fit a grade.
  [[nodiscard]] bool fit_positions() const { return std::uint64_t{a.most_slices} * b.most_slices <= kMaxPositions; }
};

Sides summarize(const Search& search, const Block& block, Slicing slicing);

}  // namespace minima::slices
