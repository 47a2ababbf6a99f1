// Reads queries as pgRouting does: the wanted columns are found by name, and all others are ignored.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pg/query.hpp"

namespace minima::pg {

struct WantedColumn {
  enum class Kind : std::uint8_t {
    integer,
    integers,  // an array of them
    number,
    text,
  };
  enum class Need : std::uint8_t {
    required,
    optional,
    unless_misnamed,  // optional, but another column whose name starts so is an error
    nullable,         // optional, and may hold NULL
  };

  std::string_view name;
  Kind kind;
  Need need = Need::required;
};

struct NamedQuery {
  const char* name;  // of the SQL argument that holds the query
  const char* hint;  // for a missing column
  std::span<const WantedColumn> columns;
  bool passes_nulls = false;                              // if false, a NULL is an error that names its row
  std::function<bool(Query* query)> is_served = nullptr;  // as for a QueryReader
};

// The position and type of a wanted column in the query's result. One that is missing has no type.
struct Field {
  std::size_t position;
  Oid type;
};

// A row of the result. Its functions take an index into NamedQuery::columns.
struct NamedRow {
  std::span<const Field> fields;
  std::span<const Datum> values;
  std::span<const bool> nulls;

  [[nodiscard]] bool has(std::size_t i) const { return i < fields.size() && OidIsValid(fields[i].type); }
  [[nodiscard]] bool is_null(std::size_t i) const { return nulls[fields[i].position]; }
  [[nodiscard]] std::int64_t integer(std::size_t i) const {
    return integer_of(values[fields[i].position], fields[i].type);
  }
  [[nodiscard]] double number(std::size_t i) const { return number_of(values[fields[i].position], fields[i].type); }
  // Without the blanks that pad a char(n).
  [[nodiscard]] std::string string(std::size_t i) const;
  // Empty if the array contains NULL.
  [[nodiscard]] std::vector<std::int64_t> integers(std::size_t i) const;
};

void read_by_name(const NamedQuery& query, const std::string& sql, const std::function<void(const NamedRow&)>& take);

}  // namespace minima::pg
