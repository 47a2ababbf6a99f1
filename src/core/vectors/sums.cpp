// The eight partial sums are the lanes of one or more SIMD registers, so every instruction set adds in the same order.
#include "core/vectors/sums.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "core/elements.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vectors/sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::vectors::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Wider registers gain little on so short a chain of additions, and lower some processors' clock for the whole query.
using Doubles = hn::CappedTag<double, kPartialSums / 2>;
using Vector = hn::Vec<Doubles>;

constexpr std::size_t kLanes = hn::MaxLanes(Doubles());
constexpr std::size_t kVectors = kPartialSums / kLanes;
constexpr std::size_t kGroupBytes = kPartialSums * sizeof(float);

class PartialSums {
 public:
  HWY_INLINE PartialSums() {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (Vector& vector : vectors_) vector = hn::Zero(Doubles());
  }

  HWY_INLINE void add(std::size_t v, Vector terms) { vectors_[v] = hn::Add(vectors_[v], terms); }

  // The product of two float32 is exact, so it makes no difference whether this is fused.
  HWY_INLINE void add_product(std::size_t v, Vector a, Vector b) { vectors_[v] = hn::MulAdd(a, b, vectors_[v]); }

  [[nodiscard]] HWY_INLINE double total() const {
    std::array<double, kPartialSums> s;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t v = 0; v < kVectors; ++v) hn::StoreU(vectors_[v], Doubles(), &s[v * kLanes]);
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }

 private:
  std::array<Vector, kVectors> vectors_;
};

HWY_INLINE Vector load(const std::uint8_t* group, std::size_t v) {
  const hn::Rebind<float, Doubles> floats;
  return hn::PromoteTo(Doubles(), hn::LoadU(floats, reinterpret_cast<const float*>(group) + (v * kLanes)));
}

template <Metric M>
Sums sums_for(Bytes a, Bytes b) {
  PartialSums pairs;
  PartialSums squares_a;  // NOLINT(misc-const-correctness): the cosine changes it
  PartialSums squares_b;  // NOLINT(misc-const-correctness)
  const auto add_group = [&](const std::uint8_t* group_a, const std::uint8_t* group_b) HWY_ATTR {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector x = load(group_a, v);
      const Vector y = load(group_b, v);
      if constexpr (M == Metric::l2) pairs.add(v, hn::Mul(hn::Sub(x, y), hn::Sub(x, y)));
      if constexpr (M == Metric::l1) pairs.add(v, hn::Abs(hn::Sub(x, y)));
      if constexpr (M == Metric::cosine || M == Metric::inner_product) pairs.add_product(v, x, y);
      if constexpr (M == Metric::cosine) {
        squares_a.add_product(v, x, x);
        squares_b.add_product(v, y, y);
      }
    }
  };

  const std::size_t whole = a.size() / kGroupBytes * kGroupBytes;
  for (std::size_t i = 0; i < whole; i += kGroupBytes) add_group(&a[i], &b[i]);
  if (whole < a.size()) {  // zeros change no sum
    std::array<std::uint8_t, kGroupBytes> last_a{};
    std::array<std::uint8_t, kGroupBytes> last_b{};
    for (std::size_t i = whole; i < a.size(); i += sizeof(float)) {
      std::memcpy(&last_a[i - whole], &a[i], sizeof(float));
      std::memcpy(&last_b[i - whole], &b[i], sizeof(float));
    }
    add_group(last_a.data(), last_b.data());
  }
  return {.pairs = pairs.total(), .squares_a = squares_a.total(), .squares_b = squares_b.total()};
}

}  // namespace

Sums add_up(Metric metric, Bytes a, Bytes b) {  // NOLINT(misc-use-internal-linkage)
  return with_metric(metric, [&](auto constant) { return sums_for<constant.value>(a, b); });
}

// The compiler vectorises this plain loop.
bool all_finite(Bytes vector) {  // NOLINT(misc-use-internal-linkage)
  constexpr std::uint32_t kExponent = 0x7f800000;
  std::uint32_t greatest = 0;
  for (std::size_t i = 0; i < vector.size() / sizeof(float); ++i) {
    greatest = std::max(greatest, element_at<std::uint32_t>(vector.data(), i) & kExponent);
  }
  return greatest != kExponent;
}

}  // namespace minima::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::vectors {

HWY_EXPORT(add_up);
HWY_EXPORT(all_finite);

Sums sums_of(Metric metric, Bytes a, Bytes b) { return HWY_DYNAMIC_DISPATCH(add_up)(metric, a, b); }

bool is_finite(Bytes vector) { return HWY_DYNAMIC_DISPATCH(all_finite)(vector); }

}  // namespace minima::vectors
#endif
