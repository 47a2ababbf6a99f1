// pack and unpack.
#include "core/elements.hpp"
#include "pg/arguments.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

MINIMA_FUNCTION(pack) {
  const Arguments arguments(fcinfo);
  const Element element = element_named(arguments.word("element"));
  const std::span<const double> numbers = arguments.array<double>("elements").elements;
  const NewBytea data(numbers.size() * size_of(element));
  pack_elements(numbers, element, "elements", data.bytes);
  return data.datum;
}

MINIMA_FUNCTION(unpack) {
  const Arguments arguments(fcinfo);
  const Element element = element_named(arguments.word("element"));
  const Bytes data = arguments.bytea("data");
  const NewArray<double> numbers(count_elements(data, element, "data"));
  unpack_elements(data, element, numbers.elements);
  return PointerGetDatum(numbers.array);
}

}  // namespace minima::pg
