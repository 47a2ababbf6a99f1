#include "pg/index/distances.hpp"

#include "pg/index/column.hpp"
#include "pg/index/lookup.hpp"
#include "pg/signature.hpp"

namespace minima::pg {
namespace {

Expr* lookup_for(const Formula& call, int column, Oid type) {
  RowExpr* const row = makeNode(RowExpr);
  row->args =
      list_make3(makeConst(TEXTOID, -1, DEFAULT_COLLATION_OID, -1, CStringGetTextDatum(call.name), false, false),
                 list_nth(call.arguments, 1 - column), makeBoolConst(column == 0, false));
  for (const char* const name : kLookupColumns) row->colnames = lappend(row->colnames, makeString(pstrdup(name)));
  const FunctionSignature& signature = *to_postgres([&] { return &signature_of(call.function); });
  for (int place = 2; place < list_length(call.arguments); ++place) {
    row->args = lappend(row->args, list_nth(call.arguments, place));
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

}  // namespace

// pgvector's Hamming distance is the same number as ours, so any class of bit strings serves it.
OpExpr* operator_call(PlannerInfo* root, IndexOptInfo* index, const Formula& formula, int column) {
  Expr* const operand = column_in(index, formula.argument(column));
  if (operand == nullptr) return nullptr;
  Oid* types = nullptr;
  int count = 0;
  get_func_signature(formula.function, &types, &count);
  if (types[0] == BITOID &&
      !OidIsValid(get_opfamily_member(index->opfamily[0], BITOID, BITOID, static_cast<int16>(Strategy::hamming))))
    types[0] = types[1] = VARBITOID;
  const bool is_packed = formula.strategy <= Strategy::slice_distance;
  const Oid used = find_operator(index->opfamily[0], [&](const FormData_pg_amop& own) {
    if (formula.is_in_float32) return get_opcode(own.amopopr) == formula.function;
    return own.amopstrategy == static_cast<int16>(formula.strategy) &&
           (is_packed || (own.amoplefttype == types[column] && own.amoprighttype == types[1 - column]));
  });
  if (!OidIsValid(used) || !may_plan(root, formula.function) || !may_plan(root, get_opcode(used))) return nullptr;
  Oid left = InvalidOid;
  Oid right = InvalidOid;
  op_input_types(used, &left, &right);
  Expr* const value = is_packed ? lookup_for(formula, column, right) : formula.argument(1 - column);
  if (!is_known_before(root, *index, value)) return nullptr;
  auto* const result = reinterpret_cast<OpExpr*>(
      make_opclause(used, get_op_rettype(used), false, operand, value, InvalidOid, InvalidOid));
  set_opfuncid(result);
  return result;
}

OpExpr* order_by(PlannerInfo* root, IndexOptInfo* index, const Formula& formula) {
  if (!formula.is_distance()) return nullptr;
  OpExpr* const order = operator_call(root, index, formula, 0);
  return order != nullptr ? order : operator_call(root, index, formula, 1);
}

OpExpr* match_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause, int column) {
  const Formula formula = formula_in(clause);
  return formula.is_condition() ? operator_call(root, index, formula, column) : nullptr;
}

IndexComparison IndexComparison::in(PlannerInfo* root, IndexOptInfo* index, Expr* clause) {
  for (const int side : {0, 1}) {
    const Comparison own = comparison_in(clause, side);
    OpExpr* const order = order_by(root, index, own.formula);
    if (order != nullptr && is_known_before(root, *index, own.number)) return {own, order};
  }
  return {};
}

bool IndexComparison::may_limit(const OpExpr& scan_order) const {
  if (order == nullptr || order->opno != scan_order.opno) return false;
  const auto* const other = static_cast<Node*>(lsecond(scan_order.args));
  return !IsA(value(), Const) || !IsA(other, Const) || equal(value(), other);
}

}  // namespace minima::pg
