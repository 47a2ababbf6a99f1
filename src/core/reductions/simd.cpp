// Minima on the CPU. A segment is read once, in pieces of 4 KiB, to find its least value. Then only the piece that
// holds that value, still in the L1 cache, is searched for the position. No branch depends on the data, so the
// processor overlaps the work on several short segments, and memory bandwidth bounds it.
#include "core/reductions/simd.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/reductions/minimum.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/reductions/simd.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::reductions::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kPieceBytes = 4096;
constexpr std::size_t kPrefetchBytes = 4096;

template <class T>
constexpr T kGreatest =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

template <class D>
HWY_INLINE auto load(D tag, const std::uint8_t* data, std::size_t index) {
  return hn::LoadU(tag, reinterpret_cast<const hn::TFromD<D>*>(data) + index);
}

// The lane-wise minimum, ignoring NaNs in `values`. `least` must hold no NaN, and then neither does the result. x86's
// min instruction returns its second operand if either is NaN.
template <class V>
HWY_INLINE V lower(V least, V values) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  return hn::Min(values, least);
#else
  return hn::IfThenElse(hn::Lt(values, least), values, least);
#endif
}

// Highway 1.0 has no MinOfLanes for wide vectors of bytes.
template <class D>
HWY_INLINE hn::TFromD<D> least_lane(D tag, hn::Vec<D> values) {
#if HWY_TARGET == HWY_SCALAR
  return hn::GetLane(hn::MinOfLanes(tag, values));
#else
  if constexpr (hn::MaxLanes(tag) * sizeof(hn::TFromD<D>) > 16) {
    const hn::Half<D> half;
    return least_lane(half, hn::Min(hn::LowerHalf(half, values), hn::UpperHalf(half, values)));
  } else if constexpr (hn::MaxLanes(tag) == 16) {  // x86 finds the least of 8 pairs of bytes in one instruction
    const hn::Repartition<std::uint16_t, D> pairs;
    const auto lesser_ones = hn::Min(values, hn::BitCast(tag, hn::ShiftRight<8>(hn::BitCast(pairs, values))));
    return static_cast<std::uint8_t>(hn::GetLane(hn::MinOfLanes(pairs, hn::BitCast(pairs, lesser_ones))));
  } else {
    return hn::GetLane(hn::MinOfLanes(tag, values));
  }
#endif
}

// The index of the first set lane, or a number larger than any count if none is set. It uses arithmetic, since a
// condition would be compiled to a branch.
template <class D>
HWY_INLINE std::size_t first_lane(D tag, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, mask, reinterpret_cast<std::uint8_t*>(&bits));
  const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
  return lane + (lane / 64 << 32);
}

// In the functions below, `count` is at least the number of lanes, and the last vector may overlap the one before it.

// Returns kGreatest if all elements are NaN.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE T least_value(D tag, const std::uint8_t* data, std::size_t count) {
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  auto even = lower(hn::Set(tag, kGreatest<T>), load(tag, data, count - kLanes));
  auto odd = even;
  std::size_t i = 0;
  for (; i + (2 * kLanes) <= count; i += 2 * kLanes) {
    hwy::Prefetch(data + (i * sizeof(T)) + kPrefetchBytes);
    hwy::Prefetch(data + ((i + kLanes) * sizeof(T)) + kPrefetchBytes);
    even = lower(even, load(tag, data, i));
    odd = lower(odd, load(tag, data, i + kLanes));
  }
  hwy::Prefetch(data + (i * sizeof(T)) + kPrefetchBytes);
  if (i + kLanes < count) even = lower(even, load(tag, data, i));
  return least_lane(tag, hn::Min(even, odd));
}

// The index of the first element that equals `value`, or at least `count` if there is none.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE std::size_t find_first(D tag, const std::uint8_t* data, std::size_t count, T value) {
  constexpr std::size_t kLanes = hn::MaxLanes(tag);
  const auto wanted = hn::Set(tag, value);
  const auto first_from = [&](std::size_t i)
                              HWY_ATTR { return i + first_lane(tag, hn::Eq(load(tag, data, i), wanted)); };
  std::size_t first = first_from(count - kLanes);
  for (std::size_t i = 0; i + kLanes < count; i += kLanes) first = std::min(first, first_from(i));
  return first;
}

// `found` is find_first's answer, counted from `data`.
template <class T>
HWY_INLINE Minimum<T> minimum_at(const std::uint8_t* data, std::size_t count, std::size_t found) {
  const std::size_t position = found < count ? found : 0;
  return {.value = element_at<T>(data, position), .position = static_cast<std::uint32_t>(position)};
}

template <class D, class T = hn::TFromD<D>>
HWY_INLINE Minimum<T> first_minimum(D tag, const std::uint8_t* data, std::size_t count) {
  constexpr std::size_t kPiece = kPieceBytes / sizeof(T);
  std::size_t start = 0;
  T least = least_value(tag, data, std::min(count, kPiece));
  for (std::size_t next = kPiece; next < count; next += kPiece) {
    const std::size_t first = std::min(next, count - hn::Lanes(tag));
    const T value = least_value(tag, data + (first * sizeof(T)), std::min(count - first, kPiece));
    start = value < least ? first : start;
    least = std::min(least, value);
  }
  // least_value() gives infinity for a piece of NaNs too. So a real infinity may lie in any piece, or in none.
  const std::size_t length = least == kGreatest<T> ? count : std::min(count - start, kPiece);
  return minimum_at<T>(data, count, start + find_first(tag, data + (start * sizeof(T)), length, least));
}

// For fewer elements than two vectors hold, where loops would take most of the time.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE Minimum<T> first_minimum_of_two(D tag, const std::uint8_t* data, std::size_t count) {
  const std::size_t last = count - hn::Lanes(tag);
  hwy::Prefetch(data + kPrefetchBytes);
  hwy::Prefetch(data + (hn::Lanes(tag) * sizeof(T)) + kPrefetchBytes);
  const auto head = load(tag, data, 0);
  const auto tail = load(tag, data, last);
  const T least = least_lane(tag, lower(lower(hn::Set(tag, kGreatest<T>), head), tail));
  const auto wanted = hn::Set(tag, least);
  const std::size_t found =
      std::min(first_lane(tag, hn::Eq(head, wanted)), last + first_lane(tag, hn::Eq(tail, wanted)));
  if constexpr (std::is_integral_v<T>) return {.value = least, .position = static_cast<std::uint32_t>(found)};
  return minimum_at<T>(data, count, found);
}

// Finds the minima of whole segments, with the widest SIMD vectors that a segment fills.
template <class T, std::size_t Lanes = hn::MaxLanes(hn::ScalableTag<T>())>
void find_whole_minima(const std::uint8_t* data, std::size_t width, std::span<Minimum<T>> minima) {
  if constexpr (Lanes > 1) {
    constexpr std::size_t kFewer = Lanes * sizeof(T) > 8 ? Lanes / 2 : 1;
    if (width < Lanes) return find_whole_minima<T, kFewer>(data, width, minima);
  }
  const hn::CappedTag<T, Lanes> tag;
  const auto fill = [&](const auto& minimum_of) HWY_ATTR {
    for (std::size_t i = 0; i < minima.size(); ++i) minima[i] = minimum_of(data + (i * width * sizeof(T)));
  };
  if (width < 2 * Lanes) {
    fill([&](const std::uint8_t* segment) HWY_ATTR { return first_minimum_of_two(tag, segment, width); });
  } else if (width * sizeof(T) <= kPieceBytes) {
    fill([&](const std::uint8_t* segment) HWY_ATTR {
      return minimum_at<T>(segment, width, find_first(tag, segment, width, least_value(tag, segment, width)));
    });
  } else {
    fill([&](const std::uint8_t* segment) HWY_ATTR { return first_minimum(tag, segment, width); });
  }
}

template <class T>
void find_minima_of(Bytes data, std::size_t width, Minimum<T>* minima) {
  const std::size_t count = data.size() / sizeof(T);
  const std::size_t whole = count / width;
  find_whole_minima<T>(data.data(), width, {minima, whole});
  if (const std::size_t rest = count % width; rest > 0) {
    find_whole_minima<T>(data.last(rest * sizeof(T)).data(), rest, {minima + whole, 1});
  }
}

// The compiler vectorises these two for each instruction set.

template <class T>
bool spread_minima_of(Bytes data, std::size_t width, const Minimum<T>* minima, bool subtract,
                      std::uint8_t* HWY_RESTRICT out) {
  const std::size_t count = data.size() / sizeof(T);
  T overflows = 0;
  for (std::size_t first = 0; first < count; first += width) {
    const T least = minima++->value;
    const std::size_t end = std::min(first + width, count);
    if (!subtract) {
      for (std::size_t i = first; i < end; ++i) set_element(out, i, least);
      continue;
    }
    for (std::size_t i = first; i < end; ++i) {
      const T value = element_at<T>(data.data(), i);
      set_element(out, i, excess(value, least));
      overflows = excess_overflows(value, least) ? 1 : overflows;
    }
  }
  return overflows == 0;
}

template <class T>
void lower_elements_of(WritableBytes least, const std::uint8_t* row) {
  for (std::size_t i = 0; i < least.size() / sizeof(T); ++i) {
    set_element(least.data(), i, lesser(element_at<T>(least.data(), i), element_at<T>(row, i)));
  }
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
void find(Element element, Bytes data, std::uint32_t width, void* minima) {
  with_type(element, [&]<class T>(T /*type*/) { find_minima_of(data, width, static_cast<Minimum<T>*>(minima)); });
}

bool spread(Element element, Bytes data, std::uint32_t width, const void* minima, bool subtract, std::uint8_t* out) {
  return with_type(element, [&]<class T>(T /*type*/) {
    return spread_minima_of(data, width, static_cast<const Minimum<T>*>(minima), subtract, out);
  });
}

void fold(Element element, WritableBytes least, const std::uint8_t* row) {
  with_type(element, [&]<class T>(T /*type*/) { lower_elements_of<T>(least, row); });
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::reductions::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::reductions {

HWY_EXPORT(find);
HWY_EXPORT(spread);
HWY_EXPORT(fold);

void find_minima(Element element, Bytes data, std::uint32_t width, void* minima) {
  HWY_DYNAMIC_DISPATCH(find)(element, data, width, minima);
}

bool spread_minima(Element element, Bytes data, std::uint32_t width, const void* minima, bool subtract,
                   std::uint8_t* out) {
  return HWY_DYNAMIC_DISPATCH(spread)(element, data, width, minima, subtract, out);
}

void lower_elements(Element element, WritableBytes least, const std::uint8_t* row) {
  HWY_DYNAMIC_DISPATCH(fold)(element, least, row);
}

}  // namespace minima::reductions
#endif
