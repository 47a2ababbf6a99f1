// Reads edges, from a query or through the aggregate graph_agg.
#include "pg/paths/edges.hpp"

#include <array>
#include <memory>
#include <span>

#include "core/paths/builder.hpp"
#include "pg/arguments.hpp"
#include "pg/digest.hpp"
#include "pg/engine/reservation.hpp"
#include "pg/memory.hpp"
#include "pg/paths/named_columns.hpp"
#include "pg/paths/value.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

using Kind = WantedColumn::Kind;

constexpr std::array<WantedColumn, 5> kWantedOfEdges{
    {{paths::kEdgeColumns[0], Kind::integer},
     {paths::kEdgeColumns[1], Kind::integer},
     {paths::kEdgeColumns[2], Kind::integer},
     {paths::kEdgeColumns[3], Kind::number},
     {paths::kEdgeColumns[4], Kind::number, WantedColumn::Need::unless_misnamed}}};

paths::EdgeRow edge_row(const NamedRow& row) {
  for (std::size_t i = 0; i < kWantedOfEdges.size(); ++i) {
    if (row.has(i) && row.is_null(i)) throw paths::null_in_edge(i, row.is_null(0) ? 0 : row.integer(0));
  }
  return {.id = row.integer(0),
          .source = row.integer(1),
          .target = row.integer(2),
          .cost = row.number(3),
          .reverse_cost = row.has(4) ? row.number(4) : paths::kNoWay};
}

struct GraphState {
  paths::GraphBuilder builder{Interrupts(check_for_interrupts)};
  Reservation reservation;
  Datum graph = 0;  // the finished value, kept since a rescan of a hashed aggregate asks for it again
};

}  // namespace

paths::EdgeList read_edges(const std::string& sql, std::function<bool(Query* query)> is_served) {
  paths::GraphBuilder builder{Interrupts(check_for_interrupts)};
  Reservation reservation;
  const NamedQuery query{
      .name = "edges",
      .hint = "An edge query returns id, source, target, cost and perhaps reverse_cost; AS renames a column.",
      .columns = kWantedOfEdges,
      .passes_nulls = true,
      .is_served = std::move(is_served)};
  read_by_name(query, sql, [&](const NamedRow& row) {
    builder.add(edge_row(row));
    reservation.cover(builder.memory_bytes());
  });
  return std::move(builder).finish();
}

// It covers the edges as a search reads them, so nodes may differ in their other columns, and in order and width.
MINIMA_FUNCTION(digest) {
  const paths::EdgeList list = read_edges(Arguments(fcinfo).text("query"));
  RowDigest digest;
  for (const paths::Edge& edge : list.edges) {
    check_for_interrupts();
    const paths::EdgeRow row{.id = edge.id,
                             .source = list.vertex_ids[edge.source],
                             .target = list.vertex_ids[edge.target],
                             .cost = edge.cost,
                             .reverse_cost = edge.reverse_cost};
    digest.add(0, bytes_of(std::span(&row, 1)));
  }
  return Value(std::string_view(digest.text())).value;
}

MINIMA_FUNCTION(graph_agg_add) {
  const Arguments arguments(fcinfo);
  auto* state = aggregate_state<GraphState>(fcinfo);
  if (state == nullptr) state = give_to_context(aggregate_context(fcinfo), std::make_unique<GraphState>());

  constexpr std::array<Field, kWantedOfEdges.size()> kFields{
      {{0, INT8OID}, {1, INT8OID}, {2, INT8OID}, {3, FLOAT8OID}, {4, FLOAT8OID}}};
  std::array<Datum, kFields.size()> values{};
  std::array<bool, kFields.size()> nulls{};
  const std::size_t count = kFields.size() - (arguments.has(kWantedOfEdges.back().name) ? 0 : 1);
  for (std::size_t i = 0; i < count; ++i) {
    const NullableDatum argument = arguments.nullable(kWantedOfEdges.at(i).name);
    values.at(i) = argument.value;
    nulls.at(i) = argument.isnull;
  }
  state->builder.add(edge_row({.fields = std::span(kFields).first(count), .values = values, .nulls = nulls}));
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
