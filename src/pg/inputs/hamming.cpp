// hamming_distance, in all its types.
#include <algorithm>
#include <array>
#include <charconv>
#include <functional>

#include "pg/inputs/byte_types.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

struct Hash {
  Bytes bytes;
  std::uint64_t length;
  const char* unit;
};

// A byte for each digit, so that their number may be odd.
Hash hash_of_hex(std::string_view text, Arguments::Name name) {
  if (text.starts_with("\\x") || text.starts_with("0x")) text.remove_prefix(2);
  const NewBytea digits(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::from_chars(&text[i], &text[i] + 1, digits.bytes[i], 16).ec == std::errc()) continue;
    throw Error(Failure::bad_data, fmt::format("{} is a text that is not all hex digits", name),
                "To compare the characters themselves, pass convert_to(x, 'UTF8').");
  }
  return {.bytes = digits.bytes, .length = text.size(), .unit = "hex digits"};
}

Hash hash_argument(const Arguments& arguments, std::size_t position) {
  auto [name, type, value] = arguments.at(position);
  if (type == BYTEAOID) {
    const Bytes bytes = vector_argument(arguments, position, Reading::hash);
    return {.bytes = bytes, .length = bytes.size(), .unit = "bytes"};
  }
  if (type == TEXTOID) return hash_of_hex(arguments.word(name), name);
  if (type == FLOAT8OID) {  // inputs.sql says why
    value = as_integer_hash(DatumGetFloat8(value), [own = name] { return std::string(own); });
    type = INT4OID;
  }
  const Bytes bytes = bytes_of_value(value, type).value_or(Bytes());
  return {.bytes = bytes, .length = bits_in(bytes, type), .unit = "bits"};
}

std::uint64_t differing_bits(Bytes a, Bytes b) {
  std::uint64_t bits = 0;
  for (std::size_t done = 0; done < a.size();) {
    check_for_interrupts();
    alignas(std::uint64_t) std::array<std::uint8_t, 512> differing;  // NOLINT(*-member-init): it is written first
    const Bytes piece = a.subspan(done, std::min(differing.size(), a.size() - done));
    std::ranges::transform(piece, b.subspan(done), differing.begin(), std::bit_xor());
    bits += pg_popcount(reinterpret_cast<const char*>(differing.data()), static_cast<int>(piece.size()));
    done += piece.size();
  }
  return bits;
}

}  // namespace

MINIMA_FUNCTION(hamming_distance) {
  const Arguments arguments(fcinfo);
  const Hash a = hash_argument(arguments, 0);
  const Hash b = hash_argument(arguments, 1);
  if (a.length != b.length) {
    throw Error(Failure::bad_data, fmt::format("a has {} {}, but b has {}", a.length, a.unit, b.length),
                arguments.at(0).type == BYTEAOID ? "minima.slice_distance() compares vectors of different lengths."
                                                 : "Hashes must have the same length, with their leading zeros.");
  }
  return Float8GetDatum(static_cast<double>(differing_bits(a.bytes, b.bytes)));
}

}  // namespace minima::pg
