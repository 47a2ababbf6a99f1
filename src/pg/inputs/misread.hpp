// Where the checks of core/inputs/misread.hpp apply. They must fail no write and no restore, since rows would be lost.
#pragma once

#include "core/inputs/misread.hpp"
#include "pg/arguments.hpp"

namespace minima::pg {

// The planner's support function gives a call this location if the call is in no query, as in a generated column, a
// constraint or an index. PostgreSQL ignores locations when it compares expressions.
inline constexpr int kOutsideQueries = -2;

// A dump turns this setting off, which tells PostgreSQL's own checks too that it is being restored.
inline bool is_restoring() { return !check_function_bodies; }

// Until ALTER EXTENSION has given a function its support function, no call of it is known to be in a query.
inline bool is_in_query(const FmgrInfo& call) {
  const bool is_marked = call.fn_expr != nullptr && IsA(call.fn_expr, FuncExpr) &&
                         reinterpret_cast<const FuncExpr*>(call.fn_expr)->location == kOutsideQueries;
  return !is_marked && OidIsValid(from_postgres([&call] { return get_func_support(call.fn_oid); }));
}

// The bytea argument of a function of two vectors.
inline Bytes vector_argument(const Arguments& arguments, std::size_t position, Reading reading) {
  const Argument own = arguments.at(position);
  const Bytes bytes = bytes_of_datum(own.value);
  if (is_vector_text(bytes, reading) && !is_restoring() && is_in_query(arguments.call()))
    refuse_vector_text(bytes, reading, own.name);
  return bytes;
}

}  // namespace minima::pg
