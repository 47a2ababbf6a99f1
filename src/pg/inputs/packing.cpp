// pack and unpack.
#include "core/inputs/packing.hpp"

#include "core/elements.hpp"
#include "pg/arguments.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

MINIMA_FUNCTION(pack) {
  const Arguments arguments(fcinfo);
  const Packing& packing = packing_named(arguments.word("element"));
  const std::span<const double> numbers = arguments.array<double>("elements").elements;
  const NewBytea data(numbers.size() * packing.size_bytes);
  packing.pack(numbers, "elements", data.bytes);
  return data.datum;
}

MINIMA_FUNCTION(unpack) {
  const Arguments arguments(fcinfo);
  const Packing& packing = packing_named(arguments.word("element"));
  const Bytes data = arguments.bytea("data");
  const NewArray<double> numbers(count_elements(data, packing.size_bytes, packing.name, "data"));
  packing.unpack(data, numbers.elements);
  return PointerGetDatum(numbers.array);
}

}  // namespace minima::pg
