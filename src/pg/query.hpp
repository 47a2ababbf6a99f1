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

// What to do with the result of a query argument.
struct QueryReader {
  // Comes before any row.
  std::function<void(std::span<const Column> columns)> begin;
  // What it allocates in the current memory context is freed after each row. Without it the query is not run.
  std::function<void(std::span<const Datum> values, std::span<const bool> nulls)> row;
  // Asked after `begin`. `row` runs in parallel mode if the query does.
  std::function<bool()> is_parallel_safe = [] { return true; };
};

// Runs one SELECT, TABLE or VALUES read-only, with the caller's snapshot, privileges and row security.
// `name` is the argument's, for messages.
void read_query(const char* name, const std::string& sql, const QueryReader& reader);

std::string type_name(Oid type);

// For queries whose columns count by position. `name` is the argument's, and `wanted` says what the columns are.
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
