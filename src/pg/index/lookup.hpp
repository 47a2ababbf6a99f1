// A value of the type minima._lookup: a call of a function of two vectors, less the one that is the indexed column.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/bytes.hpp"
#include "core/index/messages.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// In the order of the type's columns. From `size` on they are slices_within's arguments.
inline constexpr std::array<std::string_view, 11> kLookupColumns{
    "function",     "value",  "column_is_a", "nulls_first",  "size",  "shift",
    "max_distance", "metric", "lags",        "min_activity", "seeded"};

struct IndexLookup {
  // It points into the current memory context, and checks the arguments as their function does.
  static IndexLookup read(Datum lookup, bool is_ordered);

  // What an ordered scan goes by: nothing where the function gives NULL, and minus infinity where it raises an error.
  // The inner product is negated.
  [[nodiscard]] std::optional<double> distance_of(Bytes row) const;

  index::Question question;
  std::optional<Bytes> value;  // nothing if the function gives NULL for every row
  bool is_valid = true;        // false for a value that is no float vector
};

}  // namespace minima::pg
