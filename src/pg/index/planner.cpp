// Lets the planner use an index for the functions of two vectors. Everything here is C code in the sense of guard.hpp.
//
// An index serves only operators, so a call is rewritten as `column OPERATOR value`. PostgreSQL itself would match
// neither a function call, nor DESC, nor a comparison of a distance to an index, so a set_rel_pathlist hook adds those
// paths. The module is loaded by then, since the planner has opened the table's indexes. A radius is an ordered scan
// that its gate ends.
#include <algorithm>
#include <string_view>

#include "pg/index/distances.hpp"
#include "pg/index/gated_scan.hpp"

namespace minima::pg {
namespace {

RestrictInfo* condition_at(const List* conditions, int place) {
  return static_cast<RestrictInfo*>(list_nth(conditions, place));
}

// The plan of an ordered scan wants a path key for its operator, also where the order is of no use.
List* ascending_key() {
  PathKey* const key = makeNode(PathKey);
  key->pk_opfamily = float_order_family();
#if PG_VERSION_NUM >= 180000
  key->pk_cmptype = COMPARE_LT;
#else
  key->pk_strategy = BTLessStrategyNumber;
#endif
  return list_make1(key);
}

// PostgreSQL guesses that a third of the rows pass any comparison, but a radius is for a few. Within one, the tables of
// pieces spare hashes their scan.
void cost_radius(IndexPath& path, const OpExpr& order) {
  constexpr double kShareWithin = 1e-3;
  constexpr double kLeastWithin = 10;
  constexpr double kShareCompared = 0.05;
  const double tuples = std::max(path.indexinfo->tuples, 1.0);
  const double share = std::min(std::max(kShareWithin, kLeastWithin / tuples), 1.0 / 3);
  const auto is_hamming = [&](const FormData_pg_amop& own) {
    return own.amopopr == order.opno && own.amopstrategy == static_cast<int16>(Strategy::hamming);
  };
  const ::Cost all_rows = path.path.total_cost - path.path.startup_cost;
  if (OidIsValid(find_operator(path.indexinfo->opfamily[0], is_hamming))) path.path.startup_cost *= kShareCompared;
  path.path.total_cost = path.path.startup_cost + (share * (all_rows + (tuples * random_page_cost / 2)));
  path.path.rows = clamp_row_est(3 * share * path.path.rows);
}

// `outer` are the tables whose columns it needs.
void add_scan_paths(PlannerInfo* root, IndexOptInfo* index, OpExpr* order, Relids outer, GateNeeds needs) {
  IndexPath* const path = create_index_path(root, index, NIL, list_make1(order), list_make1_int(0),
                                            needs.pathkeys != NIL ? needs.pathkeys : ascending_key(),
                                            ForwardScanDirection, false, outer, 1, false);
  // PostgreSQL has checked the parallel safety of the table's conditions and columns, but not that of ORDER BY.
  if (!is_parallel_safe(root, reinterpret_cast<Node*>(order))) path->path.parallel_safe = false;
  bool has_radius = needs.has_limits;
  for (int i = 0; i < list_length(index->indrestrictinfo); ++i) {
    const IndexComparison own = IndexComparison::in(root, index, condition_at(index->indrestrictinfo, i)->clause);
    if (!own.may_limit(*order)) continue;
    needs.has_limits = true;
    has_radius |= own.is_radius();
  }
  if (has_radius) cost_radius(*path, *order);
  needs.masks = masks_for(*index->rel, outer);
  add_lookup_paths(root, path, needs);
}

void add_ordered_path(PlannerInfo* root, IndexOptInfo* index, PathKey* key, const EquivalenceMember& member) {
#if PG_VERSION_NUM >= 180000
  const bool descends = key->pk_cmptype == COMPARE_GT;
#else
  const bool descends = key->pk_strategy == BTGreaterStrategyNumber;
#endif
  if (!bms_equal(pull_varnos(root, reinterpret_cast<Node*>(member.em_expr)), index->rel->relids)) return;
  const Formula distance = formula_in(member.em_expr);
  OpExpr* const order = order_by(root, index, distance);
  if (order == nullptr || descends != (distance.sign < 0)) return;
  add_scan_paths(
      root, index, order, index->rel->lateral_relids,
      {.ordering = {.nulls_first = key->pk_nulls_first, .descends = descends, .by_similarity = distance.is_similarity},
       .pathkeys = list_make1(key)});
}

// Adds paths for the first key of ORDER BY. An incremental sort can add the other keys.
void add_ordered_paths(PlannerInfo* root, IndexOptInfo* index) {
  if (root->query_pathkeys == NIL) return;
  auto* const key = static_cast<PathKey*>(linitial(root->query_pathkeys));
  if (key->pk_eclass->ec_has_volatile || key->pk_opfamily != float_order_family()) return;
#if PG_VERSION_NUM >= 180000
  EquivalenceMemberIterator members;
  setup_eclass_member_iterator(&members, key->pk_eclass, index->rel->relids);
  while (const EquivalenceMember* const member = eclass_member_iterator_next(&members))
    add_ordered_path(root, index, key, *member);
#else
  for (int i = 0; i < list_length(key->pk_eclass->ec_members); ++i) {
    const auto& member = *static_cast<EquivalenceMember*>(list_nth(key->pk_eclass->ec_members, i));
    if (bms_equal(member.em_relids, index->rel->relids)) add_ordered_path(root, index, key, member);
  }
#endif
}

// A join of two tables' partitions would not translate the outer columns in a scan's order.
bool has_partitioned(const PlannerInfo& root, Relids tables) {
  for (int number = bms_next_member(tables, -1); number >= 0; number = bms_next_member(tables, number)) {
    const RelOptInfo* const table = root.simple_rel_array[number];
    if (table != nullptr && table->part_scheme != nullptr) return true;
  }
  return false;
}

void add_radius_path(PlannerInfo* root, IndexOptInfo* index, const RestrictInfo& condition) {
  const IndexComparison own = IndexComparison::in(root, index, condition.clause);
  if (!own.is_radius()) return;
  Relids outer = bms_union(index->rel->lateral_relids, bms_difference(condition.clause_relids, index->rel->relids));
  if (index->rel->consider_partitionwise_join && has_partitioned(*root, outer)) return;
  add_scan_paths(root, index, own.order, bms_is_empty(outer) ? nullptr : outer,
                 {.ordering = {.is_needed = false}, .has_limits = true});
}

void add_radius_paths(PlannerInfo* root, IndexOptInfo* index) {
  RelOptInfo* const table = index->rel;
  for (int i = 0; i < list_length(index->indrestrictinfo); ++i)
    add_radius_path(root, index, *condition_at(index->indrestrictinfo, i));
  for (int i = 0; i < list_length(table->joininfo); ++i) {
    if (join_clause_is_movable_to(condition_at(table->joininfo, i), table))
      add_radius_path(root, index, *condition_at(table->joininfo, i));
  }
}

// Adds paths for the conditions that PostgreSQL may not use before a policy.
void add_guarded_paths(PlannerInfo* root, IndexOptInfo* index) {
  for (int i = 0; i < 2 * list_length(index->rel->baserestrictinfo); ++i) {
    RestrictInfo* const condition = condition_at(index->rel->baserestrictinfo, i / 2);
    OpExpr* const operation = match_in(root, index, condition->clause, i % 2);
    if (operation == nullptr || condition->security_level < root->qual_security_level) continue;
    IndexClause* const clause = makeNode(IndexClause);
    clause->rinfo = condition;
    clause->indexquals = list_make1(make_simple_restrictinfo(root, &operation->xpr));
    add_lookup_paths(root,
                     create_index_path(root, index, list_make1(clause), NIL, NIL, NIL, ForwardScanDirection, false,
                                       index->rel->lateral_relids, 1, false),
                     {});
  }
}

set_rel_pathlist_hook_type& next_pathlist_hook() {
  static set_rel_pathlist_hook_type next = nullptr;
  return next;
}

void add_paths(PlannerInfo* root, RelOptInfo* table, Index number, RangeTblEntry* entry) {
  const bool is_plain =
      entry->rtekind == RTE_RELATION && !entry->inh && entry->tablesample == nullptr && !is_dummy_rel(table);
  for (int i = 0; is_plain && i < list_length(table->indexlist); ++i) {
    auto* const index = static_cast<IndexOptInfo*>(list_nth(table->indexlist, i));
    if (!is_ours(*index) || (index->indpred != NIL && !index->predOK)) continue;
    add_ordered_paths(root, index);
    add_radius_paths(root, index);
    if (holds_hidden_rows(root, *index)) add_guarded_paths(root, index);
  }
  if (next_pathlist_hook() != nullptr) next_pathlist_hook()(root, table, number, entry);
}

// What the index spends on a row, in units of cpu_operator_cost. The functions' own costs are 100 for slices, 10 for
// floats and 5 for hashes.
double cost_per_row(const Expr* operation) {
  constexpr double kSlices = 5;
  constexpr double kSeeds = 0.02;
  constexpr double kWhole = 0.5;
  const auto* const given = static_cast<const RelabelType*>(lsecond(reinterpret_cast<const OpExpr*>(operation)->args));
  if (!IsA(given, RelabelType) || !IsA(given->arg, RowExpr)) return kWhole;
  const auto* const lookup = reinterpret_cast<const RowExpr*>(given->arg);
  for (int place = 0; place < list_length(lookup->colnames); ++place) {
    if (std::string_view(strVal(list_nth(lookup->colnames, place))) != "seeded") continue;
    const auto* const seeded = static_cast<const Const*>(list_nth(lookup->args, place));
    return IsA(seeded, Const) && !seeded->constisnull && DatumGetBool(seeded->constvalue) ? kSeeds : kSlices;
  }
  return kSlices;
}

}  // namespace

// Assumes that the engine has its copy of the index, so that no page is read. Nearly all the work is startup cost.
void estimate_scan(PlannerInfo* root, IndexPath* path, double /*loops*/, ::Cost* startup, ::Cost* total,
                   Selectivity* selectivity, double* correlation, double* pages) {
  constexpr double kRoundTrip = 4000;
  constexpr double kOrderingRow = 20;
  const IndexOptInfo& index = *path->indexinfo;
  List* conditions = list_copy(index.indpred);
  for (int i = 0; i < list_length(path->indexclauses); ++i) {
    conditions = lappend(conditions, static_cast<IndexClause*>(list_nth(path->indexclauses, i))->rinfo);
  }
  const Expr* const operation =
      path->indexclauses == NIL
          ? static_cast<Expr*>(linitial(path->indexorderbys))
          : static_cast<RestrictInfo*>(linitial(static_cast<IndexClause*>(linitial(path->indexclauses))->indexquals))
                ->clause;
  *selectivity = clauselist_selectivity(root, conditions, static_cast<int>(index.rel->relid), JOIN_INNER, nullptr);
  *startup = cpu_operator_cost * (kRoundTrip + (index.tuples * cost_per_row(operation)));
  const double per_row = cpu_index_tuple_cost + (path->indexorderbys != NIL ? kOrderingRow * cpu_operator_cost : 0);
  *total = *startup + (*selectivity * index.rel->tuples * per_row);
  *correlation = 0;
  *pages = 1;
}

void offer_index_paths() {
  next_pathlist_hook() = set_rel_pathlist_hook;
  set_rel_pathlist_hook = add_paths;
  register_gated_scan();
}

}  // namespace minima::pg
