// Lets the planner use an index for calls of the functions of two vectors. Everything here is C code in the sense of
// guard.hpp.
//
// An index serves only operators, so a call is rewritten as `column OPERATOR lookup`, where the lookup holds the call's
// other arguments. For WHERE, PostgreSQL asks the function's planner support function. For ORDER BY it would match
// neither a function call nor DESC to an index, so a set_rel_pathlist hook adds those paths. The module is loaded by
// then, since the planner has opened the table's indexes.
#include <algorithm>
#include <array>
#include <string_view>

#include "pg/index/gated_scan.hpp"
#include "pg/index/lookup.hpp"
#include "pg/index/method.hpp"
#include "pg/inputs/misread.hpp"

namespace minima::pg {
namespace {

struct Served {
  const char* function = "";
  Strategy strategy = Strategy::matches;
  bool descends = false;
};

constexpr std::array kServed{Served{"slices_within", Strategy::matches},
                             Served{"shares_audio", Strategy::matches},
                             Served{"slice_distance", Strategy::nearest_bytes},
                             Served{"hamming_distance", Strategy::nearest_bytes},
                             Served{"cosine_distance", Strategy::nearest_floats},
                             Served{"l2_distance", Strategy::nearest_floats},
                             Served{"l1_distance", Strategy::nearest_floats},
                             Served{"negative_inner_product", Strategy::nearest_floats},
                             Served{"inner_product", Strategy::nearest_floats, true}};

// Recognises a call by its C symbol, since any schema may have a function of the same name.
const Served* served_as(const Node* expression) {
  if (!IsA(expression, FuncExpr)) return nullptr;
  const auto* const found =
      std::ranges::find(kServed, c_symbol_of(reinterpret_cast<const FuncExpr*>(expression)->funcid), &Served::function);
  return found != kServed.end() ? found : nullptr;
}

Expr* lookup_for(const FuncExpr& call, const Served& served, int column, bool nulls_first, Oid type) {
  RowExpr* const row = makeNode(RowExpr);
  row->args =
      list_make4(makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(served.function), false, false),
                 list_nth(call.args, 1 - column), makeBoolConst(column == 0, false), makeBoolConst(nulls_first, false));
  for (const char* const name : kLookupColumns) row->colnames = lappend(row->colnames, makeString(pstrdup(name)));
  const FunctionSignature& signature = *to_postgres([&] { return &signature_of(call.funcid); });
  for (int place = 2; place < list_length(call.args); ++place) {
    row->args = lappend(row->args, list_nth(call.args, place));
    row->colnames = lappend(row->colnames, makeString(pstrdup(signature[place].name.c_str())));
  }
  row->row_typeid = RECORDOID;
  row->row_format = COERCE_EXPLICIT_CALL;
  row->location = -1;
  return &makeRelabelType(&row->xpr, type, -1, InvalidOid, COERCE_IMPLICIT_CAST)->xpr;
}

// The executor checks the privileges of the functions in a plan, and an index scan has the operator's in place of the
// call's. So only a role that may execute both gets that plan, and only for as long as it may.
bool may_plan(PlannerInfo* root, Oid function) {
  static bool watches_roles = false;
  for (const int catalog : {AUTHOID, AUTHMEMROLEMEM}) {
    if (!watches_roles) CacheRegisterSyscacheCallback(catalog, [](Datum, int, uint32) { ResetPlanCache(); }, 0);
  }
  watches_roles = true;
  root->glob->dependsOnRole = true;
  record_plan_function_dependency(root, function);
  return may_execute(function);
}

// Rewrites the call as an operator expression. Returns null unless argument number `column` is the indexed column, and
// the other arguments can be computed before the scan.
Expr* operator_call(PlannerInfo* root, IndexOptInfo* index, const FuncExpr& call, const Served& served, int column,
                    bool nulls_first) {
  auto* const operand = static_cast<Node*>(list_nth(call.args, column));
  const Oid used = operator_of(index->opfamily[0], served.strategy);
  if (!OidIsValid(used) || !match_index_to_operand(operand, 0, index)) return nullptr;
  if (!may_plan(root, call.funcid) || !may_plan(root, get_opcode(used))) return nullptr;
  Oid left = InvalidOid;
  Oid right = InvalidOid;
  op_input_types(used, &left, &right);
  Expr* const lookup = lookup_for(call, served, column, nulls_first, right);
  auto* const node = reinterpret_cast<Node*>(lookup);
  if (bms_is_member(static_cast<int>(index->rel->relid), pull_varnos(root, node)) || contain_volatile_functions(node) ||
      contain_agg_clause(node) || contain_window_function(node) || expression_returns_set(node))
    return nullptr;
  Expr* const result = make_opclause(used, get_op_rettype(used), false, reinterpret_cast<Expr*>(operand), lookup,
                                     InvalidOid, InvalidOid);
  set_opfuncid(reinterpret_cast<OpExpr*>(result));
  return result;
}

// Like operator_call(), but tries both vector arguments, and requires an expression that refers to this table alone.
Expr* operator_for(PlannerInfo* root, IndexOptInfo* index, Expr* expression, const Served& served, bool nulls_first) {
  if (!bms_equal(pull_varnos(root, reinterpret_cast<Node*>(expression)), index->rel->relids)) return nullptr;
  const FuncExpr& call = *reinterpret_cast<FuncExpr*>(expression);
  Expr* const first = operator_call(root, index, call, served, 0, nulls_first);
  return first != nullptr ? first : operator_call(root, index, call, served, 1, nulls_first);
}

void add_index_path(PlannerInfo* root, IndexOptInfo* index, Expr* order, PathKey* key, List* masks) {
  IndexPath* const path = create_index_path(root, index, NIL, list_make1(order), list_make1_int(0), list_make1(key),
                                            ForwardScanDirection, false, index->rel->lateral_relids, 1, false);
  // PostgreSQL has checked the parallel safety of the table's conditions and columns, but not that of ORDER BY.
  if (!is_parallel_safe(root, reinterpret_cast<Node*>(order))) path->path.parallel_safe = false;
  add_lookup_paths(root, path, masks);
}

void add_ordered_path(PlannerInfo* root, IndexOptInfo* index, PathKey* key, const EquivalenceMember& member,
                      List* masks) {
#if PG_VERSION_NUM >= 180000
  const bool descends = key->pk_cmptype == COMPARE_GT;
#else
  const bool descends = key->pk_strategy == BTGreaterStrategyNumber;
#endif
  const Served* const served = served_as(reinterpret_cast<Node*>(member.em_expr));
  if (served == nullptr || served->strategy == Strategy::matches || served->descends != descends) return;
  if (Expr* const order = operator_for(root, index, member.em_expr, *served, key->pk_nulls_first))
    add_index_path(root, index, order, key, masks);
}

// Adds paths for the first key of ORDER BY. An incremental sort can add the other keys.
void add_ordered_paths(PlannerInfo* root, IndexOptInfo* index, List* masks) {
  if (root->query_pathkeys == NIL) return;
  auto* const key = static_cast<PathKey*>(linitial(root->query_pathkeys));
  if (key->pk_eclass->ec_has_volatile ||
      key->pk_opfamily != get_opclass_family(GetDefaultOpClass(FLOAT8OID, BTREE_AM_OID)))
    return;
#if PG_VERSION_NUM >= 180000
  EquivalenceMemberIterator members;
  setup_eclass_member_iterator(&members, key->pk_eclass, index->rel->relids);
  while (const EquivalenceMember* const member = eclass_member_iterator_next(&members))
    add_ordered_path(root, index, key, *member, masks);
#else
  for (int i = 0; i < list_length(key->pk_eclass->ec_members); ++i) {
    const auto& member = *static_cast<EquivalenceMember*>(list_nth(key->pk_eclass->ec_members, i));
    if (bms_equal(member.em_relids, index->rel->relids)) add_ordered_path(root, index, key, member, masks);
  }
#endif
}

// Adds paths for the conditions that PostgreSQL may not use before a policy.
void add_guarded_paths(PlannerInfo* root, IndexOptInfo* index) {
  for (int i = 0; i < list_length(index->rel->baserestrictinfo); ++i) {
    auto* const condition = static_cast<RestrictInfo*>(list_nth(index->rel->baserestrictinfo, i));
    const Served* const served = served_as(reinterpret_cast<Node*>(condition->clause));
    Expr* const operation = served != nullptr ? operator_for(root, index, condition->clause, *served, false) : nullptr;
    if (operation == nullptr || condition->security_level < root->qual_security_level) continue;
    IndexClause* const clause = makeNode(IndexClause);
    clause->rinfo = condition;
    clause->indexquals = list_make1(make_simple_restrictinfo(root, operation));
    add_lookup_paths(root,
                     create_index_path(root, index, list_make1(clause), NIL, NIL, NIL, ForwardScanDirection, false,
                                       index->rel->lateral_relids, 1, false),
                     NIL);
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
    if (reinterpret_cast<void*>(index->amcostestimate) != reinterpret_cast<void*>(estimate_scan)) continue;
    if (index->indpred != NIL && !index->predOK) continue;
    add_ordered_paths(root, index, masks_for(*table));
    if (holds_hidden_rows(*root, *index)) add_guarded_paths(root, index);
  }
  if (next_pathlist_hook() != nullptr) next_pathlist_hook()(root, table, number, entry);
}

// The selectivity of slices_within and shares_audio. A lookup is assumed to match a few rows, however large the table.
Selectivity share_within(const SupportRequestSelectivity& request) {
  constexpr double kMatches = 5;
  constexpr double kMostShare = 0.01;
  double rows = 1;
  const Bitmapset* const tables = pull_varnos(request.root, reinterpret_cast<Node*>(request.args));
  for (int number = bms_next_member(tables, -1); number >= 0; number = bms_next_member(tables, number)) {
    const RelOptInfo* const table =
        number < request.root->simple_rel_array_size ? request.root->simple_rel_array[number] : nullptr;
    if (table != nullptr) rows = std::max(rows, table->tuples);
  }
  return std::min(kMatches / rows, kMostShare);
}

// Marks a call that is prepared for a stored expression, which is done without a planner.
Node* mark_if_outside_queries(const SupportRequestSimplify& request) {
  if (request.root != nullptr) return nullptr;
  auto* const call = static_cast<FuncExpr*>(copyObjectImpl(request.fcall));
  call->location = kOutsideQueries;
  return reinterpret_cast<Node*>(call);
}

Node* support(Node* request) {
  if (IsA(request, SupportRequestSimplify))
    return mark_if_outside_queries(*reinterpret_cast<SupportRequestSimplify*>(request));
  if (IsA(request, SupportRequestSelectivity)) {
    auto* const asked = reinterpret_cast<SupportRequestSelectivity*>(request);
    asked->selectivity = share_within(*asked);
    return request;
  }
  if (!IsA(request, SupportRequestIndexCondition)) return nullptr;
  auto* const asked = reinterpret_cast<SupportRequestIndexCondition*>(request);
  const Served* const served = served_as(asked->node);
  if (served == nullptr || asked->indexarg > 1 ||
      reinterpret_cast<void*>(asked->index->amcostestimate) != reinterpret_cast<void*>(estimate_scan) ||
      holds_hidden_rows(*asked->root, *asked->index))
    return nullptr;
  // NOLINTNEXTLINE(misc-const-correctness): a list takes it
  Expr* const condition = operator_call(asked->root, asked->index, *reinterpret_cast<FuncExpr*>(asked->node), *served,
                                        asked->indexarg, false);
  asked->lossy = false;
  return condition != nullptr ? reinterpret_cast<Node*>(list_make1(condition)) : nullptr;
}

// What the index spends on a row, in units of cpu_operator_cost. The functions' own costs are 100 for slices, 10 for
// floats and 5 for hashes.
double cost_per_row(const Expr* operation) {
  constexpr double kSlices = 5;
  constexpr double kSeeds = 0.02;
  constexpr double kWhole = 0.5;
  const auto* const given = static_cast<const RelabelType*>(lsecond(reinterpret_cast<const OpExpr*>(operation)->args));
  if (!IsA(given, RelabelType) || !IsA(given->arg, RowExpr)) return kSlices;
  const auto* const lookup = reinterpret_cast<const RowExpr*>(given->arg);
  for (int place = 0; place < list_length(lookup->colnames); ++place) {
    if (std::string_view(strVal(list_nth(lookup->colnames, place))) != "seeded") continue;
    const auto* const seeded = static_cast<const Const*>(list_nth(lookup->args, place));
    return IsA(seeded, Const) && !seeded->constisnull && DatumGetBool(seeded->constvalue) ? kSeeds : kSlices;
  }
  return kWhole;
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

MINIMA_FUNCTION(within_support) {
  return from_postgres([&] { return PointerGetDatum(support(reinterpret_cast<Node*>(PG_GETARG_POINTER(0)))); });
}

}  // namespace minima::pg
