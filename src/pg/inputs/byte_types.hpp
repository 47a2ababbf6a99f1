// The types that stand for byte vectors: bytea, integer[], bigint, bit and bit varying.
#pragma once

#include <optional>

#include "core/bytes.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

bool is_byte_type(Oid type);

// A value's bytes, as to_bytes() gives them, in the current memory context. Returns nullopt for an array that contains
// NULL.
std::optional<Bytes> bytes_of_value(Datum value, Oid type);

// For a type that is not a byte type: a hint that says how to convert it without loss.
const char* conversion_to_bytes(Oid type);

}  // namespace minima::pg
