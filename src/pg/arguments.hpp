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

// The arguments of a SQL function, by name. The installed SQL may be older than the module, and so lack an optional
// argument. A missing argument counts as NULL, which is right if its default is NULL. For any other default, the C++
// caller must supply it, as with boolean().
class Arguments {
 public:
  using Name = std::string_view;
  // The first argument of a function NAME_by, which gives the type of the ids. Its value is ignored, and may be NULL.
  static constexpr Name kKey = "key";

  explicit Arguments(FunctionCallInfo fcinfo)
      : call_(fcinfo->flinfo), values_(fcinfo->args), signature_(&signature_of(fcinfo->flinfo->fn_oid)) {}
  // For arguments that are stored in a value, such as an index lookup. These have neither types nor a call.
  Arguments(std::span<const NullableDatum> values, const FunctionSignature& signature)
      : values_(values.data()), signature_(&signature) {}

  [[nodiscard]] bool has(Name name) const { return position_of(name) < signature_->names.size(); }
  [[nodiscard]] NullableDatum nullable(Name name) const {
    const std::size_t position = position_of(name);
    return position < signature_->names.size() ? values_[position] : NullableDatum{.value = 0, .isnull = true};
  }
  [[nodiscard]] bool is_null(Name name) const { return nullable(name).isnull; }
  // Whether the caller passed NULL for an argument other than these.
  [[nodiscard]] bool any_null_but(std::initializer_list<Name> optional) const {
    for (std::size_t i = 0; i < signature_->names.size(); ++i) {
      const Name name = signature_->names[i];
      if (values_[i].isnull && name != kKey && std::ranges::find(optional, name) == optional.end()) return true;
    }
    return false;
  }

  [[nodiscard]] Datum datum(Name name) const {
    const std::size_t position = position_of(name);
    if (position < signature_->names.size()) return values_[position].value;
    throw Error(Failure::engine, fmt::format("the installed function lacks the argument {}", name),
                "Run ALTER EXTENSION pg_minima UPDATE.");
  }
  // The actual type of a polymorphic argument.
  [[nodiscard]] Oid type(Name name) const {
    const int position = static_cast<int>(position_of(name));
    return from_postgres([&] { return get_fn_expr_argtype(call_, position); });
  }
  // For the two vectors of a function that runs for each row, where finding a name would take a good part of its time.
  [[nodiscard]] Argument at(std::size_t position) const {
    return {
        .name = signature_->names.at(position), .type = signature_->types[position], .value = values_[position].value};
  }
  [[nodiscard]] const FmgrInfo& call() const { return *call_; }
  [[nodiscard]] bool boolean(Name name, bool by_default) const {
    return has(name) ? DatumGetBool(datum(name)) : by_default;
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
    return static_cast<std::size_t>(std::ranges::find(signature_->names, name) - signature_->names.begin());
  }

  FmgrInfo* call_ = nullptr;
  const NullableDatum* values_;
  const FunctionSignature* signature_;
};

}  // namespace minima::pg
