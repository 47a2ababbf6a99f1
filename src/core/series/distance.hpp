// The distance of two windows. Every reported distance comes from these functions, on every device, and they fix the
// order of the arithmetic: eight partial sums, joined as a tree.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

#include "core/series/question.hpp"

namespace minima::series {

// Returns term(0) + ... + term(count - 1), in a form that the compiler vectorizes.
template <class Term>
[[gnu::always_inline]] constexpr double sum_of(std::size_t count, const Term& term) {
  constexpr std::size_t kSums = 8;
  std::array<double, kSums> sums{};
  std::size_t done = 0;
  for (; done + kSums <= count; done += kSums) {
    for (std::size_t i = 0; i < kSums; ++i) sums[i] += term(done + i);
  }
  double rest = 0;
  for (; done < count; ++done) rest += term(done);
  return (((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))) + rest;
}

// The parameters that z-normalize a window, to mean 0 and standard deviation 1. The mean is kept as its offset from the
// first sample, so that readings near 1e9 that vary by 1 lose no digits.
struct Scale {
  double offset;
  double inverse;  // 1 over the standard deviation; 0 for a flat window, and NaN for one with a gap
};

struct Window {
  const double* samples;
  Scale scale;

  [[nodiscard]] constexpr double centered(std::size_t i) const { return (samples[i] - samples[0]) - scale.offset; }
};

// As if only a window of equal samples were flat.
[[gnu::always_inline]] constexpr Scale plain_scale_of(const double* samples, std::uint32_t size) {
  const Window window{
      .samples = samples,
      .scale = {.offset = sum_of(size, [=](std::size_t i) { return samples[i] - samples[0]; }) / size, .inverse = 0}};
  const double squares = sum_of(size, [&](std::size_t i) { return window.centered(i) * window.centered(i); });
  return {.offset = window.scale.offset, .inverse = squares == 0 ? 0 : std::sqrt(size / squares)};
}

// Arithmetic on equal readings, such as averaging them, leaves results that differ in their last bits. So a window is
// flat if its deviation is at most this share of its mean, which is 16 to 32 units in the last place.
inline constexpr double kMostRounding = 0x1p-48;
inline constexpr double kMostExactWhole = 0x1p53;

// Whether a window's samples differ by rounding alone. Whole numbers that a double holds exactly, such as the readings
// of a large counter, were not rounded.
[[gnu::always_inline]] constexpr bool differs_by_rounding(const Window& window, std::uint32_t size) {
  const double level = std::fabs(window.samples[0] + window.scale.offset);
  if (level * window.scale.inverse * kMostRounding >= 1) {
    for (std::uint32_t i = 0; i < size; ++i) {
      if (level > kMostExactWhole || window.samples[i] != std::floor(window.samples[i])) return true;
    }
  }
  return false;
}

[[gnu::always_inline]] constexpr Scale scale_of(const double* samples, std::uint32_t size) {
  const Scale plain = plain_scale_of(samples, size);
  return {.offset = plain.offset,
          .inverse = differs_by_rounding({.samples = samples, .scale = plain}, size) ? 0 : plain.inverse};
}

// A window and a scaled copy of it differ by rounding alone. A normalized distance below this is reported as 0, so that
// such copies tie.
inline constexpr double kLeastNormalizedDistance = 1e-7;

// NaN if either window has a gap. Swapping the windows gives the same bits.
[[gnu::always_inline]] constexpr double distance_of(const Window& a, const Window& b, std::uint32_t size,
                                                    bool normalized) {
  if (!normalized) {
    return std::sqrt(
        sum_of(size, [&](std::size_t i) { return (a.samples[i] - b.samples[i]) * (a.samples[i] - b.samples[i]); }));
  }
  if (a.scale.inverse * b.scale.inverse == 0)
    return a.scale.inverse == b.scale.inverse ? 0 : std::sqrt(static_cast<double>(size));
  const double distance = std::sqrt(sum_of(size, [&](std::size_t i) {
    const double difference = (a.centered(i) * a.scale.inverse) - (b.centered(i) * b.scale.inverse);
    return difference * difference;
  }));
  return distance < kLeastNormalizedDistance ? 0 : distance;
}

// The distance from a pattern to the window that begins at `samples`.
[[gnu::always_inline]] constexpr double distance_to(const Window& pattern, const double* samples, std::uint32_t size,
                                                    bool normalized) {
  return distance_of(pattern, {.samples = samples, .scale = normalized ? scale_of(samples, size) : Scale()}, size,
                     normalized);
}

// A window's best neighbour so far.
struct Nearest {
  double distance = kInfinity;
  std::uint32_t window = kNoWindow;

  [[nodiscard]] constexpr bool beats(const Nearest& other) const {
    return distance < other.distance || (distance == other.distance && window < other.window);
  }
  // Whether no window from `first` on can beat this neighbour.
  [[nodiscard]] constexpr bool is_final_from(std::uint32_t first) const { return distance == 0 && window <= first; }
};

}  // namespace minima::series
