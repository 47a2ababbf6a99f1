// Everything here is C code in the sense of guard.hpp.
#include "pg/joins/planner.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "pg/index/method.hpp"
#include "pg/joins/plan.hpp"
#include "pg/settings.hpp"
#include "pg/walker.hpp"

namespace minima::pg {
namespace {

// The two sides of a join, and its conditions as RestrictInfos.
struct Joining {
  PlannerInfo* root;
  RelOptInfo* both;
  Path* outer;
  Path* inner;
  JoinType type;
  List* conditions;

  [[nodiscard]] RestrictInfo* condition(int place) const {
    return static_cast<RestrictInfo*>(list_nth(conditions, place));
  }
  // An outer join tests such a condition on its result.
  [[nodiscard]] bool comes_after(const RestrictInfo* own) const {
    return IS_OUTER_JOIN(type) && RINFO_IS_PUSHED_DOWN(own, both->relids);
  }

  // If one expression depends on each side alone, the side of the first.
  [[nodiscard]] std::optional<Side> first_of(const List* arguments) const {
    const auto is_of = [&](int place, const Path* side) {
      const Bitmapset* const tables = pull_varnos(root, static_cast<Node*>(list_nth(arguments, place)));
      return !bms_is_empty(tables) && bms_is_subset(tables, side->parent->relids);
    };
    if (is_of(0, outer) && is_of(1, inner)) return Side::outer;
    return is_of(0, inner) && is_of(1, outer) ? std::optional(Side::inner) : std::nullopt;
  }

  // The same for a radius whose options are one for all pairs.
  [[nodiscard]] std::optional<Side> first_in_radius(const RestrictInfo* own) const {
    const Comparison radius = radius_in(own->clause);
    if (!OidIsValid(radius.formula.function) || comes_after(own)) return std::nullopt;
    List* const options = lappend(list_copy_tail(radius.formula.arguments, 2), radius.number);
    return contain_var_clause(reinterpret_cast<Node*>(options)) ? std::nullopt : first_of(radius.formula.arguments);
  }

  [[nodiscard]] std::optional<Side> first_in_key(const RestrictInfo* own) const {
    if (!OidIsValid(own->hashjoinoperator) || !op_strict(own->hashjoinoperator) || comes_after(own))
      return std::nullopt;
    return first_of(reinterpret_cast<OpExpr*>(own->clause)->args);
  }
};

// The entry for the same Var or PlaceHolderVar, or null.
TargetEntry* column_for(const Node* wanted, const List* columns) {
  for (int i = 0; i < list_length(columns); ++i) {
    auto* const column = static_cast<TargetEntry*>(list_nth(columns, i));
    if (nodeTag(column->expr) != nodeTag(wanted)) continue;
    const auto* const a = reinterpret_cast<const Var*>(column->expr);
    const auto* const b = reinterpret_cast<const Var*>(wanted);
    if (IsA(wanted, Var)
            ? a->varno == b->varno && a->varattno == b->varattno
            : reinterpret_cast<const PlaceHolderVar*>(a)->phid == reinterpret_cast<const PlaceHolderVar*>(b)->phid)
      return column;
  }
  return nullptr;
}

// From version 16 on, a column above an outer join is marked as such, and so differs from the one in the join's
// conditions. A scan's row can have only one of the two. These walkers give it the first, and the conditions too.
bool take_marks(Node* node, void* columns) {
  if (node == nullptr) return false;
  TargetEntry* const column = column_for(node, static_cast<List*>(columns));
  if (column == nullptr) return expression_tree_walker(node, as_walker(take_marks), columns);
  column->expr = static_cast<Expr*>(copyObjectImpl(node));
  return false;
}

Node* with_marks(Node* node, void* columns) {
  if (node == nullptr) return nullptr;
  const TargetEntry* const column = column_for(node, static_cast<List*>(columns));
  return column != nullptr ? static_cast<Node*>(copyObjectImpl(column->expr))
                           : expression_tree_mutator(node, as_walker(with_marks), columns);
}

List* columns_of_both(const List* children) {
  List* all = NIL;
  for (int side = 0; side < 2; ++side) {
    const List* const own = static_cast<Plan*>(list_nth(children, side))->targetlist;
    for (int i = 0; i < list_length(own); ++i) {
      auto* const column = static_cast<Expr*>(copyObjectImpl(static_cast<TargetEntry*>(list_nth(own, i))->expr));
      all = lappend(all, makeTargetEntry(column, static_cast<AttrNumber>(list_length(all) + 1), nullptr, false));
    }
  }
  return all;
}

// The path's private values are the type of the join and its conditions.
Plan* plan_join(PlannerInfo* root, RelOptInfo* both, CustomPath* path, List* columns, List* /*conditions*/,
                List* children) {
  const Joining join{.root = root,
                     .both = both,
                     .outer = static_cast<Path*>(linitial(path->custom_paths)),
                     .inner = static_cast<Path*>(lsecond(path->custom_paths)),
                     .type = static_cast<JoinType>(intVal(linitial(path->custom_private))),
                     .conditions = static_cast<List*>(lsecond(path->custom_private))};
  CustomScan* const plan = makeNode(CustomScan);
  plan->custom_scan_tlist = columns_of_both(children);
  take_marks(reinterpret_cast<Node*>(both->reltarget->exprs), plan->custom_scan_tlist);
  JoinPlan own{.type = join.type,
               .radius = nullptr,
               .first_argument = Side::outer,
               .keys = NIL,
               .key_orders = NIL,
               .others = NIL,
               .gates = NIL};
  for (int i = 0; i < list_length(join.conditions); ++i) {
    const RestrictInfo* const condition = join.condition(i);
    Node* const clause = with_marks(reinterpret_cast<Node*>(condition->clause), plan->custom_scan_tlist);
    if (condition->pseudoconstant) {
      own.gates = lappend(own.gates, clause);
    } else if (const auto first = own.radius == nullptr ? join.first_in_radius(condition) : std::nullopt) {
      own.radius = reinterpret_cast<Expr*>(clause);
      own.first_argument = *first;
    } else if (const auto first_in_key = join.first_in_key(condition)) {
      own.keys = lappend(own.keys, clause);
      own.key_orders = lappend_int(own.key_orders, static_cast<int>(*first_in_key));
    } else {
      List*& list = join.comes_after(condition) ? plan->scan.plan.qual : own.others;
      list = lappend(list, clause);
    }
  }
  own.write_to(*plan);
  plan->scan.plan.targetlist = columns;
  plan->flags = path->flags;
  plan->custom_plans = children;
  plan->methods = join_methods();
  return &plan->scan.plan;
}

// As PostgreSQL orders a node's conditions, which is stable.
List* cheapest_first(PlannerInfo* root, const List* conditions) {
  List* sorted = NIL;
  const auto cost_of = [root](void* condition) {
    QualCost cost;
    cost_qual_eval_node(&cost, static_cast<Node*>(condition), root);
    return cost.per_tuple;
  };
  for (int i = 0; i < list_length(conditions); ++i) {
    int place = i;
    while (place > 0 && cost_of(list_nth(sorted, place - 1)) > cost_of(list_nth(conditions, i))) --place;
    sorted = list_insert_nth(sorted, place, list_nth(conditions, i));
  }
  return sorted;
}

// A scan's row cannot hold the row identity of a partitioned table that is being changed.
bool can_be_side(const Path* path) {
  if (path == nullptr || path->param_info != nullptr) return false;
  const List* const columns = path->pathtarget->exprs;
  for (int i = 0; i < list_length(columns); ++i) {
    const auto* const own = static_cast<const Var*>(list_nth(columns, i));
    if (IsA(own, Var) ? own->varno == ROWID_VAR : !IsA(own, PlaceHolderVar)) return false;
  }
  return true;
}

// Whether the path looks up a *band* by the join's conditions: a B-tree's range with two ends, or anything but an
// equality in another kind of index. Such a loop is mostly linear, though PostgreSQL guesses that it is quadratic.
bool looks_up_band(const Path* path) {  // NOLINT(misc-no-recursion): as deep as partitions are nested
  if (IsA(path, BitmapHeapPath)) return looks_up_band(reinterpret_cast<const BitmapHeapPath*>(path)->bitmapqual);
  if (IsA(path, AppendPath)) {
    const List* const parts = reinterpret_cast<const AppendPath*>(path)->subpaths;
    return parts != NIL && looks_up_band(static_cast<Path*>(linitial(parts)));
  }
  const auto* const scan = reinterpret_cast<const IndexPath*>(path);
  if (!IsA(path, IndexPath) || is_ours(*scan->indexinfo)) return false;
  int ends = 0;
  for (int i = 0; i < list_length(scan->indexclauses); ++i) {
    const RestrictInfo& own = *static_cast<IndexClause*>(list_nth(scan->indexclauses, i))->rinfo;
    ends += bms_membership(own.clause_relids) == BMS_MULTIPLE && !OidIsValid(own.hashjoinoperator) ? 1 : 0;
  }
  return ends >= (scan->indexinfo->relam == BTREE_AM_OID ? 2 : 1);
}

bool has_band_path(const Path& side, const Path& other) {
  for (int i = 0; i < list_length(side.parent->pathlist); ++i) {
    const auto* const path = static_cast<Path*>(list_nth(side.parent->pathlist, i));
    if (path->param_info != nullptr && bms_is_subset(PATH_REQ_OUTER(path), other.parent->relids) && looks_up_band(path))
      return true;
  }
  return false;
}

// Whether scanning the side again may give other rows.
bool is_volatile(const PlannerInfo& root, const RelOptInfo& side) {
  for (int number = bms_next_member(side.relids, -1); number >= 0; number = bms_next_member(side.relids, number)) {
    const RangeTblEntry& entry = *root.simple_rte_array[number];
    const RelOptInfo* const table = root.simple_rel_array[number];
    List* const all = list_make3(entry.subquery, entry.values_lists, table != nullptr ? table->baserestrictinfo : NIL);
    if (entry.tablesample != nullptr || contain_volatile_functions(reinterpret_cast<Node*>(all))) return true;
  }
  return false;
}

// The inner side is scanned again for each outer block. It keeps its rows for that if they could differ, or if they
// come from a join or a subquery that costs far more than keeping them.
Path* for_rescans(const PlannerInfo& root, Path* side) {
  constexpr double kMostTimes = 1.3;
  Path* const kept = &create_material_path(side->parent, side)->path;
  const bool is_costly = (IS_JOIN_REL(side->parent) || side->parent->subroot != nullptr) &&
                         kept->total_cost < kMostTimes * side->total_cost;
  return is_costly || is_volatile(root, *side->parent) ? kept : side;
}

// PostgreSQL guesses that a third of all pairs pass any comparison, but a radius is for a few matches of a row.
void limit_rows(const Joining& join) {
  constexpr double kMatches = 2;
  if (join.type != JOIN_INNER && join.type != JOIN_LEFT) return;
  const double most = std::max(kMatches * join.outer->rows, kMatches * join.inner->rows);
  join.both->rows = std::min(join.both->rows, most);
  const List* const paths = list_concat_copy(join.both->pathlist, join.both->partial_pathlist);
  for (int i = 0; i < list_length(paths); ++i) {
    auto* const path = static_cast<Path*>(list_nth(paths, i));
    path->rows = std::min(path->rows, most);
  }
}

// In units of cpu_operator_cost, like the index's. The cost of the pairs levels off: where it is large the join has won
// anyway, and a cost beyond jit_above_cost would only add the time of compiling expressions that seldom run.
void cost_join(const Joining& join, Strategy strategy, Path& path) {
  constexpr double kStart = 2000;
  constexpr double kLevel = 4e5;
  const bool is_of_hashes = strategy == Strategy::hamming;
  const bool is_of_slices = strategy <= Strategy::slice_distance;
  const double per_row = is_of_slices ? 50 : is_of_hashes ? 3 : 8;        // NOLINT(*-nested-conditional-operator)
  const double per_pair = is_of_slices ? 2 : is_of_hashes ? 0.002 : 0.1;  // NOLINT(*-nested-conditional-operator)
  double pairs = join.outer->rows * join.inner->rows;
  for (int i = 0; i < list_length(join.conditions); ++i) {
    if (join.first_in_key(join.condition(i)))
      pairs *= clause_selectivity(join.root, reinterpret_cast<Node*>(join.condition(i)), 0, JOIN_INNER, nullptr);
  }
  // The outer values are copied once more than the inner ones.
  const double reading = kStart + (per_row * ((1.1 * join.outer->rows) + join.inner->rows));
  path.startup_cost = join.outer->total_cost + join.inner->total_cost + (cpu_operator_cost * reading);
  path.total_cost = path.startup_cost + (cpu_operator_cost * kLevel * std::log1p(pairs * per_pair / kLevel)) +
                    (cpu_tuple_cost * path.rows);
#if PG_VERSION_NUM >= 180000
  path.disabled_nodes = join.outer->disabled_nodes + join.inner->disabled_nodes;
#endif
}

// A nested loop starts at once, and so looks best under a LIMIT. But if matches are rarer than guessed it takes hours,
// where the search at worst loses the time of reading its sides.
void drop_slow_paths(List*& paths, const Path& search) {
  constexpr double kMostTimes = 20;
  for (int i = list_length(paths) - 1; i >= 0; --i) {
    const auto* const path = static_cast<Path*>(list_nth(paths, i));
#if PG_VERSION_NUM >= 180000
    if (path->disabled_nodes < search.disabled_nodes) continue;
#endif
    if (path->param_info == nullptr && path->total_cost > kMostTimes * search.total_cost)
      paths = list_delete_nth_cell(paths, i);
  }
}

void add_search_path(Joining join) {
  static constexpr CustomPathMethods kMethods{
      .CustomName = "Minima Join", .PlanCustomPath = plan_join, .ReparameterizeCustomPathByChild = nullptr};
  if (!can_be_side(join.outer) || !can_be_side(join.inner) || !bms_is_empty(join.both->lateral_relids)) return;
  Formula formula;
  for (int i = 0; i < list_length(join.conditions) && !OidIsValid(formula.function); ++i) {
    if (join.first_in_radius(join.condition(i))) formula = radius_in(join.condition(i)->clause).formula;
  }
  if (!OidIsValid(formula.function) || contain_volatile_functions(reinterpret_cast<Node*>(join.conditions))) return;
  if (has_band_path(*join.inner, *join.outer) || (join.type == JOIN_INNER && has_band_path(*join.outer, *join.inner)))
    return;
  join.inner = for_rescans(*join.root, join.inner);
  limit_rows(join);
  CustomPath* const path = makeNode(CustomPath);
  path->path.pathtype = T_CustomScan;
  path->path.parent = join.both;
  path->path.pathtarget = join.both->reltarget;
  path->path.rows = join.both->rows;
  cost_join(join, formula.strategy, path->path);
  path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  path->custom_paths = list_make2(join.outer, join.inner);
  path->custom_private = list_make2(makeInteger(join.type), cheapest_first(join.root, join.conditions));
  path->methods = &kMethods;
  drop_slow_paths(join.both->pathlist, path->path);
  drop_slow_paths(join.both->partial_pathlist, path->path);
  add_path(join.both, &path->path);
}

set_join_pathlist_hook_type& next_join_hook() {
  static set_join_pathlist_hook_type next = nullptr;
  return next;
}

void add_join_paths(PlannerInfo* root, RelOptInfo* both, RelOptInfo* outer, RelOptInfo* inner, JoinType type,
                    JoinPathExtraData* extra) {
  if (joins_setting() && (type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI)) {
    add_search_path({.root = root,
                     .both = both,
                     .outer = outer->cheapest_total_path,
                     .inner = inner->cheapest_total_path,
                     .type = type,
                     .conditions = extra->restrictlist});
  }
  if (next_join_hook() != nullptr) next_join_hook()(root, both, outer, inner, type, extra);
}

// Up to version 16, PostgreSQL keeps a join from that hook if one of its conditions is the same for all rows, since a
// foreign or custom join would lose it. This node tests it, so where there can be no other, the planner is not told.
[[maybe_unused]] RelOptInfo* search_joins(PlannerInfo* root, int levels, List* tables) {
  bool has_others = set_join_pathlist_hook != add_join_paths || next_join_hook() != nullptr;
  for (int i = 1; i < root->simple_rel_array_size; ++i)
    has_others |= root->simple_rel_array[i] != nullptr && root->simple_rel_array[i]->fdwroutine != nullptr;
  const bool has_gates = root->hasPseudoConstantQuals;
  root->hasPseudoConstantQuals = has_gates && has_others;
  RelOptInfo* const all = (enable_geqo && levels >= geqo_threshold ? geqo : standard_join_search)(root, levels, tables);
  root->hasPseudoConstantQuals |= has_gates;
  return all;
}

}  // namespace

void offer_join_paths() {
#if PG_VERSION_NUM < 170000
  if (join_search_hook == nullptr) join_search_hook = search_joins;
#endif
  next_join_hook() = set_join_pathlist_hook;
  set_join_pathlist_hook = add_join_paths;
  RegisterCustomScanMethods(join_methods());
}

}  // namespace minima::pg
