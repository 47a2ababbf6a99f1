// The executor's callbacks for the plan node Minima Join. They are C code in the sense of guard.hpp.
#include <memory>

#include "pg/joins/join.hpp"
#include "pg/memory.hpp"
#include "pg/plan_node.hpp"
#include "pg/settings.hpp"

namespace minima::pg {
namespace {

constexpr const char* kJoinName = "Minima Join";

struct JoinNode {  // NOLINT(cppcoreguidelines-pro-type-member-init): it starts as zeros
  CustomScanState node;
  Join* join;
};

Join*& join_in(CustomScanState* node) { return reinterpret_cast<JoinNode*>(node)->join; }
const CustomScan& plan_in(const CustomScanState* node) { return *reinterpret_cast<CustomScan*>(node->ss.ps.plan); }

void begin_join(CustomScanState* node, EState* state, int flags) {
  const CustomScan& plan = plan_in(node);
  for (int i = 0; i < list_length(plan.custom_plans); ++i) {
    auto* const side = static_cast<Plan*>(list_nth(plan.custom_plans, i));
    node->custom_ps =
        lappend(node->custom_ps, ExecInitNode(side, state, IsA(side, Material) ? flags | EXEC_FLAG_REWIND : flags));
  }
  join_in(node) = to_postgres(
      [&] { return give_to_context(state->es_query_cxt, std::make_unique<Join>(node, JoinPlan::of(plan))); });
}

// Not ExecScan(), since after a concurrent update the children do their own rechecks, as under any join.
TupleTableSlot* next_joined(CustomScanState* node) {
  const PlanState* const self = &node->ss.ps;
  for (;;) {
    CHECK_FOR_INTERRUPTS();
    if (!to_postgres([node] { return join_in(node)->next(); })) return nullptr;
    if (ExecQual(self->qual, self->ps_ExprContext)) break;
    InstrCountFiltered2(node, 1);
  }
  return self->ps_ProjInfo != nullptr ? ExecProject(self->ps_ProjInfo) : node->ss.ss_ScanTupleSlot;
}

void restart_join(CustomScanState* node) {
  to_postgres([node] { join_in(node)->restart(node->ss.ps.chgParam); });
}

void end_join(CustomScanState* node) {
  to_postgres([node] { join_in(node)->stop(); });
  end_children(node);
}

const char* name_of_join(JoinType type) {
  if (type == JOIN_INNER) return "Inner";
  if (type == JOIN_LEFT) return "Left";
  return type == JOIN_SEMI ? "Semi" : "Anti";
}

void explain_join(CustomScanState* node, List* ancestors, ExplainState* out) {
  const JoinPlan plan = JoinPlan::of(plan_in(node));
  List* const names = set_deparse_context_plan(out->deparse_cxt, node->ss.ps.plan, ancestors);
  const auto show = [&](const char* label, List* conditions) {
    auto* const all = reinterpret_cast<Node*>(make_ands_explicit(conditions));
    if (conditions != NIL) ExplainPropertyText(label, deparse_expression(all, names, true, false), out);
  };
  ExplainPropertyText("Join Type", name_of_join(plan.type), out);
  show("One-Time Filter", plan.gates);
  show("Search Cond", list_make1(plan.radius));
  show("Partition Cond", plan.keys);
  show("Join Filter", plan.others);
  if (!out->analyze) return;
  const JoinCounts counts = join_in(node)->counts();
  ExplainPropertyUInteger("Searches", nullptr, counts.searches, out);
  ExplainPropertyUInteger("Pairs Searched", nullptr, counts.searched_pairs, out);
  ExplainPropertyText("Device", name_of(counts.device), out);
  if (out->timing) ExplainPropertyFloat("Device Time", "ms", counts.compute_ms, 3, out);
}

constexpr CustomExecMethods kJoinMethods = [] {
  CustomExecMethods methods{};
  methods.CustomName = kJoinName;
  methods.BeginCustomScan = begin_join;
  methods.ExecCustomScan = next_joined;
  methods.EndCustomScan = end_join;
  methods.ReScanCustomScan = restart_join;
  methods.ExplainCustomScan = explain_join;
  return methods;
}();

}  // namespace

const CustomScanMethods* join_methods() {
  static constexpr CustomScanMethods kMethods{.CustomName = kJoinName,
                                              .CreateCustomScanState = create_state<JoinNode, kJoinMethods>};
  return &kMethods;
}

}  // namespace minima::pg
