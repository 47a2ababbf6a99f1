// A lower bound on the distance of two float vectors, from a quarter of the row's bytes. Everything here also runs on
// the GPU.
//
// A row x is kept as a scale s and *codes* c of 8 bits, so that x = s (c + e). Its terms bound the lengths of e, with
// room for all rounding in making the codes and in s * c. For a value q, a device adds up in float32, in any order:
//
//   l2, l1                  the squares or sizes of q - s c. The triangle inequality then allows for s e.
//   inner_product, cosine   q c, with q scaled to at most 1. By Cauchy-Schwarz, q e is at most |q| |e|.
//
// `rounding` is twice the relative error of such a sum. A sum that overflows bounds nothing, and kTiny covers
// underflow.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/vectors/metric.hpp"

namespace minima::index {

// A device gives one bound for so many rows, the least.
inline constexpr std::uint32_t kBlockRows = 32;
// A row's codes are filled up with zeros to a multiple of this.
inline constexpr std::uint32_t kCodesAtOnce = 16;

inline constexpr float kNoBound = -std::numeric_limits<float>::infinity();

constexpr double rounding_for(std::uint32_t dimensions) { return (dimensions + 8.0) * 0x1p-23; }

// All but the scale are in units of it.
struct alignas(16) CodeTerms {
  float scale;
  float length;    // of x, to within the rounding
  float error_l2;  // at least that of e
  float error_l1;
};

// The value's side.
struct Probe {
  vectors::Metric metric;
  std::uint32_t pitch;      // the dimensions, filled up
  const float* components;  // so many; divided by `scale`
  double scale;
  double length;  // of those
  double rounding;

  [[nodiscard]] constexpr float bound(CodeTerms row, float sum) const {
    constexpr double kTiny = 0x1p-60;
    constexpr double kGreatest = std::numeric_limits<float>::max();
    const double own =
        sum <= kGreatest && rounding < 0.125 ? exact_bound(row, sum) : -std::numeric_limits<double>::infinity();
    const double lowered = own - (std::abs(own) * 0x1p-22) - kTiny;  // so that no rounding to float32 lifts it
    if (lowered >= kGreatest) return std::numeric_limits<float>::max();
    return lowered >= -kGreatest ? static_cast<float>(lowered) : kNoBound;  // NaN too
  }

 private:
  [[nodiscard]] constexpr double exact_bound(CodeTerms row, double sum) const {
    if (metric == vectors::Metric::l2) return (std::sqrt(sum) * (1 - rounding)) - (double{row.scale} * row.error_l2);
    if (metric == vectors::Metric::l1) return (sum * (1 - rounding)) - (double{row.scale} * row.error_l1);
    const double product = sum + (length * (row.error_l2 + (2 * rounding * (double{row.length} + row.error_l2))));
    if (metric == vectors::Metric::inner_product) return -product * scale * row.scale;
    if (length == 0 || row.length == 0) return 1;
    const double cosine = product / (length * row.length);
    return 1 - cosine - (2 * rounding * (std::abs(cosine) + 1));
  }
};

}  // namespace minima::index
