#include "pg/index/policies.hpp"

#include "pg/index/format.hpp"
#include "pg/walker.hpp"

namespace minima::pg {
namespace {

bool may_count(Oid function, void* /*context*/) {
  HeapTuple entry = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
  const auto& own = *reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry));
  const bool is_quiet = function < FirstGenbkiObjectId
                            ? own.provolatile != PROVOLATILE_VOLATILE
                            : own.provolatile == PROVOLATILE_IMMUTABLE &&
                                  (own.prolang == ClanguageId || own.prolang == INTERNALlanguageId);
  ReleaseSysCache(entry);
  return !is_quiet;
}

bool is_counted(Node* node, void* /*context*/) {
  if (node == nullptr) return false;
  if (IsA(node, AlternativeSubPlan) || check_functions_in_node(node, may_count, nullptr)) return true;
  if (IsA(node, SubPlan) && !reinterpret_cast<SubPlan*>(node)->useHashTable) return true;
  return expression_tree_walker(node, as_walker(is_counted), nullptr);
}

}  // namespace

// A partition is under its parent's policies. One that is the same for all rows is tested before the scan.
List* policies_of(PlannerInfo* root, Index table) {  // NOLINT(misc-no-recursion): as deep as the partitions
  AppendRelInfo* parent = root->append_rel_array != nullptr ? root->append_rel_array[table] : nullptr;
  List* policies = parent != nullptr ? policies_of(root, parent->parent_relid) : NIL;
  if (policies != NIL)
    policies = reinterpret_cast<List*>(adjust_appendrel_attrs(root, reinterpret_cast<Node*>(policies), 1, &parent));
  const List* const levels = root->simple_rte_array[table]->securityQuals;
  for (int level = 0; level < list_length(levels); ++level) {
    const auto* const conditions = static_cast<List*>(list_nth(levels, level));
    for (int i = 0; i < list_length(conditions); ++i) {
      auto* const own = static_cast<Node*>(list_nth(conditions, i));
      if (contain_var_clause(own) || contain_volatile_functions(own)) policies = lappend(policies, own);
    }
  }
  return policies;
}

bool holds_hidden_rows(PlannerInfo* root, const IndexOptInfo& index) {
  List* const policies = policies_of(root, index.rel->relid);
  return contain_mutable_functions(reinterpret_cast<Node*>(policies)) ||
         !predicate_implied_by(policies, index.indpred, false);
}

bool leaves_counts(List* policies) { return is_counted(reinterpret_cast<Node*>(policies), nullptr); }

Policies* Policies::make(IndexScanState* scan, List* conditions) {
  auto* const own = static_cast<Policies*>(palloc0(sizeof(Policies)));
  PlanState& state = scan->ss.ps;
  const int earlier = list_length(state.subPlan);
  const int tracking = std::exchange(pgstat_track_functions, TRACK_FUNC_OFF);
  // clang-format off
  PG_TRY();
    own->test = ExecInitQual(conditions, &state);
  PG_FINALLY();
    pgstat_track_functions = tracking;
  PG_END_TRY();
  // clang-format on
  own->scan = scan;
  own->subqueries = list_copy_tail(state.subPlan, earlier);
  own->parameters = pull_paramids(reinterpret_cast<Expr*>(conditions));
  own->fetch = table_index_fetch_begin(scan->ss.ss_currentRelation);
  const Oid toast = scan->ss.ss_currentRelation->rd_rel->reltoastrelid;
  if (!OidIsValid(toast)) return own;
  Relation table = table_open(toast, AccessShareLock);
  own->toast = list_make1(table);
  const List* const indexes = RelationGetIndexList(table);
  for (int i = 0; i < list_length(indexes); ++i)
    own->toast = lappend(own->toast, index_open(list_nth_oid(indexes, i), AccessShareLock));
  return own;
}

void Policies::end() const {
  table_index_fetch_end(fetch);
  for (int i = 0; i < list_length(toast); ++i)
    relation_close(static_cast<Relation>(list_nth(toast, i)), AccessShareLock);
}

// Under SERIALIZABLE, a lock on the table keeps pg_locks from listing the rows that are read.
void Policies::prepare() const {
  from_postgres([this] {
    PredicateLockRelation(scan->ss.ss_currentRelation, scan->ss.ps.state->es_snapshot);
    ExprContext* const context = scan->ss.ps.ps_ExprContext;
    ExecSetParamPlanMulti(parameters, context);
    context->ecxt_scantuple = ExecStoreAllNullTuple(scan->ss.ss_ScanTupleSlot);
    bool is_null = false;
    for (int i = 0; i < list_length(subqueries); ++i)
      ExecSubPlan(static_cast<SubPlanState*>(list_nth(subqueries, i)), context, &is_null);
  });
}

// It borrows the scan's slot, which the scan fills anew for a row that passes.
bool Policies::show(std::uint64_t tid, bool& is_dead) const {
  return from_postgres([&] {
    ItemPointerData own = tid_of(tid);
    bool has_more = false;
    ExprContext* const context = scan->ss.ps.ps_ExprContext;
    context->ecxt_scantuple = scan->ss.ss_ScanTupleSlot;
    return table_index_fetch_tuple(fetch, &own, scan->ss.ps.state->es_snapshot, context->ecxt_scantuple, &has_more,
                                   &is_dead) &&
           ExecQualAndReset(test, context);
  });
}

Uncounted::Uncounted(const Policies& policies) {
  keep(policies.scan->ss.ss_currentRelation);
  keep(policies.scan->iss_RelationDesc);
  for (int i = 0; i < list_length(policies.toast); ++i) keep(static_cast<Relation>(list_nth(policies.toast, i)));
}

void Uncounted::keep(Relation relation) {
  if (!from_postgres([relation] { return pgstat_should_count_relation(relation); })) return;
#if PG_VERSION_NUM >= 160000
  auto& all = relation->pgstat_info->counts;
  const auto counters = {&all.numscans, &all.tuples_returned, &all.tuples_fetched, &all.blocks_fetched,
                         &all.blocks_hit};
#else
  auto& all = relation->pgstat_info->t_counts;
  const auto counters = {&all.t_numscans, &all.t_tuples_returned, &all.t_tuples_fetched, &all.t_blocks_fetched,
                         &all.t_blocks_hit};
#endif
  // NOLINTNEXTLINE(misc-const-correctness): the destructor writes through it
  for (PgStat_Counter* const counter : counters) counts_.emplace_back(counter, *counter);
}

Uncounted::~Uncounted() {
  pgBufferUsage = usage_;
  for (const auto& [counter, before] : counts_) *counter = before;
}

}  // namespace minima::pg
