// to_bytes, chromaprint and hamming_distance.
#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>

#include "core/inputs/chromaprint.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/inputs/hamming.hpp"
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

MINIMA_FUNCTION(hamming_distance) {
  const Arguments arguments(fcinfo);
  const Bytes a = arguments.bytea("a");
  const Bytes b = arguments.bytea("b");
  if (a.size() != b.size()) {
    throw Error(Failure::bad_data, fmt::format("a has {} bytes, but b has {}", a.size(), b.size()),
                "minima.slice_distance() compares vectors of different lengths.");
  }
  return Float8GetDatum(static_cast<double>(differing_bits(a, b)));
}

}  // namespace minima::pg
