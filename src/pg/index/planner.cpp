// Lets the planner use an index for calls of the functions of two vectors. Everything here is C code in the sense of
// guard.hpp.
//
// An index serves only operators, so a call is rewritten as `column OPERATOR lookup`, where the lookup holds the call's
// other arguments. For WHERE, PostgreSQL asks the function's planner support function. For ORDER BY it would match
// neither a function call nor DESC to an index, so a set_rel_pathlist hook adds those paths. The module is loaded by
// then, since the planner has opened the table's indexes.
#include <algorithm>
#include <array>
#include <cstring>

#include "pg/index/lookup.hpp"
#include "pg/index/method.hpp"

namespace minima::pg {
namespace {

struct Served {
  const char* function = "";
  Strategy strategy = Strategy::matches;
  bool descends = false;
};

constexpr std::array kServed{Served{"slices_within", Strategy::matches},
                             Served{"slice_distance", Strategy::nearest_bytes},
                             Served{"hamming_distance", Strategy::nearest_bytes},
                             Served{"cosine_distance", Strategy::nearest_floats},
                             Served{"l2_distance", Strategy::nearest_floats},
                             Served{"l1_distance", Strategy::nearest_floats},
                             Served{"inner_product", Strategy::nearest_floats, true}};

// Indexes into kLookupColumns.
constexpr int kSizeColumn = 4;
constexpr int kLimitColumn = 6;
constexpr int kSeededColumn = 10;

// Recognises a call by its C symbol rather than its SQL name, since a view from an earlier release calls the function
// under a retired name.
const Served* served_as(const Node* expression) {
  constexpr std::string_view kPrefix = "minima_";
  if (!IsA(expression, FuncExpr)) return nullptr;
  const Oid function = reinterpret_cast<const FuncExpr*>(expression)->funcid;
  HeapTuple entry = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
  const Served* found = nullptr;
  if (reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry))->prolang == ClanguageId) {
    bool is_null = false;
    const std::string_view symbol = TextDatumGetCString(SysCacheGetAttr(PROCOID, entry, Anum_pg_proc_prosrc, &is_null));
    for (const Served& served : kServed) {
      if (symbol.starts_with(kPrefix) && symbol.substr(kPrefix.size()) == served.function) found = &served;
    }
  }
  ReleaseSysCache(entry);
  return found;
}

Expr* lookup_for(const FuncExpr& call, const Served& served, int column, bool nulls_first, Oid type) {
  constexpr std::array<Oid, kLookupColumns.size() - kSizeColumn> kOptionTypes{
      INT4OID, INT4OID, FLOAT8OID, TEXTOID, INT4RANGEOID, FLOAT8OID, BOOLOID};
  RowExpr* const row = makeNode(RowExpr);
  row->args =
      list_make4(makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(served.function), false, false),
                 list_nth(call.args, 1 - column), makeBoolConst(column == 0, false), makeBoolConst(nulls_first, false));
  for (int place = kSizeColumn, argument = 2; place <= kSeededColumn; ++place) {
    const bool is_given =
        argument < list_length(call.args) && (place != kLimitColumn || served.strategy == Strategy::matches);
    void* option =
        is_given ? list_nth(call.args, argument++) : makeNullConst(kOptionTypes[place - kSizeColumn], -1, InvalidOid);
    if (!is_given && place == kSeededColumn) option = makeBoolConst(false, false);
    row->args = lappend(row->args, option);
  }
  row->row_typeid = type;
  row->row_format = COERCE_EXPLICIT_CAST;
  row->location = -1;
  return &row->xpr;
}

// Rewrites the call as an operator expression. Returns null unless argument number `column` is the indexed column, and
// the other arguments can be computed before the scan.
Expr* operator_call(PlannerInfo* root, IndexOptInfo* index, const FuncExpr& call, const Served& served, int column,
                    bool nulls_first) {
  auto* const operand = static_cast<Node*>(list_nth(call.args, column));
  const Oid used = operator_of(index->opfamily[0], served.strategy);
  if (!OidIsValid(used) || !match_index_to_operand(operand, 0, index)) return nullptr;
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

void add_index_path(PlannerInfo* root, IndexOptInfo* index, List* clauses, Expr* order, PathKey* key) {
  IndexPath* const path = create_index_path(
      root, index, clauses, order != nullptr ? list_make1(order) : NIL, order != nullptr ? list_make1_int(0) : NIL,
      order != nullptr ? list_make1(key) : NIL, ForwardScanDirection, false, index->rel->lateral_relids, 1, false);
  // PostgreSQL has checked the parallel safety of the table's conditions and columns, but not that of ORDER BY.
  if (order != nullptr && !is_parallel_safe(root, reinterpret_cast<Node*>(order))) path->path.parallel_safe = false;
  add_path(index->rel, &path->path);
}

void add_ordered_path(PlannerInfo* root, IndexOptInfo* index, PathKey* key, const EquivalenceMember& member) {
#if PG_VERSION_NUM >= 180000
  const bool descends = key->pk_cmptype == COMPARE_GT;
#else
  const bool descends = key->pk_strategy == BTGreaterStrategyNumber;
#endif
  const Served* const served = served_as(reinterpret_cast<Node*>(member.em_expr));
  if (served == nullptr || served->strategy == Strategy::matches || served->descends != descends) return;
  if (Expr* const order = operator_for(root, index, member.em_expr, *served, key->pk_nulls_first))
    add_index_path(root, index, NIL, order, key);
}

// Adds paths for the first key of ORDER BY. An incremental sort can add the other keys.
void add_ordered_paths(PlannerInfo* root, IndexOptInfo* index) {
  if (root->query_pathkeys == NIL) return;
  auto* const key = static_cast<PathKey*>(linitial(root->query_pathkeys));
  if (key->pk_eclass->ec_has_volatile ||
      key->pk_opfamily != get_opclass_family(GetDefaultOpClass(FLOAT8OID, BTREE_AM_OID)))
    return;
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

// Under row security PostgreSQL uses only leakproof functions as index conditions. slices_within is not leakproof,
// since its errors quote its options. But the options in a lookup come from no row of the table, so the scan reveals
// nothing about the rows that a policy then hides. This adds the paths that PostgreSQL leaves out.
void add_secured_paths(PlannerInfo* root, IndexOptInfo* index) {
  for (int i = 0; i < list_length(index->indrestrictinfo); ++i) {
    auto* const restriction = static_cast<RestrictInfo*>(list_nth(index->indrestrictinfo, i));
    if (restriction_is_securely_promotable(restriction, index->rel)) continue;
    const Served* const served = served_as(reinterpret_cast<Node*>(restriction->clause));
    Expr* const condition =
        served != nullptr ? operator_for(root, index, restriction->clause, *served, false) : nullptr;
    if (condition == nullptr) continue;
    IndexClause* const clause = makeNode(IndexClause);
    clause->rinfo = restriction;
    clause->indexquals = list_make1(make_simple_restrictinfo(root, condition));
    add_index_path(root, index, list_make1(clause), nullptr, nullptr);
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
    add_ordered_paths(root, index);
    add_secured_paths(root, index);
  }
  if (next_pathlist_hook() != nullptr) next_pathlist_hook()(root, table, number, entry);
}

// The selectivity of slices_within. A lookup is assumed to match a few rows, however large the table.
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

Node* support_within(Node* request) {
  if (IsA(request, SupportRequestSelectivity)) {
    auto* const asked = reinterpret_cast<SupportRequestSelectivity*>(request);
    asked->selectivity = share_within(*asked);
    return request;
  }
  if (!IsA(request, SupportRequestIndexCondition)) return nullptr;
  auto* const asked = reinterpret_cast<SupportRequestIndexCondition*>(request);
  const Served* const served = served_as(asked->node);
  if (served == nullptr || asked->indexarg > 1 ||
      reinterpret_cast<void*>(asked->index->amcostestimate) != reinterpret_cast<void*>(estimate_scan))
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
  const auto* const lookup = static_cast<const RowExpr*>(lsecond(reinterpret_cast<const OpExpr*>(operation)->args));
  if (!IsA(lookup, RowExpr) || list_length(lookup->args) <= kSeededColumn) return kSlices;
  const auto* const size = static_cast<const Const*>(list_nth(lookup->args, kSizeColumn));
  const auto* const seeded = static_cast<const Const*>(list_nth(lookup->args, kSeededColumn));
  if (IsA(size, Const) && size->constisnull) return kWhole;
  return IsA(seeded, Const) && !seeded->constisnull && DatumGetBool(seeded->constvalue) ? kSeeds : kSlices;
}

}  // namespace

// Assumes that the engine has its copy of the index, so that no page is read. Nearly all the work is startup cost.
void estimate_scan(PlannerInfo* root, IndexPath* path, double /*loops*/, ::Cost* startup, ::Cost* total,
                   Selectivity* selectivity, double* correlation, double* pages) {
  constexpr double kRoundTrip = 4000;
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
  *total = *startup + (*selectivity * index.rel->tuples * cpu_index_tuple_cost);
  *correlation = 0;
  *pages = 1;
}

void offer_index_paths() {
  next_pathlist_hook() = set_rel_pathlist_hook;
  set_rel_pathlist_hook = add_paths;
}

MINIMA_FUNCTION(within_support) {
  return from_postgres([&] { return PointerGetDatum(support_within(reinterpret_cast<Node*>(PG_GETARG_POINTER(0)))); });
}

}  // namespace minima::pg
