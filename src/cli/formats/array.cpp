#include "cli/formats/array.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "cli/streams.hpp"

namespace minima::cli {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

// An element, little-endian.
using ElementBytes = std::array<char, sizeof(double)>;

Kind kind_of(const Element& element) {
  if (element.type == 'u' && element.bytes == 1) return Kind::uint8;
  return element.type == 'f' || element.bytes <= 2 ? Kind::floats : Kind::bytes;
}

// `index` counts through the row with its last axis fastest.
std::uint64_t place_of(const Array& array, std::uint64_t row, std::uint64_t index) {
  if (array.fortran_shape.empty()) {
    return (((row * array.row_elements) + index) * array.element.bytes) + (row * array.gap_bytes);
  }
  std::uint64_t place = 0;
  for (auto axis = array.fortran_shape.rbegin(); axis != array.fortran_shape.rend(); index /= *axis++) {
    place = (place * *axis) + (index % *axis);
  }
  return ((place * array.rows) + row) * array.element.bytes;
}

ElementBytes element_at(const Array& array, std::uint64_t row, std::uint64_t index) {
  ElementBytes bytes{};
  std::memcpy(bytes.data(), &array.data[place_of(array, row, index)], array.element.bytes);
  if (array.element.big_endian) std::reverse(bytes.data(), bytes.data() + array.element.bytes);
  return bytes;
}

template <class T>
T as(const ElementBytes& bytes) {
  T number{};
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

double half_value(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

double number_of(const ElementBytes& bytes, const Element& element) {
  if (element.type == 'u') return as<std::uint16_t>(bytes);
  if (element.type == 'i') return element.bytes == 1 ? as<std::int8_t>(bytes) : as<std::int16_t>(bytes);
  if (element.bytes == 2) return half_value(as<std::uint16_t>(bytes));
  return element.bytes == 4 ? as<float>(bytes) : as<double>(bytes);
}

void append_float(std::string& vector, double value, std::uint64_t row) {
  const auto rounded = static_cast<float>(value);
  if (!std::isfinite(rounded)) throw BadFile(fmt::format("row {} holds {}, which is not a finite float32", row, value));
  vector.append(reinterpret_cast<const char*>(&rounded), sizeof rounded);
}

}  // namespace

void read_array(const Array& array, const std::string& name, const TakeRow& take) {
  const Kind kind = kind_of(array.element);
  const bool of_hashes = kind == Kind::bytes && array.element.bytes == sizeof(std::uint64_t);
  check_vector_size(array.row_elements * (kind == Kind::floats ? sizeof(float) : array.element.bytes));
  if (of_hashes && array.rows == 1 && array.row_elements > 1) {
    warn(fmt::format("{}: its {} integers become one row. If each is a hash, save the array after reshape(-1, 1).",
                     name, array.row_elements));
  }
  std::string vector;
  for (std::uint64_t row = 0; row < array.rows; ++row) {
    vector.clear();
    for (std::uint64_t i = 0; i < array.row_elements; ++i) {
      const ElementBytes bytes = element_at(array, row, i);
      if (kind == Kind::floats) {
        append_float(vector, number_of(bytes, array.element), row);
      } else if (of_hashes) {
        vector.append(bytes.rbegin(), bytes.rend());
      } else {
        vector.append(bytes.data(), array.element.bytes);
      }
    }
    take({row_name(name, row), vector, kind});
  }
}

}  // namespace minima::cli
