// The types of number that a vector can hold.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "core/bytes.hpp"

namespace minima {

static_assert(std::endian::native == std::endian::little, "elements are stored as the processor holds them");

enum class Element : std::uint8_t { uint8, int32, float32, float64 };

// An unknown name is an error.
Element element_named(std::string_view name);
std::string_view name_of(Element element);

// Returns visit(T{}), with T the element's C++ type.
template <class Visit>
decltype(auto) with_type(Element element, const Visit& visit) {
  if (element == Element::uint8) return visit(std::uint8_t{});
  if (element == Element::int32) return visit(std::int32_t{});
  if (element == Element::float32) return visit(float{});
  return visit(double{});
}

template <class T>
inline constexpr Element kElementOf = [] {
  if (std::is_integral_v<T>) return sizeof(T) == 1 ? Element::uint8 : Element::int32;
  return sizeof(T) == 4 ? Element::float32 : Element::float64;
}();

inline std::size_t size_of(Element element) {
  return with_type(element, [](auto zero) { return sizeof zero; });
}

// The number of elements of `size` bytes in `data`. Throws if there are bytes left over; the message calls the element
// type `name` and the data `what`.
std::uint32_t count_elements(Bytes data, std::size_t size, std::string_view name, std::string_view what);
inline std::uint32_t count_elements(Bytes data, Element element, std::string_view what) {
  return count_elements(data, size_of(element), name_of(element), what);
}

// Uses memcpy, since a bytea's contents may be unaligned.
template <class T>
T element_at(const std::uint8_t* data, std::size_t index) {
  T value{};
  std::memcpy(&value, data + (index * sizeof(T)), sizeof value);
  return value;
}

template <class T>
void set_element(std::uint8_t* data, std::size_t index, T value) {
  std::memcpy(data + (index * sizeof(T)), &value, sizeof value);
}

}  // namespace minima
