#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// The contents of a bytea or text, detoasted into the current memory context if need be.
inline Bytes bytes_of_datum(Datum datum) {
  const auto* value = reinterpret_cast<const varlena*>(DatumGetPointer(datum));
  if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value)) {
    value = from_postgres([datum] { return PG_DETOAST_DATUM_PACKED(datum); });
  }
  return {reinterpret_cast<const std::uint8_t*>(VARDATA_ANY(value)), VARSIZE_ANY_EXHDR(value)};
}

// An array of fixed-size elements without NULLs, in storage order.
template <Plain T>
struct Array {
  std::span<const T> elements;
  std::span<const int> dimensions;
};

// Nothing if it contains NULL.
template <Plain T>
std::optional<Array<T>> array_of_datum(Datum datum) {
  ArrayType* const value = from_postgres([&] { return DatumGetArrayTypeP(datum); });
  if (array_contains_nulls(value)) return std::nullopt;
  const int count = from_postgres([&] { return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value)); });
  return Array<T>{.elements = {reinterpret_cast<const T*>(ARR_DATA_PTR(value)), static_cast<std::size_t>(count)},
                  .dimensions = {ARR_DIMS(value), static_cast<std::size_t>(ARR_NDIM(value))}};
}

// The arguments of a SQL function, by position from 0.
class Arguments {
 public:
  explicit Arguments(FunctionCallInfo fcinfo) : fcinfo_(fcinfo) {}

  [[nodiscard]] bool is_null(int i) const { return at(i).isnull; }
  [[nodiscard]] bool any_null(std::initializer_list<int> positions) const {
    return std::ranges::any_of(positions, [this](int i) { return is_null(i); });
  }

  [[nodiscard]] Datum datum(int i) const { return at(i).value; }
  [[nodiscard]] Oid type(int i) const {
    return from_postgres([&] { return get_fn_expr_argtype(fcinfo_->flinfo, i); });
  }
  [[nodiscard]] bool boolean(int i) const { return DatumGetBool(datum(i)); }
  [[nodiscard]] std::int64_t bigint(int i) const { return DatumGetInt64(datum(i)); }
  [[nodiscard]] double float8(int i) const { return DatumGetFloat8(datum(i)); }
  [[nodiscard]] Bytes bytea(int i) const { return bytes_of_datum(datum(i)); }
  [[nodiscard]] std::string_view word(int i) const {
    const Bytes bytes = bytea(i);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  [[nodiscard]] std::string text(int i) const { return std::string(word(i)); }
  [[nodiscard]] std::optional<std::string> text_if_given(int i) const {
    return is_null(i) ? std::nullopt : std::optional(text(i));
  }

  [[nodiscard]] std::uint32_t int_from(std::int32_t least, int i, const char* name) const {
    const std::int32_t value = DatumGetInt32(datum(i));
    if (value < least)
      throw Error(Failure::bad_argument, fmt::format("{} must be at least {}, not {}", name, least, value));
    return static_cast<std::uint32_t>(value);
  }

  // An aggregate's state of type internal; null before the first row.
  template <class T>
  [[nodiscard]] T* state(int i = 0) const {
    return is_null(i) ? nullptr : reinterpret_cast<T*>(DatumGetPointer(datum(i)));
  }

  template <Plain T>
  [[nodiscard]] Array<T> array(int i, const char* name) const {
    const std::optional<Array<T>> value = array_of_datum<T>(datum(i));
    if (!value) throw Error(Failure::bad_argument, fmt::format("{} must not contain NULL", name));
    return *value;
  }

  // An upper bound, which NULL leaves out.
  [[nodiscard]] double limit(int i, const char* name) const {
    const double value = is_null(i) ? std::numeric_limits<double>::infinity() : float8(i);
    if (std::isnan(value) || value < 0) {
      throw Error(Failure::bad_argument, fmt::format("{} must be at least 0, not {}", name, value),
                  "For no threshold, pass 'infinity'.");
    }
    return std::fabs(value);  // for -0
  }

 private:
  [[nodiscard]] const NullableDatum& at(int i) const { return fcinfo_->args[i]; }

  FunctionCallInfo fcinfo_;
};

}  // namespace minima::pg
