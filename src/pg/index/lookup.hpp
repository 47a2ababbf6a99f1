// A lookup describes a call of a function of two vectors. It is a row of kLookupColumns, followed by the function's
// arguments after the two vectors, under their own names. So its columns differ from one function to the next. It
// passes as a minima._lookup, but like every row it names its true type, and is read by that.
#pragma once

#include <array>
#include <optional>

#include "core/bytes.hpp"
#include "core/index/messages.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// The function's name, the vector that is not the indexed column, whether that column comes first, and the order's.
inline constexpr std::array kLookupColumns{"function", "value", "column_is_a", "nulls_first"};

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
