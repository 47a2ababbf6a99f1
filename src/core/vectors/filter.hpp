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
//   cosine          2 * distance    scale 1 / |x|, base n^2
//   inner_product   2 * distance    scale 1, no center, base 0
//
// Any center gives the same distances; one amid the data makes n, and with it the error, small. All float64 rounding,
// here and in the exact distance, stays below 2^-30 for 2^18 dimensions, relative to the bases and the distance, or
// for the cosine to 1. kSlack covers it.
//
// The squares of a float64 vector may underflow. So n is taken to be at least 2^-450, except in the base. A shorter y
// is then stored shorter, which keeps the error within e, and the slack in n_a n_b e exceeds all that underflow loses.
//
// For l1 vectors are stored as their nearest float32, and the score is their negated distance in float32. Its terms
// have one sign, so its relative error is below (d + 1) * 2^-23; an overflow counts as the greatest float32. By the
// triangle inequality, the base is minus the l1 distance of a vector from its stored form.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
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

  // These two are for all metrics but l1. `squares` is the sum of y^2, and the stored components are y * magnification.
  [[nodiscard]] static constexpr double magnification(double squares) { return kStoredLength / length_of(squares); }

  [[nodiscard]] constexpr Terms terms(double squares) const {
    return {.base = metric_ == Metric::inner_product ? 0 : squares * (1 - kSlack),
            .weight = std::numbers::sqrt2 * length_of(squares) / kStoredLength};
  }

  // These two are for l1. `error` is the sum of |x - rounded(x)|.
  [[nodiscard]] static constexpr float rounded(double component) {
    constexpr double kGreatest = std::numeric_limits<float>::max();
    return static_cast<float>(std::min(std::max(component, -kGreatest), +kGreatest));
  }

  [[nodiscard]] constexpr Terms l1_terms(double error) const {
    return {.base = -error * (1 + kSlack), .weight = l1_weight_};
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

  static constexpr double length_of(double squares) { return std::sqrt(std::max(squares, 0x1p-900)); }

  Metric metric_;
  double score_error_ = 0;
  double l1_weight_ = 0;
};

// For each dimension the median of some vectors of b, which no outlier can drag away; all zeros for a metric that uses
// no center.
std::vector<double> center_of(const Search& search);

}  // namespace minima::vectors
