#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "pg/postgres.hpp"

namespace minima::pg {

struct Column {
  std::string_view name;
  Oid type;  // for a domain, its base type
};

// Callbacks that receive the result of a query that was passed as an argument.
struct QueryReader {
  // Called once, before any row.
  std::function<void(std::span<const Column> columns)> begin;
  // Called for each row. What it allocates in the current memory context is freed after the row. If it is null, the
  // query is only analysed, not run.
  std::function<void(std::span<const Datum> values, std::span<const bool> nulls)> row;
  // Called after `begin`. If it returns true the query may get a parallel plan, and `row` then runs in parallel mode.
  std::function<bool()> is_parallel_safe = [] { return true; };
  // Called after `begin`, with the analysed query. If it returns true, the caller has the rows from elsewhere. The
  // query is then started, which checks the privileges, but not run.
  std::function<bool(Query* query)> is_served = nullptr;
};

// Runs one SELECT, TABLE or VALUES read-only, with the caller's snapshot, privileges and row security. `name` is the
// SQL argument that holds the query, for messages.
void read_query(const char* name, const std::string& sql, const QueryReader& reader);

std::string type_name(Oid type);

// Throws unless the query has exactly `count` columns. For the message, `name` is the SQL argument that holds the
// query, and `wanted` describes the columns.
void require_columns(const char* name, std::span<const Column> columns, std::size_t count, const char* wanted,
                     const char* hint = "");
void require_integers(const char* name, std::span<const Column> columns, const char* hint = "");

inline bool is_integer(Oid type) { return type == INT2OID || type == INT4OID || type == INT8OID; }

inline std::int64_t integer_of(Datum value, Oid type) {
  if (type == INT2OID) return DatumGetInt16(value);
  return type == INT4OID ? DatumGetInt32(value) : DatumGetInt64(value);
}

inline bool is_number(Oid type) {
  return is_integer(type) || type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID;
}

double number_of(Datum value, Oid type);

}  // namespace minima::pg
