// The planner support function for searches of a stored graph.
//
// A table that holds a graph usually has one row. That is too few for autovacuum ever to analyse it, and REFRESH
// discards the result of an ANALYZE. The planner then assumes over a thousand rows, and spends 50 ms on JIT compilation
// for a query that runs in 1 ms. So for such a table, a search's cost and rows are divided by the assumed number of
// rows.
#include <algorithm>

#include "pg/guard.hpp"

namespace minima::pg {
namespace {

// The functions below are written like C, since they may raise PostgreSQL errors. They run inside from_postgres().

template <class Form, class Field>
double catalog_number(int cache, Oid object, Field Form::* field) {
  HeapTuple entry = SearchSysCache1(cache, ObjectIdGetDatum(object));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for object %u", object);
  const double number = reinterpret_cast<const Form*>(GETSTRUCT(entry))->*field;
  ReleaseSysCache(entry);
  return number;
}

// The number of rows that the planner assumes for the table that the call's first argument comes from, if that table
// has no statistics. Otherwise 1.
double guessed_graphs(const PlannerInfo* root, const Node* call) {
  if (root == nullptr || call == nullptr || !IsA(call, FuncExpr)) return 1;
  const auto* const graph = static_cast<const Var*>(linitial(reinterpret_cast<const FuncExpr*>(call)->args));
  if (!IsA(graph, Var) || graph->varlevelsup != 0 || graph->varno <= 0 || graph->varno >= root->simple_rel_array_size) {
    return 1;
  }
  const RelOptInfo* const table = root->simple_rel_array[graph->varno];
  if (table == nullptr || table->rtekind != RTE_RELATION) return 1;
  const Oid relation = root->simple_rte_array[graph->varno]->relid;
  return catalog_number(RELOID, relation, &FormData_pg_class::reltuples) < 0 ? std::max(table->tuples, 1.0) : 1;
}

Node* answer_planner(Node* request) {
  if (IsA(request, SupportRequestRows)) {
    auto* const asked = reinterpret_cast<SupportRequestRows*>(request);
    const double rows = catalog_number(PROCOID, asked->funcid, &FormData_pg_proc::prorows);
    asked->rows = std::max(rows / guessed_graphs(asked->root, asked->node), 1.0);
    return request;
  }
  if (IsA(request, SupportRequestCost)) {
    auto* const asked = reinterpret_cast<SupportRequestCost*>(request);
    const double cost = catalog_number(PROCOID, asked->funcid, &FormData_pg_proc::procost) * cpu_operator_cost;
    asked->startup = 0;
    asked->per_tuple = cost / guessed_graphs(asked->root, asked->node);
    return request;
  }
  return nullptr;
}

}  // namespace

MINIMA_FUNCTION(path_estimates) {
  return from_postgres([&] { return PointerGetDatum(answer_planner(reinterpret_cast<Node*>(PG_GETARG_POINTER(0)))); });
}

}  // namespace minima::pg
