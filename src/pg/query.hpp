#pragma once

#include <functional>
#include <span>
#include <string>

#include "pg/postgres.hpp"

namespace minima::pg {

// What to do with the result of a query argument.
struct QueryReader {
  // Gets the columns' types, with domains resolved, before any row.
  std::function<void(std::span<const Oid> types)> begin;
  // What it allocates in the current memory context is freed after each row.
  std::function<void(std::span<const Datum> values, std::span<const bool> nulls)> row;
};

// Runs one SELECT, TABLE or VALUES read-only, with the caller's snapshot, privileges and row security.
// `name` is the argument's, for messages.
void read_query(const char* name, const std::string& sql, const QueryReader& reader);

std::string type_name(Oid type);

}  // namespace minima::pg
