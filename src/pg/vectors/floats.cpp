#include "pg/vectors/floats.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "pg/arguments.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

template <Plain T>
std::span<const T> components_of(Datum array, const Label& what) {
  if (const std::optional<Array<T>> whole = array_of_datum<T>(array)) return whole->elements;
  throw Error(Failure::bad_data, fmt::format("{} contains NULL", what()));
}

template <class T, class Convert>
vectors::FloatVector converted(std::span<const T> numbers, const Convert& convert) {
  const NewArray<double> wide(numbers.size());
  std::ranges::transform(numbers, wide.elements.begin(), convert);
  return {bytes_of<double>(wide.elements), Element::float64};
}

vectors::FloatVector floats_of_bigints(Datum array, const Label& what) {
  return converted(components_of<std::int64_t>(array, what), [&](std::int64_t number) {
    const auto nearest = static_cast<double>(number);
    if (nearest < 0x1p63 && static_cast<std::int64_t>(nearest) == number) return nearest;
    throw Error(Failure::bad_data, fmt::format("{} has the component {}, which float64 cannot hold", what(), number),
                "Subtract a common offset, or cast to float8[] to have it rounded.");
  });
}

vectors::FloatVector floats_of_numerics(Datum array, const Label& what) {
  Datum* numbers = nullptr;
  bool* nulls = nullptr;
  int count = 0;
  from_postgres([&] {
    ArrayType* const whole = DatumGetArrayTypeP(array);
    deconstruct_array(whole, ARR_ELEMTYPE(whole), -1, false, TYPALIGN_INT, &numbers, &nulls, &count);
  });
  if (std::count(nulls, nulls + count, true) > 0)
    throw Error(Failure::bad_data, fmt::format("{} contains NULL", what()));
  return converted(std::span<const Datum>(numbers, count), [](Datum number) {
    check_for_interrupts();
    return number_of(number, NUMERICOID);
  });
}

vectors::FloatVector floats_of_text(Datum spelt, const Label& what) {
  char* const own = from_postgres([spelt] { return TextDatumGetCString(spelt); });
  const std::string_view all(own);
  if (all.starts_with("\\x"))
    return {bytes_of_datum(from_postgres([own] { return DirectFunctionCall1(byteain, CStringGetDatum(own)); }))};
  const std::size_t first = all.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || (all[first] != '[' && all[first] != '{')) {
    throw Error(Failure::bad_data, fmt::format("{} is a text that spells no vector", what()),
                "Write it as [1,2] or {1,2}, or cast it to bytea.");
  }
  if (const std::size_t last = all.find_last_not_of(" \t\r\n"); all[first] == '[' && all[last] == ']') {
    own[first] = '{';
    own[last] = '}';
  }
  return floats_of_array(from_postgres([own] { return OidInputFunctionCall(F_ARRAY_IN, own, FLOAT8OID, -1); }),
                         FLOAT8OID, what);
}

}  // namespace

vectors::FloatVector floats_of_array(Datum array, Oid element, const Label& what) {
  const auto exactly = [](auto number) -> double { return number; };
  if (element == FLOAT4OID) return {bytes_of(components_of<float>(array, what)), Element::float32};
  if (element == FLOAT8OID) return {bytes_of(components_of<double>(array, what)), Element::float64};
  if (element == INT2OID) return converted(components_of<std::int16_t>(array, what), exactly);
  if (element == INT4OID) return converted(components_of<std::int32_t>(array, what), exactly);
  return element == INT8OID ? floats_of_bigints(array, what) : floats_of_numerics(array, what);
}

vectors::FloatVector floats_of(Datum value, Oid type, const Label& what) {
  if (type == TEXTOID) return floats_of_text(value, what);
  return floats_of_array(value, from_postgres([type] { return get_element_type(type); }), what);
}

}  // namespace minima::pg
