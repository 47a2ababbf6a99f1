#include "core/elements.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/names.hpp"

namespace minima {
namespace {

constexpr std::array<std::string_view, 4> kNames{"uint8", "int32", "float32", "float64"};

template <class T>
bool fits(double number) {
  if constexpr (std::is_integral_v<T>) {
    return number >= std::numeric_limits<T>::min() && number <= std::numeric_limits<T>::max() &&
           number == std::trunc(number);
  } else {
    return std::isinf(static_cast<T>(number)) == std::isinf(number);
  }
}

template <class T>
Error does_not_fit(double number, std::size_t index, std::string_view what) {
  const auto most = +std::numeric_limits<T>::max();
  return {Failure::bad_data,
          fmt::format("the value {} at position {} of {} does not fit {}", number, index, what, name_of(kElementOf<T>)),
          fmt::format("{} holds {} from {} to {}.", name_of(kElementOf<T>),
                      std::is_integral_v<T> ? "whole numbers" : "numbers", +std::numeric_limits<T>::lowest(), most)};
}

}  // namespace

Element element_named(std::string_view name) { return choose<Element>("element", name, kNames); }

std::string_view name_of(Element element) { return kNames.at(static_cast<std::size_t>(element)); }

std::uint32_t count_elements(Bytes data, Element element, std::string_view what) {
  const std::size_t size = size_of(element);
  if (data.size() % size != 0) {
    throw Error(
        Failure::bad_data,
        fmt::format("{} has {} bytes, which is no whole number of {} elements", what, data.size(), name_of(element)),
        fmt::format("Each takes {} bytes. minima.pack() makes such a bytea from an array.", size));
  }
  return static_cast<std::uint32_t>(data.size() / size);
}

void pack_elements(std::span<const double> numbers, Element element, std::string_view what, WritableBytes out) {
  with_type(element, [&]<class T>(T /*type*/) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (!fits<T>(numbers[i])) throw does_not_fit<T>(numbers[i], i, what);
      set_element(out.data(), i, static_cast<T>(numbers[i]));
    }
  });
}

void unpack_elements(Bytes data, Element element, std::span<double> out) {
  with_type(element, [&]<class T>(T /*type*/) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = element_at<T>(data.data(), i);
  });
}

}  // namespace minima
