#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// The contents of a bytea or text, detoasted into the current memory context if need be.
inline Bytes bytes_of_datum(Datum datum) {
  return from_postgres([datum] {
    const varlena* const value = PG_DETOAST_DATUM_PACKED(datum);
    return Bytes(reinterpret_cast<const std::uint8_t*>(VARDATA_ANY(value)), VARSIZE_ANY_EXHDR(value));
  });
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
  [[nodiscard]] std::int64_t bigint(int i) const { return DatumGetInt64(datum(i)); }
  [[nodiscard]] double float8(int i) const { return DatumGetFloat8(datum(i)); }
  [[nodiscard]] Bytes bytea(int i) const { return bytes_of_datum(datum(i)); }
  [[nodiscard]] std::string text(int i) const {
    const Bytes bytes = bytea(i);
    return {bytes.begin(), bytes.end()};
  }

  [[nodiscard]] std::uint32_t int_from(std::int32_t least, int i, const char* name) const {
    const std::int32_t value = DatumGetInt32(datum(i));
    if (value < least)
      throw Error(Failure::bad_argument, fmt::format("{} must be at least {}, not {}", name, least, value));
    return static_cast<std::uint32_t>(value);
  }

 private:
  [[nodiscard]] const NullableDatum& at(int i) const { return fcinfo_->args[i]; }

  FunctionCallInfo fcinfo_;
};

}  // namespace minima::pg
