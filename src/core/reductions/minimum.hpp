// The order of elements, and the arithmetic on them. Everything here also runs on the GPU.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace minima::reductions {

template <class T>
constexpr bool is_nan(T value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

// As in PostgreSQL: NaN is greater than every number, and -0 equals 0.
template <class T>
constexpr bool less(T a, T b) {
  return !(a >= b) && !is_nan(a);
}

// Devices disagree on the bits of a NaN that arithmetic gives, so every such NaN becomes this one.
template <class T>
constexpr T canonical(T value) {
  return is_nan(value) ? std::numeric_limits<T>::quiet_NaN() : value;
}

// The first least element of a segment: the result record of segment_min.
template <class T>
struct alignas(sizeof(T) == 8 ? 16 : 8) Minimum {
  T value;
  std::uint32_t position;
};

template <class T>
constexpr Minimum<T> first_minimum(Minimum<T> a, Minimum<T> b) {
  return less(b.value, a.value) || (!less(a.value, b.value) && b.position < a.position) ? b : a;
}

// An element minus its segment's minimum. The result is meaningless if excess_overflows().
template <class T>
constexpr T excess(T value, T minimum) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::uint32_t>(value) - static_cast<std::uint32_t>(minimum));
  } else {
    return canonical(value - minimum);
  }
}

template <class T>
constexpr bool excess_overflows(T value, T minimum) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::int32_t>(excess(value, minimum)) < 0;
  } else {
    constexpr T kMost = std::numeric_limits<T>::max();
    return (value - minimum > kMost) & (value <= kMost) & (minimum >= -kMost);  // NOLINT: no branches, for SIMD
  }
}

// The lesser of two elements, for reductions that report no position. The result's bits do not depend on the order of
// the arguments, since -0 counts as less than 0.
template <class T>
constexpr T lesser(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b < a ? b : a;
  } else {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const T either = std::bit_cast<T>(std::bit_cast<Bits>(a) | std::bit_cast<Bits>(b));
    const T least = less(b, a) ? b : a;
    return canonical(a == b ? either : least);
  }
}

}  // namespace minima::reductions
