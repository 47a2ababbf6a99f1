#include "pg/index/read_ahead.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "pg/index/gate.hpp"
#include "pg/index/method.hpp"
#include "pg/plan_node.hpp"
#include "pg/walker.hpp"

namespace minima::pg {

struct ReadAhead {  // NOLINT(cppcoreguidelines-pro-type-member-init): it starts as zeros
  static constexpr int kMostRows = 256;

  CustomScanState node;
  NestLoopState* loop;
  bool takes_all;    // the loop will ask for every row
  bool is_harmless;  // reading a row that it never asks for has no effect
  std::array<TupleTableSlot*, kMostRows> rows;
  int count;
  int next;
  bool has_ended;
  std::uint64_t window;    // counts them
  std::uint64_t answered;  // lookups, by a batch
};

namespace {

constexpr const char* kReadAheadName = "Minima Read Ahead";

const List* parameters_of(const NestLoopState& loop) {
  return reinterpret_cast<NestLoop*>(loop.js.ps.plan)->nestParams;
}

// Windows grow from one row, so that a LIMIT above wastes at most as many lookups as it needs.
void fill_window(ReadAhead& own) {
  const int growth = own.takes_all ? 8 : 2;
  const int wanted = own.takes_all || own.is_harmless ? std::clamp(growth * own.count, 1, ReadAhead::kMostRows) : 1;
  EState* const state = own.node.ss.ps.state;
  ++own.window;
  own.count = own.next = 0;
  for (std::size_t bytes = 0; own.count < wanted && bytes / 1024 < static_cast<std::size_t>(work_mem); ++own.count) {
    TupleTableSlot* const row = ExecProcNode(outerPlanState(&own));
    own.has_ended = TupIsNull(row);
    if (own.has_ended) return;
    TupleTableSlot*& kept = own.rows[own.count];
    if (kept == nullptr) {
      MemoryContext outer = MemoryContextSwitchTo(state->es_query_cxt);
      kept = ExecAllocTableSlot(&state->es_tupleTable, row->tts_tupleDescriptor, row->tts_ops);
      MemoryContextSwitchTo(outer);
    }
    ExecMaterializeSlot(ExecCopySlot(kept, row));
    slot_getallattrs(kept);
    bytes += heap_compute_data_size(kept->tts_tupleDescriptor, kept->tts_values, kept->tts_isnull);
  }
}

TupleTableSlot* next_ahead(CustomScanState* node) {
  auto& own = *reinterpret_cast<ReadAhead*>(node);
  if (own.next == own.count && !own.has_ended) fill_window(own);
  return own.next < own.count ? own.rows[own.next++] : nullptr;
}

// A child whose parameters have changed starts anew when it is next run.
void restart_ahead(CustomScanState* node) {
  auto& own = *reinterpret_cast<ReadAhead*>(node);
  own.count = own.next = 0;
  own.has_ended = false;
  if (outerPlanState(node)->chgParam == nullptr) ExecReScan(outerPlanState(node));
}

constexpr CustomExecMethods kReadAheadMethods = [] {
  CustomExecMethods methods{};
  methods.CustomName = kReadAheadName;
  methods.BeginCustomScan = [](CustomScanState* /*node*/, EState* /*state*/, int /*flags*/) {};
  methods.ExecCustomScan = next_ahead;
  methods.EndCustomScan = [](CustomScanState* node) { ExecEndNode(outerPlanState(node)); };
  methods.ReScanCustomScan = restart_ahead;
  methods.ExplainCustomScan = [](CustomScanState* node, List* /*ancestors*/, ExplainState* out) {
    ExplainPropertyUInteger("Batched Lookups", nullptr, reinterpret_cast<ReadAhead*>(node)->answered, out);
  };
  return methods;
}();

ReadAhead* read_ahead_in(PlanState* node) {
  const bool is_one =
      IsA(node, CustomScanState) && reinterpret_cast<CustomScanState*>(node)->methods == &kReadAheadMethods;
  return is_one ? reinterpret_cast<ReadAhead*>(node) : nullptr;
}

// PostgreSQL trusts the same functions not to raise an error that would reveal a hidden row.
bool any_may_do_harm(const List* expressions) {
  for (int i = 0; i < list_length(expressions); ++i) {
    auto* own = static_cast<Node*>(list_nth(expressions, i));
    if (IsA(own, TargetEntry)) own = reinterpret_cast<Node*>(reinterpret_cast<TargetEntry*>(own)->expr);
    if (contain_leaked_vars(own) || contain_volatile_functions(own)) return true;
  }
  return false;
}

// Whether running the node could raise an error or have an effect.
bool may_do_harm(PlanState* node, void* /*context*/) {
  if (any_may_do_harm(node->plan->targetlist) || any_may_do_harm(node->plan->qual)) return true;
  if (IsA(node, SubqueryScanState) || IsA(node, AppendState))
    return planstate_tree_walker(node, as_walker(may_do_harm), nullptr);
  return !IsA(node, SeqScanState);
}

// The same for asking a node that has given a row for more.
bool may_yet_do_harm(PlanState* node, void* /*context*/) {
  if (any_may_do_harm(node->plan->targetlist) || any_may_do_harm(node->plan->qual)) return true;
  switch (nodeTag(node)) {
    case T_SortState:
    case T_FunctionScanState:
    case T_IndexScanState:
    case T_IndexOnlyScanState:
    case T_BitmapHeapScanState:
      return false;
    case T_LimitState:
    case T_SubqueryScanState:
    case T_MergeAppendState:
      return planstate_tree_walker(node, as_walker(may_yet_do_harm), nullptr);
    default:
      return may_do_harm(node, nullptr);
  }
}

// Whether it still calls a volatile function once it has given a row. That could see what the statement does meanwhile.
bool stays_volatile(PlanState* node, void* /*context*/) {  // NOLINT(misc-no-recursion): as deep as the plan
  Plan* const plan = node->plan;
  List* all = list_make2(plan->targetlist, plan->qual);
  if (IsA(plan, ValuesScan)) all = lappend(all, reinterpret_cast<ValuesScan*>(plan)->values_lists);
  if (IsA(plan, NestLoop) || IsA(plan, HashJoin) || IsA(plan, MergeJoin))
    all = lappend(all, reinterpret_cast<::Join*>(plan)->joinqual);
  if (contain_volatile_functions(reinterpret_cast<Node*>(all))) return true;
  if (IsA(plan, CteScan)) return stays_volatile(reinterpret_cast<CteScanState*>(node)->cteplanstate, nullptr);
  return !IsA(plan, Sort) && planstate_tree_walker(node, as_walker(stays_volatile), nullptr);
}

ReadAhead* insert_read_ahead(NestLoopState& loop) {
  static constexpr CustomScanMethods kMethods{.CustomName = kReadAheadName,
                                              .CreateCustomScanState = create_state<ReadAhead, kReadAheadMethods>};
  PlanState* const outer = outerPlanState(&loop);
  CustomScan* const plan = makeNode(CustomScan);
  Plan& shown = plan->scan.plan;
  shown = *outer->plan;
  shown.type = T_CustomScan;
  shown.targetlist = shown.qual = shown.initPlan = NIL;
  shown.lefttree = outer->plan;
  shown.righttree = nullptr;
  shown.parallel_aware = shown.async_capable = false;
  plan->methods = &kMethods;
  ReadAhead* const own = read_ahead_in(ExecInitNode(&shown, outer->state, 0));
  own->loop = &loop;
  own->is_harmless = !may_yet_do_harm(outer, nullptr);
  outerPlanState(own) = outer;
  outerPlanState(&loop) = &own->node.ss.ps;
  return own;
}

// What a scan's value is made of.
struct Makings {
  const NestLoopState* loop = nullptr;
  bool has_outer_column = false;
  bool is_copied = true;
};

// A subquery could keep a result that it computed for an upcoming row.
bool has_other_makings(Node* node, void* context) {
  if (node == nullptr) return false;
  auto& found = *static_cast<Makings*>(context);
  if (IsA(node, SubPlan)) return true;
  if (IsA(node, Param) && reinterpret_cast<Param*>(node)->paramkind == PARAM_EXEC) {
    const List* const all = parameters_of(*found.loop);
    found.has_outer_column = true;
    for (int i = 0; i < list_length(all); ++i) {
      if (static_cast<NestLoopParam*>(list_nth(all, i))->paramno == reinterpret_cast<Param*>(node)->paramid)
        return false;
    }
    return true;
  }
  found.is_copied &= IsA(node, Param) || IsA(node, Const) || IsA(node, RelabelType) || IsA(node, RowExpr);
  return expression_tree_walker(node, as_walker(has_other_makings), context);
}

struct InnerSide {
  NestLoopState* loop;
  bool is_sure;  // each outer row gets this far
};

void serve_scan(IndexScanState& scan, InnerSide inner) {
  const ScanKeyData* const key = Gate::first_key(scan);
  const std::span keys(scan.iss_RuntimeKeys, static_cast<std::size_t>(scan.iss_NumRuntimeKeys));
  const auto own = std::ranges::find(keys, key, &IndexRuntimeKeyInfo::scan_key);
  if (own == keys.end() || scan.iss_RelationDesc->rd_indam->amcostestimate != estimate_scan) return;
  Makings makings{.loop = inner.loop};
  if (has_other_makings(reinterpret_cast<Node*>(own->key_expr->expr), &makings) || !makings.has_outer_column) return;
  if (stays_volatile(outerPlanState(inner.loop), nullptr)) return;
  if (Gate::in(*key) == nullptr) Gate::attach_empty(scan);
  ReadAhead* const node = read_ahead_in(outerPlanState(inner.loop));
  Gate::in(*key)->upcoming = {.node = node != nullptr ? node : insert_read_ahead(*inner.loop),
                              .value = ExecInitExpr(own->key_expr->expr, &scan.ss.ps),
                              .is_copied = makings.is_copied,
                              .is_sure = inner.is_sure,
                              .window = 0};
}

bool is_subplan(PlanState* node) { return list_member_ptr(node->state->es_subplanstates, node); }

// Parallel workers must have the same nodes as their leader.
bool is_parallel(const PlanState* node) { return IsA(node, GatherState) || IsA(node, GatherMergeState); }

bool always_runs_children(const PlanState* node) {
  switch (nodeTag(node)) {
    case T_LimitState: {
      const auto* const count =
          reinterpret_cast<const Const*>(reinterpret_cast<const ::Limit*>(node->plan)->limitCount);
      return count == nullptr || (IsA(count, Const) && count->constvalue != 0) ||
             (IsA(count, Param) && reinterpret_cast<const Param*>(count)->paramkind == PARAM_EXTERN);
    }
    case T_ResultState:
      return reinterpret_cast<const ResultState*>(node)->resconstantqual == nullptr;
    case T_MergeAppendState:
      return reinterpret_cast<const MergeAppendState*>(node)->ms_prune_state == nullptr;
    case T_CustomScanState:
      return reinterpret_cast<const CustomScanState*>(node)->ss.ss_currentRelation != nullptr;  // a Minima Lookup
    default:
      return IsA(node, SubqueryScanState) || IsA(node, IncrementalSortState) || IsA(node, SortState) ||
             IsA(node, AggState) || IsA(node, WindowAggState) || IsA(node, MemoizeState);
  }
}

bool serve_scans(PlanState* node, void* context) {
  InnerSide inner = *static_cast<InnerSide*>(context);
  if (is_parallel(node) || is_subplan(node)) return false;
  if (IsA(node, IndexScanState)) serve_scan(*reinterpret_cast<IndexScanState*>(node), inner);
  inner.is_sure &= always_runs_children(node);
  return planstate_tree_walker(node, as_walker(serve_scans), &inner);
}

struct Parent {
  const PlanState* node;  // null at the top
  bool takes_all;         // all its own rows will be taken

  [[nodiscard]] bool takes_all_of(PlanState* child) const {
    if (node == nullptr) return takes_all;
    if (is_subplan(child)) return false;
    switch (nodeTag(node)) {
      case T_SortState:
      case T_HashState:
        return true;
      case T_AggState:
        return takes_all || reinterpret_cast<const AggState*>(node)->aggstrategy == AGG_PLAIN;
      case T_NestLoopState:
      case T_HashJoinState:
        return takes_all && child == node->lefttree;
      case T_CustomScanState:
        return takes_all && reinterpret_cast<const CustomScanState*>(node)->methods == &kReadAheadMethods;
      case T_WindowAggState:
        return takes_all && reinterpret_cast<const WindowAggState*>(node)->runcondition == nullptr;
      default:
        return takes_all && !IsA(node, LimitState) && !IsA(node, MergeJoinState);
    }
  }
};

bool serve_loops(PlanState* node, void* context) {
  if (is_parallel(node)) return false;
  Parent self{.node = node, .takes_all = static_cast<Parent*>(context)->takes_all_of(node)};
  if (IsA(node, NestLoopState) && parameters_of(*reinterpret_cast<NestLoopState*>(node)) != NIL) {
    InnerSide inner{.loop = reinterpret_cast<NestLoopState*>(node), .is_sure = true};
    if (read_ahead_in(outerPlanState(node)) == nullptr) serve_scans(innerPlanState(node), &inner);
    if (ReadAhead* const own = read_ahead_in(outerPlanState(node))) own->takes_all = self.takes_all;
  }
  return planstate_tree_walker(node, as_walker(serve_loops), &self);
}

// As the nested loop does.
void set_parameters(const NestLoopState& loop, TupleTableSlot* row) {
  const List* const all = parameters_of(loop);
  for (int i = 0; i < list_length(all); ++i) {
    const auto& own = *static_cast<NestLoopParam*>(list_nth(all, i));
    ParamExecData& parameter = loop.js.ps.state->es_param_exec_vals[own.paramno];
    parameter.value = slot_getattr(row, own.paramval->varattno, &parameter.isnull);
  }
}

}  // namespace

void read_ahead_for_lookups(PlanState* top, bool takes_all) {
  if (top->state->es_param_exec_vals == nullptr || IsParallelWorker()) return;
  MemoryContext outer = MemoryContextSwitchTo(top->state->es_query_cxt);
  Parent none{.node = nullptr, .takes_all = takes_all};
  serve_loops(top, &none);
  MemoryContextSwitchTo(outer);
}

void Upcoming::count_answer() const { ++node->answered; }

// A value that could fail is computed early only if the plain plan would compute it too.
std::span<const Datum> Upcoming::take() {
  if (node == nullptr || std::exchange(window, node->window) == node->window) return {};
  if (!is_copied && (!is_sure || !node->takes_all)) return {};
  auto* const values = static_cast<Datum*>(palloc(ReadAhead::kMostRows * sizeof(Datum)));
  std::size_t count = 0;
  for (int i = node->next; i < node->count; ++i) {
    set_parameters(*node->loop, node->rows[i]);
    bool is_null = false;
    values[count] = ExecEvalExpr(value, node->node.ss.ps.ps_ExprContext, &is_null);
    count += is_null ? 0 : 1;
  }
  set_parameters(*node->loop, node->rows[node->next - 1]);
  return {values, count};
}

}  // namespace minima::pg
