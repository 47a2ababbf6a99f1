#include "pg/inputs/byte_types.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "core/elements.hpp"
#include "pg/arguments.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/pgvector.hpp"

namespace minima::pg {
namespace {

// A byte for each digit, so that their number may be odd.
Hash hash_of_hex(Bytes spelt, std::string_view name) {
  std::string_view text(reinterpret_cast<const char*>(spelt.data()), spelt.size());
  if (text.starts_with("\\x") || text.starts_with("0x")) text.remove_prefix(2);
  const NewBytea digits(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (std::from_chars(&text[i], &text[i] + 1, digits.bytes[i], 16).ec == std::errc()) continue;
    throw Error(Failure::bad_data, fmt::format("{} is a text that is not all hex digits", name),
                "To compare the characters themselves, pass convert_to(x, 'UTF8').");
  }
  return {.bytes = digits.bytes, .length = text.size(), .unit = "hex digits"};
}

}  // namespace

bool is_byte_type(Oid type) {
  return type == BYTEAOID || type == INT4ARRAYOID || type == INT4OID || type == INT8OID || type == BITOID ||
         type == VARBITOID;
}

std::optional<Bytes> bytes_of_value(Datum value, Oid type) {
  if (type == BYTEAOID) return bytes_of_datum(value);
  if (type == INT4ARRAYOID) {
    const auto items = array_of_datum<std::int32_t>(value);
    return items ? std::optional(bytes_of(items->elements)) : std::nullopt;
  }
  if (type == INT4OID || type == INT8OID) {
    const NewBytea made(type == INT4OID ? sizeof(std::int32_t) : sizeof(std::int64_t));
    std::ranges::reverse_copy(bytes_of(std::span<const Datum>(&value, 1)).first(made.bytes.size()), made.bytes.begin());
    return made.bytes;
  }
  // A bit string is its length and then the bits, most significant first. PostgreSQL keeps the last byte's unused bits
  // zero.
  return bytes_of_datum(value).subspan(VARBITHDRSZ);
}

std::uint64_t bits_in(Bytes bytes, Oid type) {
  if (type != BITOID && type != VARBITOID) return bytes.size() * 8;
  return element_at<std::uint32_t>(bytes.data() - VARBITHDRSZ, 0);
}

Datum as_integer_hash(double hash, const std::function<std::string()>& what) {
  if (hash >= -0x1p31 && hash < 0x1p32 && hash == std::trunc(hash))
    return Int32GetDatum(static_cast<std::int32_t>(static_cast<std::int64_t>(hash)));
  throw Error(Failure::bad_data,
              fmt::format("{} does not fit 32 bits, but is compared with an integer, which is a hash of 32", what()),
              "If both are hashes of 64 bits, cast the integer to bigint.");
}

Hash Hash::of(Datum value, Oid type, std::string_view name) {
  if (type == BYTEAOID) return of_bytes(bytes_of_datum(value));
  if (type == TEXTOID) return hash_of_hex(bytes_of_datum(value), name);
  if (type == FLOAT8OID) {  // inputs.sql says why
    value = as_integer_hash(DatumGetFloat8(value), [name] { return std::string(name); });
    type = INT4OID;
  }
  const Bytes bytes = bytes_of_value(value, type).value_or(Bytes());
  return {.bytes = bytes, .length = bits_in(bytes, type), .unit = "bits"};
}

const char* conversion_to_bytes(Oid type) {
  if (type == INT8ARRAYOID)
    return "For items of 32 bits without a sign, as fpcalc prints them, select minima.pack(x, 'uint32').";
  if (type == INT2ARRAYOID)
    return "Select minima.pack(x, 'uint8') for values from 0 to 255, and else minima.pack(x, 'int16').";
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
