#include "pg/index/distances.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pg/index/column.hpp"
#include "pg/index/lookup.hpp"
#include "pg/signature.hpp"

namespace minima::pg {
namespace {

// A function's result is sign * distance + offset.
struct Served {
  const char* function = "";
  Strategy strategy = Strategy::matches;
  int sign = 1;
  double offset = 0;
};

constexpr std::array kServed{Served{"slices_within", Strategy::matches},
                             Served{"shares_audio", Strategy::matches},
                             Served{"slice_distance", Strategy::slice_distance},
                             Served{"hamming_distance", Strategy::hamming},
                             Served{"cosine_distance", Strategy::cosine},
                             Served{"cosine_similarity", Strategy::cosine, -1, 1},
                             Served{"l2_distance", Strategy::l2},
                             Served{"l1_distance", Strategy::l1},
                             Served{"negative_inner_product", Strategy::inner_product},
                             Served{"inner_product", Strategy::inner_product, -1}};

// By the C symbol, since any schema may have a function of the same name.
const Served* served_as(std::string_view symbol) {
  const auto* const found = std::ranges::find(kServed, symbol, &Served::function);
  return found != kServed.end() ? found : nullptr;
}

// The function and the arguments of a call or an operator. Any other expression has no function.
FuncExpr call_in(Expr* expression) {
  if (IsA(expression, FuncExpr)) return *reinterpret_cast<FuncExpr*>(expression);
  FuncExpr call{};
  if (!IsA(expression, OpExpr)) return call;
  call.funcid = get_opcode(reinterpret_cast<OpExpr*>(expression)->opno);
  call.args = reinterpret_cast<OpExpr*>(expression)->args;
  return call;
}

Expr* lookup_for(const FuncExpr& call, const Served& served, int column, Oid type) {
  RowExpr* const row = makeNode(RowExpr);
  row->args =
      list_make3(makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(served.function), false, false),
                 list_nth(call.args, 1 - column), makeBoolConst(column == 0, false));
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

bool is_known_before(PlannerInfo* root, const IndexOptInfo& index, Expr* expression) {
  auto* const node = reinterpret_cast<Node*>(expression);
  return !bms_is_member(static_cast<int>(index.rel->relid), pull_varnos(root, node)) &&
         !contain_volatile_functions(node) && !contain_agg_clause(node) && !contain_window_function(node) &&
         !expression_returns_set(node);
}

// The operand of a cast that changes no component, or null.
Expr* widened_in(Expr* expression) {
  const Oid type = exprType(reinterpret_cast<Node*>(expression));
  if (IsA(expression, ArrayCoerceExpr) && type == FLOAT8ARRAYOID) {
    Expr* const inner = reinterpret_cast<ArrayCoerceExpr*>(expression)->arg;
    return getBaseType(exprType(reinterpret_cast<Node*>(inner))) == FLOAT4ARRAYOID ? inner : nullptr;
  }
  if (!IsA(expression, FuncExpr) || type != FLOAT4ARRAYOID) return nullptr;
  const auto& call = *reinterpret_cast<FuncExpr*>(expression);
  if (call.funcformat != COERCE_EXPLICIT_CAST && call.funcformat != COERCE_IMPLICIT_CAST) return nullptr;
  auto* const inner = static_cast<Expr*>(linitial(call.args));
  const std::optional<ValueType> from = value_type_of(getBaseType(exprType(reinterpret_cast<Node*>(inner))));
  return from == ValueType::vector || from == ValueType::halfvec ? inner : nullptr;
}

// The indexed column, if the argument is that or a widening of it. PostgreSQL wants the bare column there, and never
// computes an operator whose order the index gives exactly. So a widened column is only labelled with the wider type.
Expr* column_in(IndexOptInfo* index, Expr* argument) {
  Expr* own = argument;
  while (own != nullptr && !match_index_to_operand(reinterpret_cast<Node*>(own), 0, index)) own = widened_in(own);
  if (own == nullptr || own == argument) return own;
  if (IsA(own, RelabelType)) own = reinterpret_cast<RelabelType*>(own)->arg;
  return &makeRelabelType(own, exprType(reinterpret_cast<Node*>(argument)), -1, InvalidOid, COERCE_IMPLICIT_CAST)->xpr;
}

// Rewrites the call as the index's operator. Returns null unless argument number `column` is the indexed column, and
// the other arguments can be computed before the scan. `served` is null for a function that is not ours.
OpExpr* operator_call(PlannerInfo* root, IndexOptInfo* index, const FuncExpr& call, const Served* served, int column) {
  Expr* const operand = column_in(index, static_cast<Expr*>(list_nth(call.args, column)));
  if (operand == nullptr) return nullptr;
  Oid* types = nullptr;
  int count = 0;
  get_func_signature(call.funcid, &types, &count);
  if (served != nullptr && types[0] == BITOID &&
      !OidIsValid(get_opfamily_member(index->opfamily[0], BITOID, BITOID, static_cast<int16>(Strategy::hamming))))
    types[0] = types[1] = VARBITOID;
  const bool is_packed = served != nullptr && served->strategy <= Strategy::slice_distance;
  const Oid used = find_operator(index->opfamily[0], [&](const FormData_pg_amop& own) {
    if (served == nullptr)
      return own.amopstrategy >= static_cast<int16>(Strategy::cosine) && get_opcode(own.amopopr) == call.funcid;
    return own.amopstrategy == static_cast<int16>(served->strategy) &&
           (is_packed || (own.amoplefttype == types[column] && own.amoprighttype == types[1 - column]));
  });
  if (!OidIsValid(used) || !may_plan(root, call.funcid) || !may_plan(root, get_opcode(used))) return nullptr;
  Oid left = InvalidOid;
  Oid right = InvalidOid;
  op_input_types(used, &left, &right);
  Expr* const value =
      is_packed ? lookup_for(call, *served, column, right) : static_cast<Expr*>(list_nth(call.args, 1 - column));
  if (!is_known_before(root, *index, value)) return nullptr;
  auto* const result = reinterpret_cast<OpExpr*>(
      make_opclause(used, get_op_rettype(used), false, operand, value, InvalidOid, InvalidOid));
  set_opfuncid(result);
  return result;
}

// It gives the same number as ours, so any class of bit strings serves it.
bool is_pgvectors_hamming(Oid function) {
  return std::string_view(get_func_name(function)) == "hamming_distance" &&
         OidIsValid(get_extension_oid("vector", true)) &&
         getExtensionOfObject(ProcedureRelationId, function) == get_extension_oid("vector", true);
}

Distance distance_called(PlannerInfo* root, IndexOptInfo* index, const FuncExpr& call) {
  if (list_length(call.args) < 2 || call.funcid < FirstNormalObjectId) return {};
  const Served* const served =
      served_as(is_pgvectors_hamming(call.funcid) ? "hamming_distance" : c_symbol_of(call.funcid));
  if (served != nullptr ? served->strategy == Strategy::matches : list_length(call.args) != 2) return {};
  OpExpr* order = operator_call(root, index, call, served, 0);
  if (order == nullptr) order = operator_call(root, index, call, served, 1);
  if (served == nullptr) return {.order = order};
  return {.order = order, .sign = served->sign, .offset = served->offset, .is_similarity = served->offset != 0};
}

}  // namespace

Distance distance_in(PlannerInfo* root, IndexOptInfo* index, Expr* expression) {
  const FuncExpr call = call_in(expression);
  if (call.funcid != F_FLOAT8MI && call.funcid != F_FLOAT8UM) return distance_called(root, index, call);
  double minuend = 0;
  if (call.funcid == F_FLOAT8MI) {
    const auto* const first = static_cast<Const*>(linitial(call.args));
    if (!IsA(first, Const) || first->constisnull || !std::isfinite(DatumGetFloat8(first->constvalue))) return {};
    minuend = DatumGetFloat8(first->constvalue);
  }
  Distance own = distance_called(root, index, call_in(static_cast<Expr*>(llast(call.args))));
  own.sign = -own.sign;
  own.offset = minuend - own.offset;
  return own;
}

bool Comparison::may_limit(const OpExpr& order) const {
  if (distance.order == nullptr || distance.order->opno != order.opno) return false;
  const auto* const other = static_cast<Node*>(lsecond(order.args));
  return !IsA(distance.value(), Const) || !IsA(other, Const) || equal(distance.value(), other);
}

// Of two rows, as paging compares them, only the first columns count. Those may be equal also for < and >.
Comparison comparison_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause) {
  Oid used = InvalidOid;
  const List* sides = NIL;
  if (IsA(clause, RowCompareExpr)) {
    const auto& rows = *reinterpret_cast<RowCompareExpr*>(clause);
    used = linitial_oid(rows.opnos);
    sides = list_make2(linitial(rows.largs), linitial(rows.rargs));
  } else if (is_opclause(clause)) {
    used = reinterpret_cast<OpExpr*>(clause)->opno;
    sides = reinterpret_cast<OpExpr*>(clause)->args;
  }
  const int strategy = list_length(sides) == 2 ? get_op_opfamily_strategy(used, float_order_family()) : 0;
  for (int side = 0; strategy != 0 && side < 2; ++side) {
    auto* const number = static_cast<Expr*>(list_nth(sides, 1 - side));
    if (!is_known_before(root, *index, number)) continue;
    const Distance distance = distance_in(root, index, static_cast<Expr*>(list_nth(sides, side)));
    if (distance.order == nullptr) continue;
    auto* const node = reinterpret_cast<Node*>(number);
    return {.distance = distance,
            .strategy = static_cast<StrategyNumber>(side == 0 ? strategy : BTMaxStrategyNumber + 1 - strategy),
            .number = reinterpret_cast<Expr*>(coerce_to_target_type(nullptr, node, exprType(node), FLOAT8OID, -1,
                                                                    COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1))};
  }
  return {};
}

OpExpr* match_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause, int column) {
  if (!IsA(clause, FuncExpr)) return nullptr;
  const auto& call = *reinterpret_cast<FuncExpr*>(clause);
  const Served* const served = served_as(c_symbol_of(call.funcid));
  return served != nullptr && served->strategy == Strategy::matches ? operator_call(root, index, call, served, column)
                                                                    : nullptr;
}

int strategy_named(std::string_view symbol) {
  const Served* const served = served_as(symbol);
  return served != nullptr && served->sign > 0 ? static_cast<int>(served->strategy) : 0;
}

Oid float_order_family() { return get_opclass_family(GetDefaultOpClass(FLOAT8OID, BTREE_AM_OID)); }

}  // namespace minima::pg
