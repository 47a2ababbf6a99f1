#include "pg/inputs/byte_types.hpp"

#include <algorithm>
#include <cstdint>

#include "pg/arguments.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/pgvector.hpp"

namespace minima::pg {

bool is_byte_type(Oid type) {
  return type == BYTEAOID || type == INT4ARRAYOID || type == INT8OID || type == BITOID || type == VARBITOID;
}

std::optional<Bytes> bytes_of_value(Datum value, Oid type) {
  if (type == BYTEAOID) return bytes_of_datum(value);
  if (type == INT4ARRAYOID) {
    const auto items = array_of_datum<std::int32_t>(value);
    return items ? std::optional(bytes_of(items->elements)) : std::nullopt;
  }
  if (type == INT8OID) {
    const NewBytea made(sizeof(std::int64_t));
    std::ranges::reverse_copy(bytes_of(std::span<const Datum>(&value, 1)), made.bytes.begin());
    return made.bytes;
  }
  // A bit string is its length and then the bits, most significant first. PostgreSQL keeps the last byte's unused bits
  // zero.
  return bytes_of_datum(value).subspan(VARBITHDRSZ);
}

const char* conversion_to_bytes(Oid type) {
  if (type == INT8ARRAYOID)
    return "For items of 32 bits without a sign, as fpcalc prints them, select minima.pack(x, 'uint32').";
  if (type == INT2ARRAYOID)
    return "Select minima.pack(x, 'uint8') for values from 0 to 255, and else minima.pack(x, 'int16').";
  if (type == INT4OID) return "Select int4send(x) for its four bytes.";
  if (type == INT2OID) return "Select int2send(x) for its two bytes.";
  if (type == UUIDOID) return "Select uuid_send(x) for its 16 bytes.";
  if (type == NUMERICOID)
    return "For a 64-bit hash without a sign, select (x - (x >= 2::numeric ^ 63)::int * 2::numeric ^ 64)::bigint.";
  if (type == JSONOID || type == JSONBOID) return "For the output of fpcalc -json, select minima.chromaprint(x::text).";
  if (type == FLOAT4ARRAYOID || type == FLOAT8ARRAYOID || is_pgvector(type)) {
    return "Float vectors are for minima.vector_neighbors() and minima.vector_pairs(), by a metric such as cosine.";
  }
  return "decode() turns hex or base64 into bytea, minima.chromaprint() the output of fpcalc, and convert_to() any "
         "text.";
}

}  // namespace minima::pg
