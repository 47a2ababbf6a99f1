// What an index scan looks up. For whole vectors that is its operator's argument. For slices the argument is a row of
// kLookupColumns, followed by the function's arguments after the two vectors, under their own names. So its columns
// differ from one function to the next. It passes as a minima._lookup, but like every row it names its true type, and
// is read by that.
#pragma once

#include <array>
#include <optional>

#include "core/bytes.hpp"
#include "core/index/messages.hpp"
#include "pg/guard.hpp"
#include "pg/index/column.hpp"

namespace minima::pg {

// The function's name, the vector that is not the indexed column, and whether that column comes first.
inline constexpr std::array kLookupColumns{"function", "value", "column_is_a"};

// It points into the memory context in which it was read.
struct IndexLookup {
  static IndexLookup read(const ScanKeyData& key, const IndexedColumn& column);
  // Checks the arguments as the named function would.
  static IndexLookup read_slices(Datum row, bool is_condition);

  // A row's key (core/index/keys.hpp), which is minus infinity if the two do not fit each other.
  [[nodiscard]] double key_of(vectors::FloatVector row) const;

  index::Question question;
  std::optional<Bytes> value{};  // nullopt if no row has a distance
  bool is_valid = true;          // false for a value that the function refuses
  // For pgvector's operators, which alone can give their own distances.
  FmgrInfo* function = nullptr;
  Datum argument = 0;
  ValueType type = ValueType::bytes;
};

}  // namespace minima::pg
