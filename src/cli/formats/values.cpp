#include "cli/formats/values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "cli/formats/rows.hpp"

namespace minima::cli {
namespace {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

std::size_t count_of(const Value& value) { return value.bytes.size() / value.element.bytes; }

template <class T>
T element_at(const Value& value, std::size_t index) {
  std::array<char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), &value.bytes[index * sizeof(T)], sizeof(T));
  if (value.element.big_endian) std::reverse(bytes.begin(), bytes.end());
  T number{};
  std::memcpy(&number, bytes.data(), sizeof(T));
  return number;
}

double half_value(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  if (exponent == 31) return fraction == 0 ? INFINITY : NAN;
  const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (bits >> 15) != 0 ? -size : size;
}

template <class Signed>
double integer_at(const Value& value, std::size_t index) {
  return value.element.type == 'i' ? static_cast<double>(element_at<Signed>(value, index))
                                   : static_cast<double>(element_at<std::make_unsigned_t<Signed>>(value, index));
}

double number_at(const Value& value, std::size_t index) {
  const bool is_float = value.element.type == 'f';
  switch (value.element.bytes) {
    case 1:
      return integer_at<std::int8_t>(value, index);
    case 2:
      return is_float ? half_value(element_at<std::uint16_t>(value, index)) : integer_at<std::int16_t>(value, index);
    case 4:
      return is_float ? element_at<float>(value, index) : integer_at<std::int32_t>(value, index);
    default:
      return is_float ? element_at<double>(value, index) : integer_at<std::int64_t>(value, index);
  }
}

template <class Float>
Float finite_at(const Value& value, std::size_t index) {
  const double number = number_at(value, index);
  const auto rounded = static_cast<Float>(number);
  if (!std::isfinite(rounded))
    throw BadFile(fmt::format("it holds {}, which is not a finite float{}", number, 8 * sizeof(Float)));
  return rounded;
}

// Fingerprints' items are signed in some programs and unsigned in others.
std::int32_t item_at(const Value& value, std::size_t index) {
  const double number = number_at(value, index);
  if (number != std::floor(number) || number < std::numeric_limits<std::int32_t>::min() ||
      number > std::numeric_limits<std::uint32_t>::max()) {
    throw BadFile(fmt::format("it holds {}, which is not an integer of 32 bits", number));
  }
  return static_cast<std::int32_t>(static_cast<std::int64_t>(number));
}

template <class Number>
std::string list_text(const Value& value, std::string_view brackets, Number (*number)(const Value&, std::size_t)) {
  std::string text(1, brackets[0]);
  std::array<char, 32> digits{};
  for (std::size_t i = 0, count = count_of(value); i < count; ++i) {
    if (i != 0) text += ',';
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number(value, i)).ptr);
  }
  return text + brackets[1];
}

std::string stored_bytes(const Value& value) {
  if (value.kind == Kind::floats) {
    const std::size_t count = count_of(value);
    check_vector_size(count * sizeof(float));
    std::string bytes(count * sizeof(float), 0);
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = finite_at<float>(value, i);
      std::memcpy(&bytes[i * sizeof number], &number, sizeof number);
    }
    return bytes;
  }
  check_vector_size(value.bytes.size());
  std::string bytes(value.bytes);
  const std::size_t size = value.element.bytes;
  if (size > 1 && value.element.big_endian != (size == sizeof(std::uint64_t))) {
    for (std::size_t at = 0; at < bytes.size(); at += size) std::reverse(&bytes[at], &bytes[at + size]);
  }
  return bytes;
}

std::string bytea_text(std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(2 + (2 * bytes.size()), 'x');
  text[0] = '\\';
  char* const digits = &text[2];
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    digits[2 * i] = kDigits[static_cast<unsigned char>(bytes[i]) / 16];
    digits[(2 * i) + 1] = kDigits[static_cast<unsigned char>(bytes[i]) % 16];
  }
  return text;
}

bool is_one_integer(const Value& value) { return value.element.bytes >= 4 && count_of(value) == 1; }

// The highest bit first.
std::string bits_text(const Value& value, std::size_t wanted_bits) {
  if (value.element.type == 'b') return std::string(value.bytes);
  std::string bytes = stored_bytes(value);
  if (is_one_integer(value) && value.element.bytes == 4) std::reverse(bytes.begin(), bytes.end());
  std::string bits;
  for (const char byte : bytes) {
    for (int bit = 7; bit >= 0; --bit) bits += (byte >> bit & 1) != 0 ? '1' : '0';
  }
  if (wanted_bits == 0 || bits.size() == wanted_bits) return bits;
  // A number may have more bits than it needs, which repeat its sign.
  if (is_one_integer(value) && bits.size() > wanted_bits) {
    const std::size_t spare = bits.size() - wanted_bits;
    if (bits.find('1') >= spare || (value.element.type == 'i' && bits.find('0') > spare)) return bits.substr(spare);
  }
  // Bytes end with zeros, as minima.to_bytes and numpy.packbits fill them.
  if (bytes.size() == (wanted_bits + 7) / 8 && bits.find('1', wanted_bits) == std::string::npos)
    return bits.substr(0, wanted_bits);
  throw BadFile(fmt::format("it holds {} bits, but the column takes {}", bits.size(), wanted_bits));
}

std::string integer_text(const Value& value, std::size_t bits) {
  const std::string digits = bits_text(value, bits);
  std::uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, 2);
  return std::to_string(bits == 32 ? static_cast<std::int32_t>(number) : static_cast<std::int64_t>(number));
}

void check_fit(const DataColumn& column, const Value& value) {
  const bool is_numbers = value.element.type != 'x' && value.kind != Kind::fingerprints;
  const char* wanted = nullptr;
  if (column.holds_floats() && !is_numbers) wanted = "numbers, such as [1,2]";
  if (column.holds_hashes() && (value.kind == Kind::floats || value.kind == Kind::fingerprints)) wanted = "hashes";
  if (column.form == DataColumn::Form::items && value.element.type == 'x') wanted = "integers, such as [1,2]";
  if (wanted != nullptr)
    throw BadFile(fmt::format("it holds {}, but the column takes {}", words_for(value.kind), wanted));
}

}  // namespace

Kind kind_of(const Element& element) {
  if (element.type == 'x') return Kind::bytes;
  if (element.type == 'u' && element.bytes == 1) return Kind::uint8;
  return element.type == 'f' || element.bytes <= 2 ? Kind::floats : Kind::bytes;
}

DataColumn DataColumn::of(std::string_view type, int modifier) {
  if (type == "bytea") return {Form::bytea};
  if (type == "_float4") return {Form::floats};
  if (type == "_float8") return {Form::doubles};
  if (type == "vector" || type == "halfvec") return {Form::pgvector};
  if (type == "_int4") return {Form::items};
  if (type == "int4") return {Form::integer, 32};
  if (type == "int8") return {Form::integer, 64};
  if (type == "bit") return {Form::bits, static_cast<std::size_t>(std::max(modifier, 0))};
  return {type == "varbit" ? Form::bits : Form::other};
}

std::string text_for(const DataColumn& column, const Value& value) {
  check_fit(column, value);
  switch (column.form) {
    case DataColumn::Form::floats:
      return list_text(value, "{}", finite_at<float>);
    case DataColumn::Form::doubles:
      return list_text(value, "{}", finite_at<double>);
    case DataColumn::Form::pgvector:
      return list_text(value, "[]", finite_at<float>);
    case DataColumn::Form::items:
      return list_text(value, "{}", item_at);
    case DataColumn::Form::integer:
      return integer_text(value, column.bits);
    case DataColumn::Form::bits:
      return bits_text(value, column.bits);
    default:
      return bytea_text(stored_bytes(value));
  }
}

}  // namespace minima::cli
