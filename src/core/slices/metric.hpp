// The metrics of slices. Each is a type that says how two bytes differ, and what the methods may assume of it.
//
// To add one, give it a name in `Metric`, a type here and a case in with_metric(). The compiler then asks for the rest:
// its vector instructions in sums-inl.hpp and kernels/slices/sums.cuh, and its definition in reference.cpp.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "core/input.hpp"

namespace minima::slices {

enum class Metric : std::uint8_t { l1, hamming };
inline constexpr std::array<std::string_view, 2> kMetricNames{"l1", "hamming"};

// In every metric, a slice pair's sum adds up one difference for each byte, and no difference is negative. Running sums
// and the filter rely on that.
struct MetricTraits {
  // The cost of one byte's difference with SIMD instructions, in the units of costs.hpp.
  double cost_per_byte;
  std::uint32_t most_per_byte;
  // Two slices with a sum of n differ in at most n of their *units*, which have this many bits. The join relies on it.
  std::uint32_t unit_bits;
  // Whether the sum follows from the number of bits that both slices have set, which tensor cores count.
  bool is_bit_product;
  // Whether the codes of means.hpp and unary.hpp bound the sum.
  bool has_codes = false;
};

// The absolute difference of two bytes.
struct L1 {
  static constexpr MetricTraits kTraits{
      .cost_per_byte = 1, .most_per_byte = 255, .unit_bits = 8, .is_bit_product = false, .has_codes = true};
  static int difference(std::uint8_t a, std::uint8_t b) { return std::abs(a - b); }
};

// The number of bits in which two bytes differ.
struct Hamming {
  static constexpr MetricTraits kTraits{.cost_per_byte = 3, .most_per_byte = 8, .unit_bits = 1, .is_bit_product = true};
  static int difference(std::uint8_t a, std::uint8_t b) { return std::popcount(static_cast<std::uint8_t>(a ^ b)); }
};

// Returns visit(M()) for the metric's type M. This is the only dispatch on the metric in the fast code.
template <class Visit>
auto with_metric(Metric metric, const Visit& visit) {
  switch (metric) {
    case Metric::l1:
      return visit(L1());
    case Metric::hamming:
      return visit(Hamming());
  }
  throw Input::malformed();
}

inline MetricTraits traits_of(Metric metric) {
  return with_metric(metric, []<class M>(M) { return M::kTraits; });
}

}  // namespace minima::slices
