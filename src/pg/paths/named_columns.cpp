#include "pg/paths/named_columns.hpp"

#include <algorithm>

#include "pg/arguments.hpp"

namespace minima::pg {
namespace {

void require_kind(const NamedQuery& query, const WantedColumn& wanted, Oid type) {
  const auto refuse = [&](const char* right, const char* hint) {
    return Error(Failure::wrong_type,
                 fmt::format("column \"{}\" of {} must be {}, not {}", wanted.name, query.name, right, type_name(type)),
                 hint);
  };
  if (wanted.kind == WantedColumn::Kind::integer) {
    if (!is_integer(type))
      throw refuse("smallint, integer or bigint", "Cast it, or add an identity column to the table and select that.");
  } else if (wanted.kind == WantedColumn::Kind::integers) {
    if (type != INT2ARRAYOID && type != INT4ARRAYOID && type != INT8ARRAYOID)
      throw refuse("an array of integers", "Cast it to bigint[].");
  } else if (wanted.kind == WantedColumn::Kind::text) {
    if (type != TEXTOID && type != VARCHAROID && type != BPCHAROID && type != CHAROID)
      throw refuse("text", "Cast it to text.");
  } else if (!is_number(type)) {
    throw refuse("a number", "Cast it to float8.");
  }
}

// An optional column is easily lost to a name that was not changed, such as osm2pgrouting's reverse_cost_s.
void refuse_near_names(const NamedQuery& query, std::string_view name, std::span<const Column> columns) {
  for (const Column& column : columns) {
    const std::string own(column.name);
    if (pg_strncasecmp(own.c_str(), std::string(name).c_str(), name.size()) != 0) continue;
    throw Error(Failure::missing_column, fmt::format(R"({} has a column "{}", but no "{}")", query.name, own, name),
                fmt::format("Rename it with AS {}, or leave it out.", name));
  }
}

std::vector<Field> find_fields(const NamedQuery& query, std::span<const Column> columns) {
  std::vector<Field> fields;
  for (const WantedColumn& wanted : query.columns) {
    const auto count = std::ranges::count(columns, wanted.name, &Column::name);
    if (count == 0 && wanted.need != WantedColumn::Need::required) {
      if (wanted.need == WantedColumn::Need::unless_misnamed) refuse_near_names(query, wanted.name, columns);
      fields.push_back({.position = 0, .type = InvalidOid});
      continue;
    }
    if (count != 1) {
      throw Error(count == 0 ? Failure::missing_column : Failure::bad_argument,
                  fmt::format("{} has {} column \"{}\"", query.name, count == 0 ? "no" : "more than one", wanted.name),
                  query.hint);
    }
    const auto column = std::ranges::find(columns, wanted.name, &Column::name);
    require_kind(query, wanted, column->type);
    fields.push_back({.position = static_cast<std::size_t>(column - columns.begin()), .type = column->type});
  }
  return fields;
}

template <Plain T>
std::vector<std::int64_t> widened(Datum datum) {
  const std::optional<Array<T>> array = array_of_datum<T>(datum);
  return array ? std::vector<std::int64_t>(array->elements.begin(), array->elements.end())
               : std::vector<std::int64_t>();
}

}  // namespace

std::vector<std::int64_t> NamedRow::integers(std::size_t i) const {
  const Datum datum = values[fields[i].position];
  if (fields[i].type == INT2ARRAYOID) return widened<std::int16_t>(datum);
  return fields[i].type == INT4ARRAYOID ? widened<std::int32_t>(datum) : widened<std::int64_t>(datum);
}

std::string NamedRow::string(std::size_t i) const {
  const Datum datum = values[fields[i].position];
  return from_postgres([&] {
    if (fields[i].type == CHAROID) return DatumGetCString(DirectFunctionCall1(charout, datum));
    return TextDatumGetCString(fields[i].type == BPCHAROID ? DirectFunctionCall1(rtrim1, datum) : datum);
  });
}

void read_by_name(const NamedQuery& query, const std::string& sql, const std::function<void(const NamedRow&)>& take) {
  std::vector<Field> fields;
  std::uint64_t count = 0;
  const auto begin = [&](std::span<const Column> columns) { fields = find_fields(query, columns); };
  const auto take_row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    const NamedRow row{.fields = fields, .values = values, .nulls = nulls};
    ++count;
    for (std::size_t i = 0; i < fields.size() && !query.passes_nulls; ++i) {
      if (!row.has(i) || !row.is_null(i) || query.columns[i].need == WantedColumn::Need::nullable) continue;
      throw Error(Failure::bad_data,
                  fmt::format("row {} of {} has a NULL {}", count, query.name, query.columns[i].name),
                  "Leave the row out with WHERE.");
    }
    take(row);
  };
  read_query(query.name, sql, {.begin = begin, .row = take_row, .is_served = query.is_served});
}

}  // namespace minima::pg
