// to_bytes and chromaprint.
#include <algorithm>
#include <cstdint>

#include "core/inputs/chromaprint.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

Datum bytea_of(Bytes bytes) {
  const NewBytea copy(bytes.size());
  std::ranges::copy(bytes, copy.bytes.begin());
  return copy.datum;
}

}  // namespace

MINIMA_FUNCTION(to_bytes) {
  const Arguments arguments(fcinfo);
  if (arguments.has("items")) return bytea_of(bytes_of(arguments.array<std::int32_t>("items").elements));
  const bool is_hash = arguments.has("hash");
  return bytea_of(
      bytes_of_value(arguments.datum(is_hash ? "hash" : "bits"), is_hash ? INT8OID : VARBITOID).value_or(Bytes()));
}

MINIMA_FUNCTION(chromaprint) {
  return bytea_of(
      bytes_of<std::uint32_t>(parse_chromaprint(Arguments(fcinfo).word("output"), Interrupts(check_for_interrupts))));
}

}  // namespace minima::pg
