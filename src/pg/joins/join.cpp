#include "pg/joins/join.hpp"

#include <algorithm>
#include <utility>

#include "pg/memory.hpp"

namespace minima::pg {
namespace {

PlanState* child_of(const CustomScanState& node, Side side) {
  return static_cast<PlanState*>(list_nth(node.custom_ps, static_cast<int>(side)));
}

int place_of(Side side, Side first_argument) { return side == first_argument ? 0 : 1; }

// C code. Whether a condition is < or > between the same column of two sides with that many columns each.
bool has_order(const List* conditions, std::size_t columns) {
  const auto column_in = [](void* operand) {
    const void* const bare =
        IsA(operand, RelabelType) ? static_cast<void*>(static_cast<RelabelType*>(operand)->arg) : operand;
    return IsA(bare, Var) ? static_cast<const Var*>(bare)->varattno : 0;
  };
  for (int i = 0; i < list_length(conditions); ++i) {
    const auto* const own = static_cast<OpExpr*>(list_nth(conditions, i));
    if (!is_opclause(own) || !OidIsValid(get_equality_op_for_ordering_op(own->opno, nullptr))) continue;
    const auto [first, second] = std::minmax({column_in(linitial(own->args)), column_in(lsecond(own->args))});
    if (first > 0 && std::cmp_equal(second - first, columns)) return true;
  }
  return false;
}

}  // namespace

Join::Join(CustomScanState* node, const JoinPlan& plan)
    : type_(plan.type),
      condition_(from_postgres([&] { return radius_in(plan.radius); })),
      first_argument_(plan.first_argument),
      outer_(node, child_of(*node, Side::outer), 0, condition_.formula.argument(place_of(Side::outer, first_argument_)),
             condition_.formula.strategy),
      inner_(node, child_of(*node, Side::inner), static_cast<int>(outer_.columns()),
             condition_.formula.argument(place_of(Side::inner, first_argument_)), condition_.formula.strategy) {
  PlanState* const self = &node->ss.ps;
  self->ps_ExprContext->ecxt_scantuple = node->ss.ss_ScanTupleSlot;
  rules_ = from_postgres([&] {
    return JoinRules{.context = self->ps_ExprContext,
                     .radius = ExecInitQual(list_make1(plan.radius), self),
                     .others = ExecInitQual(list_concat_copy(plan.keys, plan.others), self),
                     .orders_rows = has_order(plan.others, outer_.columns()),
                     .needs_one_match = type_ == JOIN_SEMI || type_ == JOIN_ANTI};
  });
  const auto add_option = [&](Expr* option) {
    options_.push_back(from_postgres([&] { return ExecInitExpr(option, self); }));
  };
  for (int i = 2; i < list_length(condition_.formula.arguments); ++i) add_option(condition_.formula.argument(i));
  if (condition_.number != nullptr) add_option(condition_.number);
  for (int i = 0; i < list_length(plan.keys); ++i) {
    const auto& key = *static_cast<OpExpr*>(list_nth(plan.keys, i));
    const auto first = static_cast<Side>(list_nth_int(plan.key_orders, i));
    outer_.add_key(key, place_of(Side::outer, first));
    inner_.add_key(key, place_of(Side::inner, first));
  }
  gates_ = from_postgres([&] { return ExecInitQual(plan.gates, self); });
  has_same_sides_ = outer_.is_same_as(inner_);
  steps_ = run();
}

bool Join::next() { return steps_.advance(); }

void Join::restart(Bitmapset* changed) {
  stop();
  outer_.restart(changed);
  inner_.restart(changed);
  steps_ = run();
}

void Join::stop() {
  steps_ = {};
  free_search();
}

void Join::free_search() {
  counts_ = counts();
  call_.reset();
  reader_.reset();
  radius_.reset();
}

JoinCounts Join::counts() const {
  JoinCounts all = counts_;
  if (call_) all.compute_ms += call_->info().compute_ms;
  if (call_ && call_->info().device == Device::gpu) all.device = Device::gpu;
  return all;
}

// The options are computed only once both sides have a row.
Steps Join::run() {
  if (!rules_.passes(gates_)) co_return;
  if (outer_.peek() != nullptr && inner_.peek() != nullptr) evaluate_radius();
  while (radius_ && !radius_->is_null() && outer_.peek() != nullptr) {
    co_await join_block();
    if (outer_.peek() != nullptr) inner_.restart();
  }
  free_search();
  for (; (type_ == JOIN_LEFT || type_ == JOIN_ANTI) && outer_.peek() != nullptr; outer_.drop()) {
    show_no_inner_row();
    outer_.show_next();
    co_await next_step();
  }
}

void Join::evaluate_radius() {
  const InContext for_now(rules_.context->ecxt_per_tuple_memory);
  std::vector<NullableDatum> values(2, {.value = 0, .isnull = true});
  for (ExprState* const option : options_) {
    NullableDatum& own = values.emplace_back();
    from_postgres([&] { own.value = ExecEvalExpr(option, rules_.context, &own.isnull); });
  }
  radius_.emplace(condition_, values, first_argument_);
  const InContext for_the_query(rules_.context->ecxt_per_query_memory);
  reader_.emplace(rules_, *radius_, has_same_sides_);
  call_.emplace("join");
}

// NOLINTBEGIN(bugprone-unchecked-optional-access): a run has set them all
Steps Join::join_block() {
  SideBlock outer(Side::outer, outer_);
  std::optional<SideBlock> inner(std::in_place, Side::inner, inner_);
  reader_->read_outer(outer, *inner);
  std::vector<bool> matched(outer.rows.size());
  Matcher matcher(rules_, *radius_, *call_, counts_, matched);
  for (;; inner.emplace(Side::inner, inner_)) {
    reader_->read_inner(outer, *inner);
    for (Steps values = reader_->give_values(outer, *inner); values.advance();) {
      for (Steps matches = matcher.match(outer, *inner); matches.advance();) {
        if (type_ != JOIN_ANTI) co_await next_step();
      }
    }
    if (inner_.peek() == nullptr || (rules_.needs_one_match && std::ranges::count(matched, false) == 0)) break;
  }
  for (std::uint32_t row = 0; (type_ == JOIN_LEFT || type_ == JOIN_ANTI) && row < outer.rows.size(); ++row) {
    if (matched[row]) continue;
    show_no_inner_row();
    outer.rows.show(row);
    co_await next_step();
  }
}
// NOLINTEND(bugprone-unchecked-optional-access)

void Join::show_no_inner_row() const {
  rules_.clear_pair();
  std::fill_n(inner_.nulls(), inner_.columns(), true);
}

}  // namespace minima::pg
