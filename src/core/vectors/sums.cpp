// The eight partial sums are the lanes of one or more SIMD registers, so every instruction set adds in the same order.
#include "core/vectors/sums.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <limits>
#include <type_traits>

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

class PartialSums {
 public:
  HWY_INLINE PartialSums() {  // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (Vector& vector : vectors_) vector = hn::Zero(Doubles());
  }

  HWY_INLINE void add(std::size_t v, Vector terms) { vectors_[v] = hn::Add(vectors_[v], terms); }

  // A and B are the types that the factors had. The product of two float32 is exact, so only that one may be fused.
  template <class A, class B>
  HWY_INLINE void add_product(std::size_t v, Vector a, Vector b) {
    constexpr bool kIsExact = std::is_same_v<A, float> && std::is_same_v<B, float>;
    vectors_[v] = kIsExact ? hn::MulAdd(a, b, vectors_[v]) : hn::Add(hn::Mul(a, b), vectors_[v]);
  }

  [[nodiscard]] HWY_INLINE double total() const {
    std::array<double, kPartialSums> s;  // NOLINT(cppcoreguidelines-pro-type-member-init): stored to at once
    for (std::size_t v = 0; v < kVectors; ++v) hn::StoreU(vectors_[v], Doubles(), &s[v * kLanes]);
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }

 private:
  std::array<Vector, kVectors> vectors_;
};

template <class T>
HWY_INLINE Vector load(const T* group, std::size_t v) {
  const auto own = hn::LoadU(hn::Rebind<T, Doubles>(), group + (v * kLanes));
  if constexpr (std::is_same_v<T, float>) {
    return hn::PromoteTo(Doubles(), own);
  } else {
    return own;
  }
}

template <Metric M, class A, class B>
Sums sums_for(const std::uint8_t* a, const std::uint8_t* b, std::size_t count) {
  PartialSums pairs;
  PartialSums squares_a;  // NOLINT(misc-const-correctness): the cosine changes it
  PartialSums squares_b;  // NOLINT(misc-const-correctness)
  const auto add_group = [&](const A* group_a, const B* group_b) HWY_ATTR {
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector x = load(group_a, v);
      const Vector y = load(group_b, v);
      if constexpr (M == Metric::l2) pairs.add(v, hn::Mul(hn::Sub(x, y), hn::Sub(x, y)));
      if constexpr (M == Metric::l1) pairs.add(v, hn::Abs(hn::Sub(x, y)));
      if constexpr (M == Metric::cosine || M == Metric::inner_product) pairs.add_product<A, B>(v, x, y);
      if constexpr (M == Metric::cosine) {
        squares_a.add_product<A, A>(v, x, x);
        squares_b.add_product<B, B>(v, y, y);
      }
    }
  };

  const std::size_t whole = count / kPartialSums * kPartialSums;
  for (std::size_t i = 0; i < whole; i += kPartialSums)
    add_group(reinterpret_cast<const A*>(a) + i, reinterpret_cast<const B*>(b) + i);
  if (whole < count) {  // zeros change no sum
    std::array<A, kPartialSums> last_a{};
    std::array<B, kPartialSums> last_b{};
    for (std::size_t i = whole; i < count; ++i) {
      last_a[i - whole] = element_at<A>(a, i);
      last_b[i - whole] = element_at<B>(b, i);
    }
    add_group(last_a.data(), last_b.data());
  }
  return {.pairs = pairs.total(), .squares_a = squares_a.total(), .squares_b = squares_b.total()};
}

template <class A, class B>
Sums sums_by(Metric metric, const std::uint8_t* a, const std::uint8_t* b, std::size_t count) {
  return with_metric(metric, [](auto constant) { return &sums_for<constant.value, A, B>; })(a, b, count);
}

// Without their sign, floats have the order of their bits. The compiler vectorises this plain loop.
template <class T, class Bits>
double largest_for(Bytes vector) {
  Bits greatest = 0;
  for (std::size_t i = 0; i < vector.size() / sizeof(T); ++i) {
    greatest = std::max<Bits>(greatest, element_at<Bits>(vector.data(), i) & std::numeric_limits<Bits>::max());
  }
  return std::bit_cast<T>(greatest);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
Sums add_up(Metric metric, const FloatVector& a, const FloatVector& b) {
  const auto sums = with_float(a.element, [&]<class A>(A /*zero*/) {
    return with_float(b.element, []<class B>(B /*zero*/) { return &sums_by<A, B>; });
  });
  return sums(metric, a.bytes.data(), b.bytes.data(), a.size());
}

double largest(const FloatVector& vector) {
  return vector.element == Element::float64 ? largest_for<double, std::int64_t>(vector.bytes)
                                            : largest_for<float, std::int32_t>(vector.bytes);
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::vectors::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::vectors {

HWY_EXPORT(add_up);
HWY_EXPORT(largest);

Sums sums_of(Metric metric, FloatVector a, FloatVector b) { return HWY_DYNAMIC_DISPATCH(add_up)(metric, a, b); }

double largest_of(FloatVector vector) { return HWY_DYNAMIC_DISPATCH(largest)(vector); }

}  // namespace minima::vectors
#endif
