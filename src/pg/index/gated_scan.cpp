#include "pg/index/gated_scan.hpp"

#include <algorithm>

#include "core/index/mask.hpp"
#include "pg/index/distances.hpp"
#include "pg/plan_node.hpp"

namespace minima::pg {
namespace {

constexpr const char* kGatedName = "Minima Lookup";

struct GatedState {  // NOLINT(cppcoreguidelines-pro-type-member-init): it starts as zeros
  CustomScanState node;
  Gate gate;
};

Gate& gate_of(CustomScanState* node) { return reinterpret_cast<GatedState*>(node)->gate; }

// A path's private values are the four of its Ordering. A plan's go on with the number of the index scan's first
// conditions that are policies, and each limit's comparison and sign. Its expressions are each limit's number, offset
// and value.
enum : std::uint8_t { kIsNeeded, kNullsFirst, kDescends, kBySimilarity, kPolicies, kFirstLimit };

List* limits_of(const CustomScan& plan, PlanState* parent) {
  List* limits = NIL;
  for (int i = 0; 3 * i < list_length(plan.custom_exprs); ++i) {
    const auto expression = [&](int place) { return static_cast<Expr*>(list_nth(plan.custom_exprs, (3 * i) + place)); };
    auto* const limit = static_cast<Limit*>(palloc(sizeof(Limit)));
    *limit = {.number = ExecInitExpr(expression(0), parent),
              .value = ExecInitExpr(expression(2), parent),
              .comparison = static_cast<StrategyNumber>(list_nth_int(plan.custom_private, kFirstLimit + (2 * i))),
              .sign = 1.0 * list_nth_int(plan.custom_private, kFirstLimit + (2 * i) + 1),
              .offset = DatumGetFloat8(reinterpret_cast<Const*>(expression(1))->constvalue)};
    limits = lappend(limits, limit);
  }
  return limits;
}

void begin_gated(CustomScanState* node, EState* state, int flags) {
  const auto* const plan = reinterpret_cast<CustomScan*>(node->ss.ps.plan);
  for (int i = 0; i < list_length(plan->custom_plans); ++i)
    node->custom_ps =
        lappend(node->custom_ps, ExecInitNode(static_cast<Plan*>(list_nth(plan->custom_plans, i)), state, flags));
  Gate& gate = gate_of(node);
  gate.scan = static_cast<IndexScanState*>(linitial(node->custom_ps));
  if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0) return;
  if (list_length(node->custom_ps) > 1) gate.bitmap = static_cast<PlanState*>(lsecond(node->custom_ps));
  List* const policies =
      list_truncate(list_copy(gate.scan->ss.ps.plan->qual), list_nth_int(plan->custom_private, kPolicies));
  if (policies != NIL) gate.policies = Policies::make(gate.scan, policies);
  node->ss.ss_currentRelation = gate.scan->ss.ss_currentRelation;
  const auto is_set = [plan](int place) { return list_nth_int(plan->custom_private, place) != 0; };
  gate.ordering = {.is_needed = is_set(kIsNeeded),
                   .nulls_first = is_set(kNullsFirst),
                   .descends = is_set(kDescends),
                   .by_similarity = is_set(kBySimilarity)};
  gate.limits = limits_of(*plan, &node->ss.ps);
  gate.attach();
}

// Not ExecScan(), since the index scan does its own rechecks after a concurrent update.
TupleTableSlot* next_gated(CustomScanState* node) {
  TupleTableSlot* const row = ExecProcNode(&gate_of(node).scan->ss.ps);
  if (TupIsNull(row)) return ExecClearTuple(node->ss.ss_ScanTupleSlot);
  ExprContext* const context = node->ss.ps.ps_ExprContext;
  ResetExprContext(context);
  context->ecxt_scantuple = ExecCopySlot(node->ss.ss_ScanTupleSlot, row);
  // WHERE CURRENT OF looks for the row here.
  context->ecxt_scantuple->tts_tid = gate_of(node).scan->ss.ss_ScanTupleSlot->tts_tid;
  context->ecxt_scantuple->tts_tableOid = RelationGetRelid(node->ss.ss_currentRelation);
  return node->ss.ps.ps_ProjInfo != nullptr ? ExecProject(node->ss.ps.ps_ProjInfo) : context->ecxt_scantuple;
}

// A child whose parameters have changed starts anew when it is next run. The mask is kept for as long as its own stay.
void restart_gated(CustomScanState* node) {
  Gate& gate = gate_of(node);
  for (int i = 0; node->ss.ps.chgParam != nullptr && i < list_length(node->custom_ps); ++i)
    UpdateChangedParamSet(static_cast<PlanState*>(list_nth(node->custom_ps, i)), node->ss.ps.chgParam);
  if (gate.bitmap != nullptr && gate.bitmap->chgParam != nullptr) gate.forget_mask();
  if (gate.scan->ss.ps.chgParam == nullptr) ExecReScan(&gate.scan->ss.ps);
}

void end_gated(CustomScanState* node) {
  Gate& gate = gate_of(node);
  if (gate.policies != nullptr) gate.policies->end();
  gate.forget_mask();
  end_children(node);
}

constexpr CustomExecMethods kGatedMethods = [] {
  CustomExecMethods methods{};
  methods.CustomName = kGatedName;
  methods.BeginCustomScan = begin_gated;
  methods.ExecCustomScan = next_gated;
  methods.EndCustomScan = end_gated;
  methods.ReScanCustomScan = restart_gated;
  return methods;
}();

constexpr CustomScanMethods kGatedPlanMethods{.CustomName = kGatedName,
                                              .CreateCustomScanState = create_state<GatedState, kGatedMethods>};

// A condition that is the same for all rows puts a Result above each child's scan, and above this node too.
Plan* scan_in(Plan* plan) {
  if (!IsA(plan, Result)) return plan;
  outerPlan(plan)->targetlist = plan->targetlist;
  return outerPlan(plan);
}

// Takes the limits from the scan's finished conditions, in which outer columns have become parameters. They are shown
// as its index conditions, which the executor tests only after a concurrent update.
void add_limits(PlannerInfo* root, IndexOptInfo* index, IndexScan& scan, CustomScan& plan) {
  for (int i = 0; scan.indexorderbyorig != NIL && i < list_length(scan.scan.plan.qual); ++i) {
    auto* const clause = static_cast<Expr*>(list_nth(scan.scan.plan.qual, i));
    const IndexComparison own = IndexComparison::in(root, index, clause);
    const auto* const order = static_cast<OpExpr*>(linitial(scan.indexorderbyorig));
    if (!own.may_limit(*order)) continue;
    plan.custom_private = lappend_int(lappend_int(plan.custom_private, own.strategy), own.formula.sign);
    plan.custom_exprs =
        list_concat(plan.custom_exprs, list_make3(own.number,
                                                  makeConst(FLOAT8OID, -1, InvalidOid, sizeof(double),
                                                            Float8GetDatum(own.formula.offset), false, FLOAT8PASSBYVAL),
                                                  equal(own.value(), lsecond(order->args)) ? nullptr : own.value()));
    scan.indexqualorig = lappend(scan.indexqualorig, copyObjectImpl(clause));
  }
  plan.custom_exprs = static_cast<List*>(copyObjectImpl(plan.custom_exprs));
}

// The node computes those itself. PostgreSQL would otherwise take a limit that equals one from the scan's row, though
// it is needed before there is any.
List* without_constants(const List* columns) {
  List* kept = NIL;
  for (int i = 0; i < list_length(columns); ++i) {
    Expr* const own = static_cast<TargetEntry*>(list_nth(columns, i))->expr;
    if (contain_var_clause(reinterpret_cast<Node*>(own)))
      kept = lappend(kept, makeTargetEntry(own, static_cast<AttrNumber>(list_length(kept) + 1), nullptr, false));
  }
  return kept;
}

Plan* plan_gated(PlannerInfo* root, RelOptInfo* /*table*/, CustomPath* path, List* columns, List* /*conditions*/,
                 List* children) {
  Plan* const scan = scan_in(static_cast<Plan*>(linitial(children)));
  IndexOptInfo* const index = static_cast<IndexPath*>(linitial(path->custom_paths))->indexinfo;
  const List* const policies = holds_hidden_rows(root, *index) ? policies_of(root, index->rel->relid) : NIL;
  scan->qual = list_concat_copy(policies, list_difference(scan->qual, policies));
  CustomScan* const plan = makeNode(CustomScan);
  plan->scan.plan.targetlist = columns;
  plan->flags = path->flags;
  plan->custom_plans = list_make1(scan);
  if (list_length(children) > 1)
    plan->custom_plans = lappend(plan->custom_plans, outerPlan(scan_in(static_cast<Plan*>(lsecond(children)))));
  plan->custom_private = lappend_int(list_copy(path->custom_private), list_length(policies));
  add_limits(root, index, *reinterpret_cast<IndexScan*>(scan), *plan);
  scan->targetlist = without_constants(scan->targetlist);
  plan->custom_scan_tlist = static_cast<List*>(copyObjectImpl(scan->targetlist));
  plan->methods = &kGatedPlanMethods;
  return &plan->scan.plan;
}

CustomPath* gated_path(IndexPath* scan, const GateNeeds& needs) {
  static constexpr CustomPathMethods kMethods{
      .CustomName = kGatedName, .PlanCustomPath = plan_gated, .ReparameterizeCustomPathByChild = nullptr};
  CustomPath* const path = makeNode(CustomPath);
  path->path = scan->path;
  path->path.type = T_CustomPath;
  path->path.pathtype = T_CustomScan;
  path->path.pathkeys = needs.pathkeys;
  const auto [is_needed, nulls_first, descends, by_similarity] = needs.ordering;
  path->custom_private = list_make4_int(is_needed, nulls_first, descends, by_similarity);
  path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  path->custom_paths = list_make1(scan);
  path->methods = &kMethods;
  return path;
}

// The mask is made before the first row, and then saves reading the table for the rows that it lacks.
CustomPath* masked_path(PlannerInfo* root, IndexPath* scan, const GateNeeds& needs, Path* mask) {
  constexpr double kOperatorsPerRow = 2;
  constexpr double kSavedByFewRows = 0.5;  // which need no pass
  RelOptInfo* const table = scan->path.parent;
  ::Cost mask_cost = 0;
  Selectivity share = 1;
  cost_bitmap_tree_node(mask, &mask_cost, &share);
  mask_cost += share * table->tuples * kOperatorsPerRow * cpu_operator_cost;
  CustomPath* const path = gated_path(scan, needs);
  path->custom_paths =
      lappend(path->custom_paths, create_bitmap_heap_path(root, table, mask, PATH_REQ_OUTER(&scan->path), 1, 0));
  const ::Cost fetching = scan->path.total_cost - std::max(scan->indextotalcost, scan->path.startup_cost);
  if (share * share * table->tuples <= index::Mask::kUsualLimit) mask_cost -= kSavedByFewRows * scan->path.startup_cost;
  path->path.startup_cost += mask_cost;
  path->path.total_cost += mask_cost - ((1 - share) * fetching);
  return path;
}

// A cursor over one table in order of distance is opened for its first rows, as postgres_fdw opens one on a shard.
// PostgreSQL expects a tenth of the table to be read, and for that might sort the table or compile the plan.
void expect_few_rows_of_cursor(const PlannerInfo& root, Path& path) {
  constexpr double kRowsRead = 100;
  const Query& query = *root.parse;
  const bool is_bare_cursor = root.parent_root == nullptr && root.tuple_fraction > 0 && root.tuple_fraction < 1 &&
                              query.limitCount == nullptr && query.limitOffset == nullptr;
  if (!is_bare_cursor || root.query_pathkeys != root.sort_pathkeys || query.hasAggs || query.hasWindowFuncs ||
      bms_membership(root.all_baserels) != BMS_SINGLETON || path.rows <= kRowsRead)
    return;
  path.total_cost = path.startup_cost + ((path.total_cost - path.startup_cost) * kRowsRead / path.rows);
  path.rows = kRowsRead;
}

}  // namespace

List* masks_for(const RelOptInfo& table, Relids outer) {
  List* masks = NIL;
  for (int i = 0; enable_bitmapscan && i < list_length(table.pathlist); ++i) {
    auto* const path = static_cast<Path*>(list_nth(table.pathlist, i));
    if (!bms_is_subset(PATH_REQ_OUTER(path), outer)) continue;
    if (IsA(path, BitmapHeapPath)) masks = lappend(masks, reinterpret_cast<BitmapHeapPath*>(path)->bitmapqual);
    if (!IsA(path, IndexPath)) continue;
    const auto& scan = *reinterpret_cast<IndexPath*>(path);
    if (scan.indexinfo->amhasgetbitmap && scan.indexclauses != NIL && scan.indexorderbys == NIL)
      masks = lappend(masks, path);
  }
  return masks;
}

void add_lookup_paths(PlannerInfo* root, IndexPath* path, const GateNeeds& needs) {
  RelOptInfo* const table = path->path.parent;
  const bool hides = holds_hidden_rows(root, *path->indexinfo);
  if (hides && leaves_counts(policies_of(root, table->relid))) return;
  List* paths = list_make1(hides || needs.has_limits || needs.ordering != Ordering() ? &gated_path(path, needs)->path
                                                                                     : &path->path);
  for (int i = 0; i < list_length(needs.masks); ++i)
    paths = lappend(paths, masked_path(root, path, needs, static_cast<Path*>(list_nth(needs.masks, i))));
  for (int i = 0; i < list_length(paths); ++i) {
    auto* const own = static_cast<Path*>(list_nth(paths, i));
    if (needs.pathkeys != NIL) expect_few_rows_of_cursor(*root, *own);
    add_path(table, own);
  }
}

void register_gated_scan() { RegisterCustomScanMethods(&kGatedPlanMethods); }

}  // namespace minima::pg
