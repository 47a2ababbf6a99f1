// Rules out pairs of vectors by a cheap *score* in low precision, and never one that belongs in the result. Float64
// then decides on the rest. The constexpr functions also run on the GPU.
//
// A vector x is *prepared* as y = x * scale - center, in float64, and stored with its length n divided out. The score
// of two stored vectors is their product, so it is the cosine of their y to within an error e:
//
//   rounding the components to p bits   2^(1-p) + 2^(-2p), by Cauchy-Schwarz, since the lengths are 1
//   adding d products, in any order     d * 2^-23 in float32; twice that on tensor cores, which truncate
//
// The stored length is 2^10, so components that underflow or are flushed add under sqrt(d) * 2^-23, which one more
// d * 2^-23 covers. Then key = base_a + base_b - 2 n_a n_b (score + e) is never more than
//
//   l2              distance^2      scale 1, base n^2
//   cosine          2 * distance    scale 1 / |x|, base n^2; for a zero vector scale 0, base n^2 + 1
//   inner_product   2 * distance    scale 1, no center, base 0
//
// Any center gives the same distances; one amid the data makes n, and with it the error, small. All float64 rounding,
// here and in the exact distance, stays below 2^-30 for 2^18 dimensions, relative to the bases and the distance, or
// for the cosine to 1. kSlack covers it.
//
// For l1 vectors are stored as they are, and the score is their negated distance in float32. Its terms have one sign,
// so its relative error is below (d + 1) * 2^-23; an overflow counts as the greatest float32.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/vectors/metric.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

// What a vector adds to the keys of its pairs.
struct alignas(16) Terms {
  double base;
  double weight;
};

// The significant bits of a stored component.
enum class Precision : std::uint8_t { float16 = 11, float32 = 24 };

class Filter {
 public:
  Filter(const Search& search, Precision precision);

  // `squares` is the sum of x^2, which only the cosine needs.
  [[nodiscard]] constexpr double scale(double squares) const {
    if (metric_ != Metric::cosine) return 1;
    return squares > 0 ? 1 / std::sqrt(squares) : 0;
  }

  // In these two, `squares` is the sum of y^2. The stored components are y * stretch.
  [[nodiscard]] constexpr double stretch(double squares) const {
    return metric_ != Metric::l1 && squares > 0 ? kStoredLength / std::sqrt(squares) : 1;
  }

  [[nodiscard]] constexpr Terms terms(double scale, double squares) const {
    if (metric_ == Metric::l1) return {.base = 0, .weight = l1_weight_};
    const double base = metric_ == Metric::inner_product ? 0 : squares + (scale == 0 ? 1 : 0);
    return {.base = base * (1 - kSlack), .weight = std::sqrt(2 * squares) / kStoredLength};
  }

  [[nodiscard]] constexpr double key(Terms a, Terms b, float score) const {
    const float least = std::numeric_limits<float>::lowest();
    return a.base + b.base - (a.weight * b.weight * (double{score < least ? least : score} + score_error_));
  }

  // No pair within this distance has a greater key.
  [[nodiscard]] constexpr double limit(double distance) const {
    if (metric_ == Metric::l2) return distance * distance * (1 + kSlack);
    if (metric_ == Metric::cosine) return (2 * distance) + kSlack;
    return metric_ == Metric::l1 ? distance : 2 * distance;
  }

 private:
  static constexpr double kStoredLength = 1 << 10;
  static constexpr double kSlack = 0x1p-28;

  Metric metric_;
  double score_error_ = 0;
  double l1_weight_ = 0;
};

// For each dimension the median of some vectors of b, which no outlier can drag away; all zeros for a metric that uses
// no center.
std::vector<float> center_of(const Search& search);

}  // namespace minima::vectors
