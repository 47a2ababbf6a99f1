// A lower bound on the distance of two float vectors, from a quarter of the row's bytes. Everything here also runs on
// the GPU.
//
// A row x is stored as a scale s and 8-bit *codes* c, so that x = s (c + e), where e is the quantisation error. The
// row's CodeTerms hold upper bounds on the l2 and l1 norms of e. Those allow for all rounding in making the codes and
// in s * c. For the value q that is looked up, a device adds up these terms in float32, in any order:
//
//   l2, l1                  the squares or absolute values of q - s c. The triangle inequality then allows for s e.
//   inner_product, cosine   q c, with q scaled to at most 1. By Cauchy-Schwarz, q e is at most |q| |e|.
//
// `rounding` is twice the relative error of such a sum. A sum that overflows bounds nothing, and kTiny covers
// underflow.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/range.hpp"
#include "core/vectors/metric.hpp"

namespace minima::index {

// A device sums up the bounds of each *block* of this many rows in a BlockBound.
inline constexpr std::uint32_t kBlockRows = 32;
// A row's codes are padded with zeros to a multiple of this.
inline constexpr std::uint32_t kCodesAtOnce = 16;

inline constexpr float kNoBound = -std::numeric_limits<float>::infinity();

// Most blocks that matter have one near row. So that row can be taken alone, and the rest later if at all.
struct alignas(16) BlockBound {
  float least = std::numeric_limits<float>::max();  // the bound of `row`
  float rest = std::numeric_limits<float>::max();   // the least bound of the block's other rows
  std::uint32_t segment = 0;
  std::uint32_t row = 0;

  // From bound_of(row) for each row of a block. It compares only at the end, since a mispredicted branch after each
  // row would stall the loads of the next.
  template <class BoundOf>
  static BlockBound of(Range rows, const BoundOf& bound_of) {
    std::array<float, kBlockRows> all{};
    for (std::uint32_t i = 0; i < rows.size(); ++i) all[i] = bound_of(rows.begin + i);
    BlockBound block;
    for (const float bound : std::span(all).first(rows.size())) {
      block.rest = std::min(block.rest, std::max(block.least, bound));
      block.least = std::min(block.least, bound);
    }
    block.row = rows.begin + static_cast<std::uint32_t>(std::ranges::find(all, block.least) - all.begin());
    return block;
  }
};

constexpr double rounding_for(std::uint32_t dimensions) { return (dimensions + 8.0) * 0x1p-23; }

// What the bound needs of a row, beside its codes. The three norms are in units of `scale`.
struct alignas(16) CodeTerms {
  float scale;
  float length;    // the l2 norm of x, to within the rounding
  float error_l2;  // this and error_l1 are upper bounds on the norms of e
  float error_l1;
};

// The value q that is looked up, prepared for computing bounds.
struct Probe {
  vectors::Metric metric;
  std::uint32_t pitch;      // the dimensions, padded to a multiple of kCodesAtOnce
  const float* components;  // `pitch` components of q, divided by `scale`
  double scale;
  double length;  // the l2 norm of `components`
  double rounding;
  double null_distance;  // what stands for the cosine distance of a row of zeros

  [[nodiscard]] constexpr float bound(CodeTerms row, float sum) const {
    constexpr double kTiny = 0x1p-60;
    constexpr double kGreatest = std::numeric_limits<float>::max();
    const double own =
        sum <= kGreatest && rounding < 0.125 ? exact_bound(row, sum) : -std::numeric_limits<double>::infinity();
    const double lowered = (own * (own > 0 ? 1 - 0x1p-22 : 1 + 0x1p-22)) - kTiny;  // so that no rounding lifts it
    if (lowered >= kGreatest) return std::numeric_limits<float>::max();
    return lowered >= -kGreatest ? static_cast<float>(lowered) : kNoBound;  // NaN too
  }

 private:
  [[nodiscard]] constexpr double exact_bound(CodeTerms row, double sum) const {
    if (metric == vectors::Metric::l2) return (std::sqrt(sum) * (1 - rounding)) - (double{row.scale} * row.error_l2);
    if (metric == vectors::Metric::l1) return (sum * (1 - rounding)) - (double{row.scale} * row.error_l1);
    const double product = sum + (length * (row.error_l2 + (2 * rounding * (double{row.length} + row.error_l2))));
    if (metric == vectors::Metric::inner_product) return -product * scale * row.scale;
    if (row.length == 0) return null_distance;
    const double cosine = product / (length * row.length);
    return 1 - cosine - (2 * rounding * (std::abs(cosine) + 1));
  }
};

}  // namespace minima::index
