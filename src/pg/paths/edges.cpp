// Reads edges, from a query or through the aggregate graph_agg.
#include "pg/paths/edges.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "core/paths/builder.hpp"
#include "pg/arguments.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/memory.hpp"
#include "pg/paths/value.hpp"
#include "pg/query.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

struct Field {
  std::size_t position;
  Oid type;
};

struct FieldRules {
  const char* query;
  const char* hint;
};

constexpr FieldRules kEdgeRules{
    .query = "edges",
    .hint = "An edge query returns id, source, target, cost and perhaps reverse_cost; AS renames a column."};
constexpr FieldRules kPairRules{.query = "pairs",
                                .hint = "A query of pairs returns source and target; AS renames a column."};

Field find_field(const FieldRules& rules, std::span<const Column> columns, std::string_view name,
                 bool must_be_integer) {
  const auto count = std::ranges::count(columns, name, &Column::name);
  if (count != 1) {
    throw Error(count == 0 ? Failure::missing_column : Failure::bad_argument,
                fmt::format("{} has {} column \"{}\"", rules.query, count == 0 ? "no" : "more than one", name),
                rules.hint);
  }
  const auto column = std::ranges::find(columns, name, &Column::name);
  const Oid type = column->type;
  if (!(must_be_integer ? is_integer(type) : is_number(type))) {
    throw Error(
        Failure::wrong_type,
        fmt::format("column \"{}\" of {} must be {}, not {}", name, rules.query,
                    must_be_integer ? "smallint, integer or bigint" : "a number", type_name(type)),
        must_be_integer ? "Cast it, or add an identity column to the table and select that." : "Cast it to float8.");
  }
  return {.position = static_cast<std::size_t>(column - columns.begin()), .type = type};
}

// `fields` are those of kEdgeColumns, with or without the last.
paths::EdgeRow edge_row(std::span<const Field> fields, std::span<const Datum> values, std::span<const bool> nulls) {
  const auto integer = [&](std::size_t i) { return integer_of(values[fields[i].position], fields[i].type); };
  const auto number = [&](std::size_t i) { return number_of(values[fields[i].position], fields[i].type); };
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (!nulls[fields[i].position]) continue;
    throw Error(
        Failure::bad_data,
        i == 0 ? "the id of an edge is NULL" : fmt::format("the {} of edge {} is NULL", kEdgeColumns.at(i), integer(0)),
        i < kIntegerColumns ? "Leave the row out with WHERE."
                            : fmt::format("For no edge in that direction, use coalesce({}, -1).", kEdgeColumns.at(i)));
  }
  return {.id = integer(0),
          .source = integer(1),
          .target = integer(2),
          .cost = number(3),
          .reverse_cost = fields.size() == kEdgeColumns.size() ? number(4) : paths::kNoWay};
}

struct GraphState {
  paths::GraphBuilder builder{Interrupts(check_for_interrupts)};
  Reservation reservation;
  Datum graph = 0;  // kept once it is made, since a rescan of a hashed aggregate asks for it again
};

}  // namespace

paths::EdgeList read_edges(const std::string& sql) {
  std::vector<Field> fields;
  paths::GraphBuilder builder{Interrupts(check_for_interrupts)};
  Reservation reservation;
  const auto begin = [&](std::span<const Column> columns) {
    for (const std::string_view name : kEdgeColumns) {
      if (name == kEdgeColumns.back() && std::ranges::count(columns, name, &Column::name) == 0) break;
      fields.push_back(find_field(kEdgeRules, columns, name, fields.size() < kIntegerColumns));
    }
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    builder.add(edge_row(fields, values, nulls));
    reservation.cover(builder.memory_bytes());
  };
  read_query(kEdgeRules.query, sql, {.begin = begin, .row = row});
  return std::move(builder).finish();
}

std::vector<std::pair<std::int64_t, std::int64_t>> read_pairs(const std::string& sql) {
  Reservation reservation;
  Field source{};
  Field target{};
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  const auto begin = [&](std::span<const Column> columns) {
    source = find_field(kPairRules, columns, "source", true);
    target = find_field(kPairRules, columns, "target", true);
  };
  const auto row = [&](std::span<const Datum> values, std::span<const bool> nulls) {
    if (nulls[source.position] || nulls[target.position]) {
      throw Error(
          Failure::bad_data,
          fmt::format("row {} of pairs has a NULL {}", pairs.size() + 1, nulls[source.position] ? "source" : "target"),
          "Leave the row out with WHERE.");
    }
    Interrupts(check_for_interrupts)
        .append(pairs,
                {integer_of(values[source.position], source.type), integer_of(values[target.position], target.type)});
    reservation.cover(2 * pairs.size() * sizeof pairs.front());  // with their copy in the input
  };
  read_query(kPairRules.query, sql, {.begin = begin, .row = row});
  return pairs;
}

MINIMA_FUNCTION(graph_agg_add) {
  const Arguments arguments(fcinfo);
  auto* state = aggregate_state<GraphState>(fcinfo);
  if (state == nullptr) state = give_to_context(aggregate_context(fcinfo), std::make_unique<GraphState>());

  constexpr std::array<Field, kEdgeColumns.size()> kFields{
      {{0, INT8OID}, {1, INT8OID}, {2, INT8OID}, {3, FLOAT8OID}, {4, FLOAT8OID}}};
  std::array<Datum, kFields.size()> values{};
  std::array<bool, kFields.size()> nulls{};
  const std::size_t count = kFields.size() - (arguments.has(kEdgeColumns.back()) ? 0 : 1);
  for (std::size_t i = 0; i < count; ++i) {
    const NullableDatum argument = arguments.nullable(kEdgeColumns.at(i));
    values.at(i) = argument.value;
    nulls.at(i) = argument.isnull;
  }
  state->builder.add(edge_row(std::span(kFields).first(count), values, nulls));
  paths::value_bytes(state->builder.vertex_count(), state->builder.edge_count());
  state->reservation.cover(state->builder.memory_bytes());
  return PointerGetDatum(state);
}

MINIMA_FUNCTION(graph_agg_finish) {
  auto* const state = aggregate_state<GraphState>(fcinfo);
  if (state == nullptr) return return_null(fcinfo);
  if (state->graph == 0) {
    MemoryContext outer = MemoryContextSwitchTo(aggregate_context(fcinfo));
    state->graph = make_graph(std::move(state->builder).finish().view());
    MemoryContextSwitchTo(outer);
  }
  return state->graph;
}

}  // namespace minima::pg
