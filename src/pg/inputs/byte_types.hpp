// The types that stand for byte vectors: bytea, integer[], integer, bigint, bit and bit varying.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/bytes.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

bool is_byte_type(Oid type);

// A value's bytes, as to_bytes() gives them, in the current memory context. Returns nullopt for an array that contains
// NULL.
std::optional<Bytes> bytes_of_value(Datum value, Oid type);

// The number of bits in a value that bytes_of_value() has given as `bytes`.
std::uint64_t bits_in(Bytes bytes, Oid type);

// A hash that came as a wider number, for comparing it with an integer. Throws if it needs more than 32 bits, with or
// without a sign; `what` gives its name.
Datum as_integer_hash(double hash, const std::function<std::string()>& what);

// An argument of hamming_distance(), in the current memory context. Two can be compared if their lengths are equal.
struct Hash {
  Bytes bytes;
  std::uint64_t length;
  const char* unit;

  static Hash of_bytes(Bytes bytes) { return {.bytes = bytes, .length = bytes.size(), .unit = "bytes"}; }
  static Hash of(Datum value, Oid type, std::string_view name);
};

// For a type that is not a byte type: a hint that says how to convert it without loss.
const char* conversion_to_bytes(Oid type);

}  // namespace minima::pg
