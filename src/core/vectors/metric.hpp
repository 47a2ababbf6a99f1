// The code for the distances of float vectors that all devices share. The constexpr functions also run on the GPU.
//
// Every sum is float64 and has one order: component i goes to partial sum i mod 8, and the partial sums are added as
// ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)). No sum overflows for the vectors that checks.hpp admits.
#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <type_traits>

namespace minima::vectors {

inline constexpr std::uint32_t kPartialSums = 8;

// The cosine and its distance where a vector is all zeros. It is within no limit, so such a vector is in no pair.
inline constexpr double kNoCosine = std::numeric_limits<double>::quiet_NaN();

enum class Metric : std::uint8_t { cosine, l2, l1, inner_product };

// Returns nothing for "hamming", which compares bytes and so is a metric of slices. An unknown name is an error.
std::optional<Metric> metric_named(std::string_view name);

// Returns visit(metric), with the metric as a type whose ::value is a constant.
template <class Visit>
decltype(auto) with_metric(Metric metric, const Visit& visit) {
  switch (metric) {
    case Metric::cosine:
      return visit(std::integral_constant<Metric, Metric::cosine>());
    case Metric::l2:
      return visit(std::integral_constant<Metric, Metric::l2>());
    case Metric::l1:
      return visit(std::integral_constant<Metric, Metric::l1>());
    case Metric::inner_product:
      return visit(std::integral_constant<Metric, Metric::inner_product>());
  }
  __builtin_unreachable();
}

struct Sums {
  double pairs = 0;      // of a * b, (a - b)^2 or |a - b|
  double squares_a = 0;  // these two for the cosine alone
  double squares_b = 0;

  // The sums of float32 components are finite if and only if all components were.
  [[nodiscard]] bool finite() const { return std::isfinite(pairs); }

  [[nodiscard]] constexpr double cosine() const {
    if (squares_a == 0 || squares_b == 0) return kNoCosine;
    // A power of two changes no digit, and keeps the product of two float64 vectors' squares in range.
    const double product = squares_a * squares_b;
    const double scale = product > 0x1p1000 ? 0x1p-400 : (product < 0x1p-1000 ? 0x1p400 : 1);  // NOLINT(*-nested-*)
    return std::clamp(pairs * scale / std::sqrt(squares_a * scale * (squares_b * scale)), -1.0, 1.0);
  }

  [[nodiscard]] constexpr double distance(Metric metric) const {
    if (metric == Metric::cosine) return 1 - cosine();
    if (metric == Metric::l2) return std::sqrt(pairs);
    return metric == Metric::l1 ? pairs : 0 - pairs;
  }
};

// The vectors with indexes a and b: the result record of pairs and neighbours.
struct Match {
  double distance;
  std::uint32_t a;
  std::uint32_t b;

  // The members' order is the rule for ties.
  auto operator<=>(const Match&) const = default;
};

}  // namespace minima::vectors
