// A lower bound on the distance of two float vectors, from 4 or 8 bits of each component. Everything here also runs on
// the GPU.
//
// A vector is its length times a direction u, which has length 1 or is all zeros. Its *codes* are small integers c,
// such that u = center + step * c + e. The center is one for the whole index, and `error` is at least |e|. By the
// triangle inequality the *chord* between two directions is
//
//   |u - v|  >=  |step_u c_u - step_v c_v| - error_u - error_v,
//
// and the first term needs only the product of the two rows of codes, which is exact in integers. The cosine distance
// is half the square of the chord, and l2 and the inner product follow from that and the lengths. For l1 a device sums
// |q - length * (center + step * c)| in float32, in any order, and e has an l1 norm of at most sqrt(dimensions) |e|.
//
// The margins below cover all rounding. A length that could overflow or underflow is stored as NaN, and bounds nothing.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/vectors/metric.hpp"

namespace minima::index {

// Codes are stored, and bounds summed up, by *blocks* of this many rows.
inline constexpr std::uint32_t kBlockRows = 32;
// A row's codes are padded with zeros to a multiple of this.
inline constexpr std::uint32_t kCodesAtOnce = 16;
// The product of longer rows of codes may overflow. Their error is stored as infinite.
inline constexpr std::uint32_t kMostCodedDimensions = 1 << 16;

inline constexpr float kGreatestFloat = std::numeric_limits<float>::max();
// Sixteen roundings of float32.
inline constexpr float kMargin = 0x1p-20F;

// What the bound needs of a vector, beside its codes.
struct Terms {
  float length;
  float step;
  float squares;  // of step * c, less kMargin of it
  float error;    // with 4 kMargin added
};

// A block starts with its rows' terms. Words of codes follow: the first word of each row, then the second, and so on. A
// code is stored with 2^(bits - 1) added. A word has four codes of 8 bits, or four in its bytes' low halves and the
// next four in the high halves.
struct BlockTerms {
  std::array<float, kBlockRows> length;
  std::array<float, kBlockRows> step;
  std::array<float, kBlockRows> squares;
  std::array<float, kBlockRows> error;

  [[nodiscard]] constexpr Terms of(std::uint32_t row) const {
    return {.length = length[row], .step = step[row], .squares = squares[row], .error = error[row]};
  }
};

struct BlockLayout {
  std::uint32_t pitch;  // the dimensions, padded to a multiple of kCodesAtOnce
  std::uint32_t bits;

  [[nodiscard]] constexpr std::uint32_t words() const { return pitch / (32 / bits); }
  [[nodiscard]] constexpr std::size_t size_bytes() const {
    return sizeof(BlockTerms) + (std::size_t{words()} * kBlockRows * sizeof(std::uint32_t));
  }
};

// A row's bound and its place in its block, as one integer that sorts by the bound. The place takes the bound's last
// bits, which only lowers it.
using Rank = std::int32_t;
inline constexpr Rank kNoRank = std::numeric_limits<Rank>::max();

// A bound that is NaN counts as minus infinity.
[[gnu::always_inline]] constexpr Rank rank_of(float bound, std::uint32_t place) {
  const float above = bound > -kGreatestFloat ? bound : -kGreatestFloat;
  const float within = above < kGreatestFloat ? above : kGreatestFloat;  // device code has no reference to a constant
  const auto bits = std::bit_cast<Rank>(within);
  return ((bits ^ ((bits >> 31) & kNoRank)) & ~Rank{kBlockRows - 1}) | static_cast<Rank>(place);
}

constexpr std::uint32_t place_in(Rank rank) { return static_cast<std::uint32_t>(rank) % kBlockRows; }

constexpr float bound_in(Rank rank) {
  const Rank bits = rank & ~Rank{kBlockRows - 1};
  const auto bound = std::bit_cast<float>(bits ^ ((bits >> 31) & kNoRank));
  return bound > -kGreatestFloat ? bound : -std::numeric_limits<float>::infinity();
}

using Ranks = std::array<Rank, kBlockRows>;

// The two lowest ranks of a block. Most blocks that matter have one near row. So that row can be taken alone, and the
// rest later if at all.
struct alignas(8) BlockBound {
  Rank least = kNoRank;
  Rank rest = kNoRank;

  // Two loops, which a compiler makes SIMD code of.
  [[gnu::always_inline]] static constexpr BlockBound of(const Ranks& ranks) {
    Rank least = kNoRank;
    std::uint32_t gap = std::numeric_limits<std::uint32_t>::max();
    for (const Rank rank : ranks) least = rank < least ? rank : least;
    const std::uint32_t next = static_cast<std::uint32_t>(least) + 1;
    for (const Rank rank : ranks) {
      const std::uint32_t own = static_cast<std::uint32_t>(rank) - next;  // the greatest for the least itself
      gap = own < gap ? own : gap;
    }
    return {.least = least, .rest = static_cast<Rank>(next + gap)};
  }
};

// How many lookups share a pass on the GPU, or go together in a batch.
inline constexpr std::uint32_t kMostProbes = 32;

// The value q that is looked up, prepared for computing bounds.
struct Probe {
  vectors::Metric metric;
  Terms terms;
  std::uint32_t sum_of_codes;
  float no_cosine;  // the bound of a row of zeros
  float shift;      // is taken from the cosine distance
  float rounding;   // the relative error that the distance itself may have, if it is summed in float32
  float l1_factor;  // below 1 by the rounding of a sum
  float root;       // of the dimensions, rounded up

  // `sum` is that of q's codes times the row's as they are stored, modulo 2^32. `kind` is the probe's metric, which a
  // caller may know as a constant.
  [[nodiscard]] [[gnu::always_inline]] constexpr float bound(vectors::Metric kind, Terms row, std::uint32_t sum,
                                                             std::uint32_t bits) const {
    const auto product = static_cast<float>(static_cast<std::int32_t>(sum - (sum_of_codes << (bits - 1))));
    const float apart = std::sqrt(not_negative(terms.squares + row.squares - (2 * terms.step * row.step * product)));
    const float chord = not_negative(apart - terms.error - row.error);
    const float cosine_distance = chord * chord / 2;
    const float lengths = terms.length * row.length;
    if (kind == vectors::Metric::cosine) {
      const float own = rounding > 0 ? cosine_distance - (2 * rounding) + (0 * lengths) : cosine_distance - shift;
      return row.length == 0 ? no_cosine : own;
    }
    if (kind == vectors::Metric::inner_product) return -lengths * (1 + kMargin + rounding - cosine_distance);
    const float gap = not_negative(std::abs(terms.length - row.length) - (kMargin * (terms.length + row.length)));
    return (std::sqrt((gap * gap) + (2 * lengths * cosine_distance)) * (1 - kMargin - rounding)) - kTiny;
  }

  [[nodiscard]] [[gnu::always_inline]] constexpr float l1_bound(Terms row, float sum) const {
    return (sum * l1_factor) - (row.length * row.error * root) - kTiny;
  }

 private:
  static constexpr float kTiny = 0x1p-50F;  // covers underflow

  [[gnu::always_inline]] static constexpr float not_negative(float value) { return value > 0 ? value : 0; }
};

}  // namespace minima::index
