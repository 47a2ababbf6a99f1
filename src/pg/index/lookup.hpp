// A value of the type minima._lookup. It describes a call of a function of two vectors: the function's name, and all
// its arguments except the indexed column.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/bytes.hpp"
#include "core/index/messages.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// The names of the type's columns, in order. From `size` on they are the functions' arguments of those names.
inline constexpr std::array<std::string_view, 12> kLookupColumns{
    "function",     "value",  "column_is_a", "nulls_first",  "size",   "shift",
    "max_distance", "metric", "lags",        "min_activity", "seeded", "seconds"};

struct IndexLookup {
  // Checks the arguments as the named function would. The result points into the current memory context.
  static IndexLookup read(Datum lookup, bool is_ordered);

  // The sort key of an ordered scan. It is nullopt where the function would return NULL, and minus infinity where the
  // two do not fit each other. The inner product is negated.
  [[nodiscard]] std::optional<double> distance_of(Bytes row) const;

  index::Question question;
  std::optional<Bytes> value;  // nullopt if no row has a distance
  bool is_valid = true;        // false for a value that is no float vector
};

}  // namespace minima::pg
