// hamming_distance, in all its types.
#include <algorithm>
#include <array>
#include <functional>

#include "pg/inputs/byte_types.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

Hash hash_argument(const Arguments& arguments, std::size_t position) {
  const Argument own = arguments.at(position);
  if (own.type == BYTEAOID) return Hash::of_bytes(vector_argument(arguments, position, Reading::hash));
  return Hash::of(own.value, own.type, own.name);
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
