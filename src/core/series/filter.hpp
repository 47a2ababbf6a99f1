// How a matrix profile avoids computing most distances. All that is constexpr also runs on the GPU.
//
// From the pair of windows (i - 1, j - 1) to (i, j), one sample leaves each window and one enters. So a *running sum*
// along a diagonal gives each pair an *estimate* in a few operations. With normalizing, the estimate is 1 minus the
// windows' correlation, which is their squared distance over twice the size. Without, it is the squared distance
// itself.
//
// Running sums drift, so they only rule pairs out. Each window has a *ceiling*, an upper bound on its best pair's
// estimate. A pair whose estimate less the *tolerance* is above both windows' ceilings cannot be the nearest of either.
// Only the few other pairs get their exact distance. So the result depends neither on the rounding here nor on the
// order of the work.
//
// Drift follows the largest values that a sum has met. So each series is cut into *sections* of windows of like scale,
// and the sums start anew at the edges of a *patch*: one section against another. A spike has a section of its own.
#pragma once

#include <cstdint>

#include "core/range.hpp"
#include "core/series/distance.hpp"

namespace minima::series {

// What a window contributes to the running sums.
struct Terms {
  // The terms for the step from the previous window to this one, in which one sample leaves and one enters.
  // With normalizing, x is half of (entering - leaving), and y is the sum of the two, each less the mean of its own
  // window. These are df and dg in SCAMP. Without normalizing, x is the leaving sample and y the entering one.
  double x;
  double y;
  // With normalizing, 1 over the Euclidean norm of the centered window, and otherwise 0. It is NaN for a window that
  // has a gap or cannot be normalized, which keeps the window out of all pairs.
  double weight;
};

// The arrays of a series, on the host or on the GPU. In `samples`, each gap is filled with a neighbouring reading.
struct WindowsView {
  const double* samples;
  const Scale* scales;
  const Terms* terms;

  [[nodiscard]] constexpr Window at(std::uint32_t window) const {
    return {.samples = samples + window, .scale = scales[window]};
  }
};

struct Patch {
  Range rows;     // windows of the series
  Range columns;  // windows of the other series; in a self-join, the same or later ones
  double tolerance;
};

// What all patches of a profile share.
struct Join {
  WindowsView rows;
  WindowsView columns;
  std::uint32_t size;
  bool normalized;
  bool is_self;

  [[nodiscard]] constexpr bool compares(std::uint32_t row, std::uint32_t column) const {
    return !is_self || column > row + exclusion_for(size);
  }

  // Computes a pair's running sum from the samples: the covariance times the size, or without normalizing the squared
  // distance.
  [[nodiscard, gnu::always_inline]] constexpr double sum_at(std::uint32_t row, std::uint32_t column) const {
    const Window a = rows.at(row);
    const Window b = columns.at(column);
    if (normalized) return sum_of(size, [&](std::size_t i) { return a.centered(i) * b.centered(i); });
    return sum_of(size, [&](std::size_t i) { return (a.samples[i] - b.samples[i]) * (a.samples[i] - b.samples[i]); });
  }
};

// A pair that the filter has let through. Its *floor* is its estimate less the tolerance.
struct Candidate {
  std::uint32_t row;
  std::uint32_t column;
  double floor;
};

}  // namespace minima::series
