// Returns one row, or a set of them, of the function's composite result type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "pg/arguments.hpp"

namespace minima::pg {

// A column's value. Each C++ type stands for one SQL type, so a narrower or unsigned one does not compile.
// NOLINTBEGIN(google-explicit-constructor): a row is written as a list of plain values
struct Value : NullableDatum {
  Value() : NullableDatum{0, true} {}
  Value(bool boolean) : NullableDatum{BoolGetDatum(boolean), false} {}
  Value(std::int32_t integer) : NullableDatum{Int32GetDatum(integer), false} {}
  Value(std::int64_t bigint) : NullableDatum{Int64GetDatum(bigint), false} {}
  Value(double float8) : NullableDatum{Float8GetDatum(float8), false} {}
  Value(ArrayType* array) : NullableDatum{PointerGetDatum(array), false} {}
  Value(std::string_view text);
  Value(const char* text) : Value(std::string_view(text)) {}

  // For a column whose type is known only when the function runs.
  static Value of_datum(Datum datum) { return static_cast<std::int64_t>(datum); }
};
// NOLINTEND(google-explicit-constructor)

// An int[], real[] or float8[] in the current memory context, for the caller to fill.
template <Plain T>
struct NewArray {
  explicit NewArray(std::size_t size);

  // The array, or a copy of it with NULL for each NaN and infinity.
  [[nodiscard]] ArrayType* with_null_unless_finite() const
    requires std::is_floating_point_v<T>;

  ArrayType* array;
  std::span<T> elements;
};

// A bytea in the current memory context, for the caller to fill.
struct NewBytea {
  explicit NewBytea(std::size_t size_bytes);

  Datum datum;
  WritableBytes bytes;
};

inline constexpr std::size_t kMostColumns = 8;
using Row = std::array<Value, kMostColumns>;

class RowSource : public Immovable {
 public:
  virtual std::optional<Row> next() = 0;
};

// The rows that next() gives, until it gives none.
template <class Next>
std::unique_ptr<RowSource> rows_from(Next next) {
  struct Source final : RowSource {
    explicit Source(Next own) : make(std::move(own)) {}
    std::optional<Row> next() override { return make(); }

    Next make;
  };
  return std::make_unique<Source>(std::move(next));
}

template <class Item, class ToRow = std::identity>
std::unique_ptr<RowSource> rows_of(std::vector<Item> items, ToRow to_row = {}) {
  return rows_from([items = std::move(items), to_row, next = std::size_t{0}]() mutable {
    return next < items.size() ? std::optional<Row>(to_row(items[next++])) : std::nullopt;
  });
}

Datum return_null(FunctionCallInfo fcinfo);
Datum return_row(FunctionCallInfo fcinfo, const Row& row);

// The body of a set-returning function. In a select list it returns one row per call, so that a LIMIT can stop it. In
// FROM it materializes all rows. `open` runs on the first call, and may return null for no rows. The source is
// destroyed when the rows end, the query stops asking, or the transaction aborts.
Datum return_rows(FunctionCallInfo fcinfo, const std::function<std::unique_ptr<RowSource>()>& open);
// The same, but without rows if an argument lacks a value.
Datum return_rows(FunctionCallInfo fcinfo, const std::function<std::unique_ptr<RowSource>(const Arguments&)>& open,
                  std::initializer_list<Arguments::Name> optional = {});

// The memory context that lasts as long as the RowSource, for use in `open`. The current context may be reset after the
// first row.
MemoryContext rows_context(FunctionCallInfo fcinfo);

}  // namespace minima::pg
