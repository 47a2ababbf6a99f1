// A digest of a query's rows, by which the proxy checks that its nodes have the same data for a search. It covers only
// the columns that the search reads, and hashes their values rather than their storage: between nodes an enum's OIDs
// differ, and columns may differ in order and width.
#include <algorithm>
#include <vector>

#include "pg/arguments.hpp"
#include "pg/digest.hpp"
#include "pg/inputs/byte_types.hpp"
#include "pg/paths/edges.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

struct UsedColumn {
  std::size_t position;
  Oid type;
  bool is_cost;
};

// A query of two columns is taken to be a corpus, and any other a query of edges. Invalid columns raise no error here,
// since the search will report them.
std::vector<UsedColumn> used_columns(std::span<const Column> columns) {
  if (columns.size() == 2) return {{0, columns[0].type, false}, {1, columns[1].type, false}};
  std::vector<UsedColumn> used;
  for (std::size_t i = 0; i < kEdgeColumns.size(); ++i) {
    const auto column = std::ranges::find(columns, kEdgeColumns.at(i), &Column::name);
    if (column == columns.end()) continue;
    used.push_back({static_cast<std::size_t>(column - columns.begin()), column->type, i >= kIntegerColumns});
  }
  return used;
}

std::uint64_t key_with(std::uint64_t key, Datum value, const UsedColumn& column) {
  const auto with_number = [key]<class T>(T number) {
    return RowDigest::key_of(key, bytes_of<T>(std::span(&number, 1)));
  };
  if (column.is_cost && is_number(column.type)) return with_number(number_of(value, column.type) + 0.0);  // for -0
  if (is_integer(column.type)) return with_number(integer_of(value, column.type));
  return is_byte_type(column.type) ? RowDigest::key_of(key, bytes_of_value(value, column.type).value_or(Bytes())) : key;
}

}  // namespace

MINIMA_FUNCTION(digest) {
  RowDigest digest;
  std::vector<UsedColumn> used;
  const auto begin = [&](std::span<const Column> columns) { used = used_columns(columns); };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    std::uint64_t key = 0;
    for (const UsedColumn& column : used)
      key = nulls[column.position] ? key + 1 : key_with(key, values[column.position], column);
    digest.add(key, {});
  };
  read_query("a query argument", Arguments(fcinfo).text("query"), {.begin = begin, .row = row});
  return Value(std::string_view(digest.text())).value;
}

}  // namespace minima::pg
