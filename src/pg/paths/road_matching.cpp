// Finds the index of roads for an edge query. Everything here is C code in the sense of guard.hpp.
#include <string_view>

#include "core/paths/builder.hpp"
#include "pg/index/column.hpp"
#include "pg/index/hidden_rows.hpp"
#include "pg/index/method.hpp"
#include "pg/paths/road_index.hpp"
#include "pg/walker.hpp"

namespace minima::pg {
namespace {

// Whether it returns one row for each row of one table or subquery that passes its condition. The order does not
// matter.
bool only_selects(const Query& query) {
  return !query.hasAggs && !query.hasWindowFuncs && !query.hasTargetSRFs && !query.hasSubLinks &&
         query.cteList == NIL && query.groupClause == NIL && query.groupingSets == NIL && query.havingQual == nullptr &&
         query.distinctClause == NIL && query.limitCount == nullptr && query.limitOffset == nullptr &&
         query.setOperations == nullptr && query.rowMarks == NIL && list_length(query.jointree->fromlist) == 1 &&
         IsA(linitial(query.jointree->fromlist), RangeTblRef);
}

// The arguments that minima.edge() would get for the query's columns.
List* edge_arguments(const Query& query) {
  List* arguments = NIL;
  for (const std::string_view name : paths::kEdgeColumns) {
    auto* column = reinterpret_cast<Node*>(
        makeConst(FLOAT8OID, -1, InvalidOid, sizeof(double), Float8GetDatum(paths::kNoWay), false, FLOAT8PASSBYVAL));
    for (int i = 0; i < list_length(query.targetList); ++i) {
      const auto* const own = static_cast<TargetEntry*>(list_nth(query.targetList, i));
      if (!own->resjunk && own->resname == name) column = reinterpret_cast<Node*>(own->expr);
    }
    arguments = lappend(arguments, coerce_to_target_type(nullptr, column, exprType(column),
                                                         name.ends_with("cost") ? FLOAT8OID : INT8OID, -1,
                                                         COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1));
  }
  return arguments;
}

// What a query reads of the one table under all its views.
struct Selection {
  const RangeTblEntry* table = nullptr;
  List* arguments = NIL;
  List* conditions = NIL;
  const Query* subquery = nullptr;  // whose columns are being put in
  bool has_whole_row = false;
};

// With no subquery, it numbers the table as an index's expressions do.
Node* put_columns_in(Node* node, void* context) {
  if (node == nullptr) return nullptr;
  if (!IsA(node, Var)) return expression_tree_mutator(node, as_walker(put_columns_in), context);
  auto& selection = *static_cast<Selection*>(context);
  auto* const column = static_cast<Var*>(copyObjectImpl(node));
  selection.has_whole_row |= column->varattno <= 0;
  column->varno = 1;
  if (selection.subquery == nullptr || selection.has_whole_row) return reinterpret_cast<Node*>(column);
  return static_cast<Node*>(
      copyObjectImpl(static_cast<TargetEntry*>(list_nth(selection.subquery->targetList, column->varattno - 1))->expr));
}

// It has no table if the query does more than select.
Selection selection_of(const Query* query) {
  Selection selection{.arguments = edge_arguments(*query)};
  for (; query != nullptr; query = selection.subquery) {
    if (!only_selects(*query)) return {};
    const auto* const from = static_cast<RangeTblRef*>(linitial(query->jointree->fromlist));
    selection.table = static_cast<RangeTblEntry*>(list_nth(query->rtable, from->rtindex - 1));
    selection.subquery = selection.table->rtekind == RTE_SUBQUERY ? selection.table->subquery : nullptr;
    if (query->jointree->quals != nullptr) selection.conditions = lappend(selection.conditions, query->jointree->quals);
    for (List** const list : {&selection.arguments, &selection.conditions})
      *list = reinterpret_cast<List*>(put_columns_in(reinterpret_cast<Node*>(*list), &selection));
    if (selection.table->securityQuals != NIL || selection.has_whole_row) return {};
  }
  const RangeTblEntry& table = *selection.table;
  const bool is_whole =
      table.rtekind == RTE_RELATION && table.tablesample == nullptr &&
      (!table.inh || !has_subclass(table.relid) || find_inheritance_children(table.relid, NoLock) == NIL);
  return is_whole ? selection : Selection();
}

// As the planner decides it.
bool may_use(Relation index) {
  return index->rd_index->indisvalid && !ReindexIsProcessingIndex(RelationGetRelid(index)) &&
         (!index->rd_index->indcheckxmin ||
          TransactionIdPrecedes(HeapTupleHeaderGetXmin(index->rd_indextuple->t_data), TransactionXmin));
}

// PostgreSQL gives an index's expression and condition simplified, and minima.edge() inlined.
bool holds_just(Relation index, const Selection& selection) {
  if (index->rd_indam == nullptr || index->rd_indam->amcostestimate != estimate_scan ||
      value_type_of(index->rd_opcintype[0]) != ValueType::edge || !may_use(index)) {
    return false;
  }
  const List* const expressions = RelationGetIndexExpressions(index);
  if (expressions == NIL || !IsA(linitial(expressions), RowExpr) ||
      !equal(static_cast<RowExpr*>(linitial(expressions))->args,
             eval_const_expressions(nullptr, reinterpret_cast<Node*>(selection.arguments)))) {
    return false;
  }
  Node* const condition =
      eval_const_expressions(nullptr, reinterpret_cast<Node*>(make_ands_explicit(selection.conditions)));
  List* const asked = make_ands_implicit(canonicalize_qual(reinterpret_cast<Expr*>(condition), false));
  List* const held = RelationGetIndexPredicate(index);
  return !contain_mutable_functions(condition) && predicate_implied_by(held, asked, false) &&
         predicate_implied_by(asked, held, false);
}

}  // namespace

Oid find_road_index(Query* query) {
  const Selection selection = selection_of(query);
  if (selection.table == nullptr) return InvalidOid;
  Relation table = table_open(selection.table->relid, AccessShareLock);
  const List* const indexes = can_find_hidden_rows(table) ? RelationGetIndexList(table) : NIL;
  table_close(table, NoLock);
  for (int i = 0; i < list_length(indexes); ++i) {
    Relation index = index_open(list_nth_oid(indexes, i), AccessShareLock);
    const bool serves = holds_just(index, selection);
    index_close(index, NoLock);
    if (serves && !contain_volatile_functions(reinterpret_cast<Node*>(query))) return list_nth_oid(indexes, i);
  }
  return InvalidOid;
}

}  // namespace minima::pg
