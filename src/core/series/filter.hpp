// How a profile avoids computing most distances. All that is constexpr also runs on the GPU.
//
// From the pair of windows (i - 1, j - 1) to (i, j), one sample leaves each window and one enters. So a *running sum*
// along a diagonal gives each pair an *estimate* in a few operations: 1 minus their correlation, which is their squared
// distance over twice the size, or without normalizing the squared distance itself.
//
// Running sums drift, so they only rule pairs out. Each window has a *ceiling*, an upper bound on its best pair's
// estimate. A pair whose estimate less the *tolerance* is above both windows' ceilings cannot be the nearest of either.
// The few others get their distance. So the result does not depend on the rounding here, nor on the order of the work.
//
// Drift follows the largest values that a sum has met. So each series is cut into *sections* of windows of like scale,
// and the sums start anew at the edges of a *tile*: one section against another. A spike has a section of its own.
#pragma once

#include <cstdint>

#include "core/range.hpp"
#include "core/series/distance.hpp"

namespace minima::series {

// A window's part in the running sums.
struct Terms {
  // For the step into it. Normalized: half of the new sample less the old, and their sum with each centered in its own
  // window. Otherwise: the old sample and the new one.
  double x;
  double y;
  // Normalized: 1 over the length of the centered window. Otherwise 0. NaN keeps the window out of all pairs, if it has
  // a gap or cannot be normalized.
  double weight;
};

// A series' arrays, on the host or on the GPU. Gaps are filled in its samples.
struct WindowsView {
  const double* samples;
  const Scale* scales;
  const Terms* terms;

  [[nodiscard]] constexpr Window at(std::uint32_t window) const {
    return {.samples = samples + window, .scale = scales[window]};
  }
};

struct Tile {
  Range rows;     // windows of the series
  Range columns;  // of the other one, or later ones of the same
  double tolerance;
};

// What all tiles of a profile share.
struct Join {
  WindowsView rows;
  WindowsView columns;
  std::uint32_t size;
  bool normalized;
  bool is_self;

  [[nodiscard]] constexpr bool compares(std::uint32_t row, std::uint32_t column) const {
    return !is_self || column > row + exclusion_for(size);
  }

  // Where a running sum starts: the covariance times the size, or the squared distance.
  [[nodiscard, gnu::always_inline]] constexpr double sum_at(std::uint32_t row, std::uint32_t column) const {
    const Window a = rows.at(row);
    const Window b = columns.at(column);
    if (normalized) return sum_of(size, [&](std::size_t i) { return a.centered(i) * b.centered(i); });
    return sum_of(size, [&](std::size_t i) { return (a.samples[i] - b.samples[i]) * (a.samples[i] - b.samples[i]); });
  }
};

// A pair that the filter has let through, with its estimate less the tolerance.
struct Candidate {
  std::uint32_t row;
  std::uint32_t column;
  double floor;
};

}  // namespace minima::series
