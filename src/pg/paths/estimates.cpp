// What the planner is told about graphs and their searches.
//
// A table that holds a graph usually has one row. That is too few for autovacuum ever to analyse it, and REFRESH
// discards the result of an ANALYZE. The planner would then assume over a thousand rows, and spend 50 ms on JIT
// compilation for a query that runs in 1 ms. So a hook counts the rows of such a table. The searches' support function
// has the module loaded before the planner looks at any table.
#include "pg/paths/estimates.hpp"

#include <algorithm>

#include "pg/formula.hpp"
#include "pg/guard.hpp"

namespace minima::pg {
namespace {

// The functions below are written like C, since they may raise PostgreSQL errors.

constexpr BlockNumber kLeastGuessedPages = 10;  // what PostgreSQL assumes of a table that it has never analysed
// Too low a guess has a join search one matrix again for each row of another. Too high a one brings JIT compilation.
constexpr double kGuessedVertices = 30;

bool has_graph_column(Relation table) {
  const Oid graph = GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum("graph"),
                                    ObjectIdGetDatum(get_namespace_oid("minima", true)));
  for (int i = 0; i < RelationGetNumberOfAttributes(table) && OidIsValid(graph); ++i) {
    if (TupleDescAttr(RelationGetDescr(table), i)->atttypid == graph) return true;
  }
  return false;
}

// Dead rows count too, since autovacuum analyses a table once it has some dozens of them.
double rows_on_pages(Relation table, BlockNumber pages) {
  double rows = 0;
  for (BlockNumber page = 0; page < pages; ++page) {
    const Buffer buffer = ReadBuffer(table, page);
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    rows += PageGetMaxOffsetNumber(BufferGetPage(buffer));
    UnlockReleaseBuffer(buffer);
  }
  return rows;
}

get_relation_info_hook_type& next_relation_hook() {
  static get_relation_info_hook_type next = nullptr;
  return next;
}

void correct_size(PlannerInfo* root, Oid relation, bool is_parent, RelOptInfo* planned) {
  if (!is_parent && planned->pages == kLeastGuessedPages) {
    Relation table = table_open(relation, NoLock);
    if (table->rd_rel->reltuples < 0 && table->rd_rel->relam == HEAP_TABLE_AM_OID && has_graph_column(table)) {
      planned->pages = std::min(RelationGetNumberOfBlocks(table), kLeastGuessedPages);
      planned->tuples = rows_on_pages(table, planned->pages);
    }
    table_close(table, NoLock);
  }
  if (next_relation_hook() != nullptr) next_relation_hook()(root, relation, is_parent, planned);
}

double vertices_in(PlannerInfo* root, Node* argument) {
  if (exprType(argument) != INT8ARRAYOID) return 1;
  const Node* const known = root != nullptr ? estimate_expression_value(root, argument) : argument;
  if (!IsA(known, Const)) return kGuessedVertices;
  const auto* const constant = reinterpret_cast<const Const*>(known);
  if (constant->constisnull) return 1;
  const ArrayType* const array = DatumGetArrayTypeP(constant->constvalue);
  return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

// A search's ROWS are those for one vertex in each of its arrays. A matrix has its ends in one row.
Node* answer_planner(Node* request) {
  if (!IsA(request, SupportRequestRows)) return nullptr;
  auto* const asked = reinterpret_cast<SupportRequestRows*>(request);
  if (asked->node == nullptr || !IsA(asked->node, FuncExpr)) return nullptr;
  HeapTuple entry = SearchSysCache1(PROCOID, ObjectIdGetDatum(asked->funcid));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", asked->funcid);
  asked->rows = reinterpret_cast<const FormData_pg_proc*>(GETSTRUCT(entry))->prorows;
  ReleaseSysCache(entry);
  const List* const arguments = reinterpret_cast<const FuncExpr*>(asked->node)->args;
  const int counted = c_symbol_of(asked->funcid) == "cost_matrix" ? 2 : list_length(arguments);
  for (int i = 0; i < counted; ++i) asked->rows *= vertices_in(asked->root, static_cast<Node*>(list_nth(arguments, i)));
  return request;
}

}  // namespace

void count_graphs_for_planner() {
  next_relation_hook() = get_relation_info_hook;
  get_relation_info_hook = correct_size;
}

MINIMA_FUNCTION(path_estimates) {
  return from_postgres([&] { return PointerGetDatum(answer_planner(reinterpret_cast<Node*>(PG_GETARG_POINTER(0)))); });
}

}  // namespace minima::pg
