#include "pg/index/gated_scan.hpp"

#include <algorithm>

#include "pg/index/gate.hpp"

namespace minima::pg {
namespace {

constexpr const char* kGatedName = "Minima Filter";

struct GatedState {
  CustomScanState node;
  Gate gate;
};

Gate& gate_of(CustomScanState* node) { return reinterpret_cast<GatedState*>(node)->gate; }

// The plan's one private value is the number of the index scan's first conditions that are policies.
void begin_gated(CustomScanState* node, EState* state, int flags) {
  const auto* const plan = reinterpret_cast<CustomScan*>(node->ss.ps.plan);
  for (int i = 0; i < list_length(plan->custom_plans); ++i)
    node->custom_ps =
        lappend(node->custom_ps, ExecInitNode(static_cast<Plan*>(list_nth(plan->custom_plans, i)), state, flags));
  Gate& gate = gate_of(node);
  gate.scan = static_cast<IndexScanState*>(linitial(node->custom_ps));
  if ((flags & EXEC_FLAG_EXPLAIN_ONLY) != 0) return;
  if (list_length(node->custom_ps) > 1) gate.bitmap = static_cast<PlanState*>(lsecond(node->custom_ps));
  List* const policies = list_truncate(list_copy(gate.scan->ss.ps.plan->qual), linitial_int(plan->custom_private));
  gate.policies = ExecInitQual(policies, &gate.scan->ss.ps);
  gate.attach();
}

// Not ExecScan(), since the index scan does its own rechecks after a concurrent update.
TupleTableSlot* next_gated(CustomScanState* node) {
  TupleTableSlot* const row = ExecProcNode(&gate_of(node).scan->ss.ps);
  if (TupIsNull(row)) return nullptr;
  ExprContext* const context = node->ss.ps.ps_ExprContext;
  ResetExprContext(context);
  context->ecxt_scantuple = ExecCopySlot(node->ss.ss_ScanTupleSlot, row);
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
  if (gate.fetch != nullptr) table_index_fetch_end(gate.fetch);
  gate.forget_mask();
  for (int i = 0; i < list_length(node->custom_ps); ++i)
    ExecEndNode(static_cast<PlanState*>(list_nth(node->custom_ps, i)));
}

Node* create_gated(CustomScan* /*plan*/) {
  static constexpr CustomExecMethods kMethods = [] {
    CustomExecMethods methods{};
    methods.CustomName = kGatedName;
    methods.BeginCustomScan = begin_gated;
    methods.ExecCustomScan = next_gated;
    methods.EndCustomScan = end_gated;
    methods.ReScanCustomScan = restart_gated;
    return methods;
  }();
  auto* const state = static_cast<GatedState*>(palloc0(sizeof(GatedState)));
  NodeSetTag(state, T_CustomScanState);
  state->node.methods = &kMethods;
  return reinterpret_cast<Node*>(state);
}

constexpr CustomScanMethods kGatedPlanMethods{.CustomName = kGatedName, .CreateCustomScanState = create_gated};

// The conditions among those that must be tested before any other sees a row.
List* policies_in(const PlannerInfo& root, List* conditions) {
  List* policies = NIL;
  for (int i = 0; i < list_length(conditions); ++i) {
    const auto* const condition = static_cast<const RestrictInfo*>(list_nth(conditions, i));
    if (condition->security_level < root.qual_security_level && !condition->pseudoconstant)
      policies = lappend(policies, condition->clause);
  }
  return policies;
}

// A condition that is the same for all rows puts a Result above each child's scan, and above this node too.
Plan* scan_in(Plan* plan) {
  if (!IsA(plan, Result)) return plan;
  outerPlan(plan)->targetlist = plan->targetlist;
  return outerPlan(plan);
}

Plan* plan_gated(PlannerInfo* root, RelOptInfo* /*table*/, CustomPath* path, List* columns, List* conditions,
                 List* children) {
  Plan* const scan = scan_in(static_cast<Plan*>(linitial(children)));
  const IndexOptInfo& index = *static_cast<IndexPath*>(linitial(path->custom_paths))->indexinfo;
  List* const policies = holds_hidden_rows(*root, index) ? policies_in(*root, conditions) : NIL;
  scan->qual = list_concat_copy(policies, list_difference(scan->qual, policies));
  CustomScan* const plan = makeNode(CustomScan);
  plan->scan.plan.targetlist = columns;
  plan->flags = path->flags;
  plan->custom_plans = list_make1(scan);
  if (list_length(children) > 1)
    plan->custom_plans = lappend(plan->custom_plans, outerPlan(scan_in(static_cast<Plan*>(lsecond(children)))));
  plan->custom_private = list_make1_int(list_length(policies));
  plan->custom_scan_tlist = static_cast<List*>(copyObjectImpl(scan->targetlist));
  plan->methods = &kGatedPlanMethods;
  return &plan->scan.plan;
}

CustomPath* gated_path(IndexPath* scan) {
  static constexpr CustomPathMethods kMethods{
      .CustomName = kGatedName, .PlanCustomPath = plan_gated, .ReparameterizeCustomPathByChild = nullptr};
  CustomPath* const path = makeNode(CustomPath);
  path->path = scan->path;
  path->path.type = T_CustomPath;
  path->path.pathtype = T_CustomScan;
  path->flags = CUSTOMPATH_SUPPORT_PROJECTION;
  path->custom_paths = list_make1(scan);
  path->methods = &kMethods;
  return path;
}

// The mask is made before the first row, and then saves reading the table for the rows that it lacks.
CustomPath* masked_path(PlannerInfo* root, IndexPath* scan, Path* mask) {
  constexpr double kOperatorsPerRow = 2;
  RelOptInfo* const table = scan->path.parent;
  ::Cost mask_cost = 0;
  Selectivity share = 1;
  cost_bitmap_tree_node(mask, &mask_cost, &share);
  mask_cost += share * table->tuples * kOperatorsPerRow * cpu_operator_cost;
  CustomPath* const path = gated_path(scan);
  path->custom_paths =
      lappend(path->custom_paths, create_bitmap_heap_path(root, table, mask, table->lateral_relids, 1, 0));
  const ::Cost fetching = scan->path.total_cost - std::max(scan->indextotalcost, scan->path.startup_cost);
  path->path.startup_cost += mask_cost;
  path->path.total_cost += mask_cost - ((1 - share) * fetching);
  return path;
}

// Whether evaluating a policy may leave a count behind: a subquery's loops, or the scans of a user's function.
bool is_counted(Node* node, void* /*context*/) {
  if (node == nullptr) return false;
  if (IsA(node, AlternativeSubPlan)) return true;
  if (IsA(node, SubPlan) && !reinterpret_cast<SubPlan*>(node)->useHashTable) return true;
  const auto may_read = [](Oid function, void* /*context*/) {
    return func_volatile(function) != PROVOLATILE_IMMUTABLE &&
           (function >= FirstGenbkiObjectId || func_volatile(function) == PROVOLATILE_VOLATILE);
  };
#if PG_VERSION_NUM >= 160000
  return check_functions_in_node(node, may_read, nullptr) || expression_tree_walker(node, is_counted, nullptr);
#else
  return check_functions_in_node(node, may_read, nullptr) ||
         expression_tree_walker(node, reinterpret_cast<bool (*)()>(reinterpret_cast<void*>(is_counted)), nullptr);
#endif
}

}  // namespace

bool holds_hidden_rows(const PlannerInfo& root, const IndexOptInfo& index) {
  List* const policies = policies_in(root, index.rel->baserestrictinfo);
  return contain_mutable_functions(reinterpret_cast<Node*>(policies)) ||
         !predicate_implied_by(policies, index.indpred, false);
}

List* masks_for(const RelOptInfo& table) {
  List* masks = NIL;
  for (int i = 0; enable_bitmapscan && i < list_length(table.pathlist); ++i) {
    auto* const path = static_cast<Path*>(list_nth(table.pathlist, i));
    if (!bms_is_subset(PATH_REQ_OUTER(path), table.lateral_relids)) continue;
    if (IsA(path, BitmapHeapPath)) masks = lappend(masks, reinterpret_cast<BitmapHeapPath*>(path)->bitmapqual);
    if (!IsA(path, IndexPath)) continue;
    const auto& scan = *reinterpret_cast<IndexPath*>(path);
    if (scan.indexinfo->amhasgetbitmap && scan.indexclauses != NIL && scan.indexorderbys == NIL)
      masks = lappend(masks, path);
  }
  return masks;
}

void add_lookup_paths(PlannerInfo* root, IndexPath* path, List* masks) {
  RelOptInfo* const table = path->path.parent;
  const bool hides = holds_hidden_rows(*root, *path->indexinfo);
  if (hides && is_counted(reinterpret_cast<Node*>(policies_in(*root, table->baserestrictinfo)), nullptr)) return;
  add_path(table, hides ? &gated_path(path)->path : &path->path);
  for (int i = 0; i < list_length(masks); ++i)
    add_path(table, &masked_path(root, path, static_cast<Path*>(list_nth(masks, i)))->path);
}

void register_gated_scan() { RegisterCustomScanMethods(&kGatedPlanMethods); }

}  // namespace minima::pg
