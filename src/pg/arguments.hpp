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
#include "pg/signature.hpp"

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

// Returns nullopt if the array contains NULL.
template <Plain T>
std::optional<Array<T>> array_of_datum(Datum datum) {
  ArrayType* const value = from_postgres([&] { return DatumGetArrayTypeP(datum); });
  if (array_contains_nulls(value)) return std::nullopt;
  const int count = from_postgres([&] { return ArrayGetNItems(ARR_NDIM(value), ARR_DIMS(value)); });
  return Array<T>{.elements = {reinterpret_cast<const T*>(ARR_DATA_PTR(value)), static_cast<std::size_t>(count)},
                  .dimensions = {ARR_DIMS(value), static_cast<std::size_t>(ARR_NDIM(value))}};
}

// An aggregate's transition state of type internal, which is the first argument of its support functions. Null before
// the first row.
template <class T>
T* aggregate_state(FunctionCallInfo fcinfo) {
  return PG_ARGISNULL(0) ? nullptr : reinterpret_cast<T*>(PG_GETARG_POINTER(0));
}

struct Argument {
  std::string_view name;
  Oid type;  // as declared
  Datum value;
};

// The arguments of a SQL function, by name. Code that serves several functions may ask for an argument that one of them
// lacks, which counts as NULL.
class Arguments {
 public:
  using Name = std::string_view;
  // The first argument of a function NAME_by, which gives the type of the ids. Its value is ignored, and may be NULL.
  static constexpr Name kKey = "key";

  explicit Arguments(FunctionCallInfo fcinfo)
      : call_(fcinfo->flinfo), values_(fcinfo->args), signature_(&signature_of(fcinfo->flinfo->fn_oid)) {}
  // For a call that travels as a value: an index's lookup, a batch job, or a node's search. value_of(parameter) is C
  // code. It is asked for every argument that the function declares, so none can be lost on the way.
  template <class ValueOf>
  Arguments(Oid function, const ValueOf& value_of) : signature_(&signature_of(function)) {
    values_ = from_postgres([&] {
      auto* const values = static_cast<NullableDatum*>(palloc(signature_->size() * sizeof(NullableDatum)));
      std::ranges::transform(*signature_, values, value_of);
      return values;
    });
  }

  [[nodiscard]] std::size_t size() const { return signature_->size(); }
  [[nodiscard]] bool has(Name name) const { return position_of(name) < size(); }
  [[nodiscard]] NullableDatum nullable(Name name) const {
    const std::size_t position = position_of(name);
    return position < size() ? values_[position] : NullableDatum{.value = 0, .isnull = true};
  }
  [[nodiscard]] bool is_null(Name name) const { return nullable(name).isnull; }
  // Whether the caller passed NULL for an argument that needs a value: one whose default is not NULL, except for these.
  [[nodiscard]] bool lacks_a_value(std::initializer_list<Name> optional = {}) const {
    for (std::size_t i = 0; i < size(); ++i) {
      const Parameter& own = (*signature_)[i];
      if (!values_[i].isnull || own.defaults_to_null || own.name == kKey) continue;
      if (std::ranges::find(optional, own.name) == optional.end()) return true;
    }
    return false;
  }

  [[nodiscard]] Datum datum(Name name) const {
    const std::size_t position = position_of(name);
    if (position < size()) return values_[position].value;
    throw Error(Failure::engine, fmt::format("the function has no argument {}", name));
  }
  // The actual type of a polymorphic argument.
  [[nodiscard]] Oid type(Name name) const {
    const int position = static_cast<int>(position_of(name));
    return from_postgres([&] { return get_fn_expr_argtype(call_, position); });
  }
  // For the two vectors of a function that runs for each row, where finding a name would take a good part of its time.
  [[nodiscard]] Argument at(std::size_t position) const {
    const Parameter& own = signature_->at(position);
    return {.name = own.name, .type = own.type, .value = values_[position].value};
  }
  [[nodiscard]] const FmgrInfo& call() const { return *call_; }
  [[nodiscard]] bool is_true(Name name) const {
    const NullableDatum own = nullable(name);
    return !own.isnull && DatumGetBool(own.value);
  }
  [[nodiscard]] std::int64_t bigint(Name name) const { return DatumGetInt64(datum(name)); }
  [[nodiscard]] double float8(Name name) const { return DatumGetFloat8(datum(name)); }
  [[nodiscard]] Bytes bytea(Name name) const { return bytes_of_datum(datum(name)); }
  [[nodiscard]] std::string_view word(Name name) const {
    const Bytes bytes = bytea(name);
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
  }
  [[nodiscard]] std::string text(Name name) const { return std::string(word(name)); }
  [[nodiscard]] std::optional<std::string> text_if_given(Name name) const {
    return is_null(name) ? std::nullopt : std::optional(text(name));
  }

  [[nodiscard]] std::uint32_t int_from(std::int32_t least, Name name) const {
    const std::int32_t value = DatumGetInt32(datum(name));
    if (value < least)
      throw Error(Failure::bad_argument, fmt::format("{} must be at least {}, not {}", name, least, value));
    return static_cast<std::uint32_t>(value);
  }

  template <Plain T>
  [[nodiscard]] Array<T> array(Name name) const {
    const std::optional<Array<T>> value = array_of_datum<T>(datum(name));
    if (!value) throw Error(Failure::bad_argument, fmt::format("{} must not contain NULL", name));
    return *value;
  }

  // Reads an upper bound, which must be at least 0. NULL means no bound, and gives infinity.
  [[nodiscard]] double limit(Name name) const {
    const double value = is_null(name) ? std::numeric_limits<double>::infinity() : float8(name);
    if (std::isnan(value) || value < 0) {
      throw Error(Failure::bad_argument, fmt::format("{} must be at least 0, not {}", name, value),
                  "For no threshold, pass 'infinity'.");
    }
    return std::fabs(value);  // turns -0 into 0
  }

 private:
  [[nodiscard]] std::size_t position_of(Name name) const {
    return static_cast<std::size_t>(std::ranges::find(*signature_, name, &Parameter::name) - signature_->begin());
  }

  FmgrInfo* call_ = nullptr;
  const NullableDatum* values_ = nullptr;
  const FunctionSignature* signature_;
};

}  // namespace minima::pg
