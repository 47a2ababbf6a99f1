#include "core/inputs/packing.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/elements.hpp"
#include "core/error.hpp"
#include "core/names.hpp"

namespace minima {
namespace {

template <class T>
bool fits(double number) {
  if constexpr (std::is_integral_v<T>) {
    return number >= std::numeric_limits<T>::min() && number <= std::numeric_limits<T>::max() &&
           number == std::trunc(number);
  } else {
    return std::isinf(static_cast<double>(static_cast<T>(number))) == std::isinf(number);
  }
}

template <class T>
std::string range_of() {
  if constexpr (std::is_same_v<T, _Float16>) {
    return "numbers from -65504 to 65504";  // g++ 12 has no numeric_limits for it
  } else {
    return fmt::format("{} from {} to {}", std::is_integral_v<T> ? "whole numbers" : "numbers",
                       +std::numeric_limits<T>::lowest(), +std::numeric_limits<T>::max());
  }
}

constexpr std::array<std::string_view, 8> kPackingNames{"uint8",  "int8",    "int16",   "int32",
                                                        "uint32", "float16", "float32", "float64"};

template <class T, std::size_t kPlace>
constexpr Packing packing_of() {
  constexpr auto kPack = [](std::span<const double> numbers, std::string_view what, WritableBytes out) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (!fits<T>(numbers[i])) {
        const std::string_view name = kPackingNames[kPlace];
        throw Error(Failure::bad_data,
                    fmt::format("the value {} at position {} of {} does not fit {}", numbers[i], i, what, name),
                    fmt::format("{} holds {}.", name, range_of<T>()));
      }
      set_element(out.data(), i, static_cast<T>(numbers[i]));
    }
  };
  constexpr auto kUnpack = [](Bytes data, std::span<double> out) {
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = static_cast<double>(element_at<T>(data.data(), i));
  };
  return {.name = kPackingNames[kPlace], .size_bytes = sizeof(T), .pack = kPack, .unpack = kUnpack};
}

constexpr std::array kPackings{packing_of<std::uint8_t, 0>(),  packing_of<std::int8_t, 1>(),
                               packing_of<std::int16_t, 2>(),  packing_of<std::int32_t, 3>(),
                               packing_of<std::uint32_t, 4>(), packing_of<_Float16, 5>(),
                               packing_of<float, 6>(),         packing_of<double, 7>()};

}  // namespace

const Packing& packing_named(std::string_view name) {
  return kPackings.at(place_of_name("element", name, kPackingNames));
}

}  // namespace minima
