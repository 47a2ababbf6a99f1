// The definition of the reductions as plain loops. The fast code must give the same bits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include "core/reductions/minimum.hpp"

namespace minima::reductions::reference {

template <class T>
bool before(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

template <class T>
std::vector<Minimum<T>> minima(std::span<const T> data, std::size_t width) {
  std::vector<Minimum<T>> result;
  for (std::size_t first = 0; first < data.size(); first += width) {
    const std::span<const T> segment = data.subspan(first, std::min(width, data.size() - first));
    const auto least = std::ranges::min_element(segment, before<T>);
    result.push_back({.value = *least, .position = static_cast<std::uint32_t>(least - segment.begin())});
  }
  return result;
}

template <class T>
std::vector<T> broadcast(std::span<const T> data, std::size_t width) {
  const std::vector<Minimum<T>> least = minima(data, width);
  std::vector<T> result(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) result[i] = least[i / width].value;
  return result;
}

// The result stops before the first element whose excess overflows.
template <class T>
std::vector<T> excess(std::span<const T> data, std::size_t width) {
  std::vector<T> result = broadcast(data, width);
  for (std::size_t i = 0; i < data.size(); ++i) {
    using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;
    const Wide difference = Wide{data[i]} - Wide{result[i]};
    if (difference > std::numeric_limits<T>::max() && std::isfinite(data[i]) && std::isfinite(result[i])) {
      result.resize(i);
      break;
    }
    result[i] = std::isnan(difference) ? std::numeric_limits<T>::quiet_NaN() : static_cast<T>(difference);
  }
  return result;
}

template <class T>
std::vector<T> columns(std::span<const T> data, std::size_t width) {
  std::vector<T> result(data.begin(), data.begin() + static_cast<std::ptrdiff_t>(std::min(width, data.size())));
  for (std::size_t i = 0; i < data.size(); ++i) {
    T& least = result[i % width];
    if (before(data[i], least) || (data[i] == least && std::signbit(data[i]))) least = data[i];
    if (std::isnan(least)) least = std::numeric_limits<T>::quiet_NaN();
  }
  return result;
}

}  // namespace minima::reductions::reference
