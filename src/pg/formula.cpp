#include "pg/formula.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace minima::pg {
namespace {

constexpr std::array kFormulas{
    Formula{.name = "slices_within", .strategy = Strategy::matches},
    Formula{.name = "shares_audio", .strategy = Strategy::matches},
    Formula{.name = "slice_distance", .strategy = Strategy::slice_distance},
    Formula{.name = "hamming_distance", .strategy = Strategy::hamming},
    Formula{.name = "cosine_distance", .strategy = Strategy::cosine},
    Formula{.name = "cosine_similarity", .strategy = Strategy::cosine, .sign = -1, .offset = 1, .is_similarity = true},
    Formula{.name = "l2_distance", .strategy = Strategy::l2},
    Formula{.name = "l1_distance", .strategy = Strategy::l1},
    Formula{.name = "negative_inner_product", .strategy = Strategy::inner_product},
    Formula{.name = "inner_product", .strategy = Strategy::inner_product, .sign = -1}};

const Formula* formula_named(std::string_view name) {
  const auto* const found = std::ranges::find(kFormulas, name, &Formula::name);
  return found != kFormulas.end() ? found : nullptr;
}

// A function is known by these, since any schema may have one of the same name.
struct Symbol {
  std::string_view library;  // without its folder
  std::string_view name;
};

Symbol symbol_of(Oid function) {
  HeapTuple entry = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
  if (entry == nullptr) elog(ERROR, "cache lookup failed for function %u", function);
  Symbol symbol;
  if (reinterpret_cast<Form_pg_proc>(GETSTRUCT(entry))->prolang == ClanguageId) {
    bool is_null = false;
    symbol = {.library = TextDatumGetCString(SysCacheGetAttr(PROCOID, entry, Anum_pg_proc_probin, &is_null)),
              .name = TextDatumGetCString(SysCacheGetAttr(PROCOID, entry, Anum_pg_proc_prosrc, &is_null))};
    symbol.library.remove_prefix(symbol.library.rfind('/') + 1);
  }
  ReleaseSysCache(entry);
  return symbol;
}

std::string_view own_name_in(Symbol symbol) {
  constexpr std::string_view kPrefix = "minima_";
  return symbol.name.starts_with(kPrefix) ? symbol.name.substr(kPrefix.size()) : std::string_view();
}

// pgvector's have the names of ours, some of them after that of their type.
std::string_view pgvector_name_in(Symbol symbol) {
  auto [library, name] = symbol;
  for (const std::string_view type : {"vector_", "halfvec_"}) {
    if (name.starts_with(type)) name.remove_prefix(type.size());
  }
  return library == "vector" ? name : std::string_view();
}

// The function and the arguments of a call or an operator. Any other expression has no function.
FuncExpr call_in(Expr* expression) {
  if (IsA(expression, FuncExpr)) return *reinterpret_cast<FuncExpr*>(expression);
  FuncExpr call{};
  if (!IsA(expression, OpExpr)) return call;
  auto* const operation = reinterpret_cast<OpExpr*>(expression);
  set_opfuncid(operation);
  call.funcid = operation->opfuncid;
  call.args = operation->args;
  return call;
}

Formula formula_called(const FuncExpr& call) {
  if (list_length(call.args) < 2 || call.funcid < FirstNormalObjectId) return {};
  const Symbol symbol = symbol_of(call.funcid);
  const Formula* const ours = formula_named(own_name_in(symbol));
  const Formula* const known = ours != nullptr ? ours : formula_named(pgvector_name_in(symbol));
  if (known == nullptr) return {};
  Formula formula = *known;
  formula.function = call.funcid;
  formula.arguments = call.args;
  formula.is_in_float32 = ours == nullptr && formula.strategy != Strategy::hamming;
  return formula;
}

}  // namespace

Formula formula_in(Expr* expression) {
  const FuncExpr call = call_in(expression);
  if (call.funcid != F_FLOAT8MI && call.funcid != F_FLOAT8UM) return formula_called(call);
  double minuend = 0;
  if (call.funcid == F_FLOAT8MI) {
    const auto* const first = static_cast<Const*>(linitial(call.args));
    if (!IsA(first, Const) || first->constisnull || !std::isfinite(DatumGetFloat8(first->constvalue))) return {};
    minuend = DatumGetFloat8(first->constvalue);
  }
  Formula own = formula_called(call_in(static_cast<Expr*>(llast(call.args))));
  own.sign = -own.sign;
  own.offset = minuend - own.offset;
  return own;
}

Comparison comparison_in(Expr* clause, int side) {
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
  if (list_length(sides) != 2) return {};
  const Formula formula = formula_in(static_cast<Expr*>(list_nth(sides, side)));
  const int strategy = formula.is_distance() ? get_op_opfamily_strategy(used, float_order_family()) : 0;
  if (strategy == 0) return {};
  auto* const number = static_cast<Node*>(list_nth(sides, 1 - side));
  return {.formula = formula,
          .strategy = static_cast<StrategyNumber>(side == 0 ? strategy : BTMaxStrategyNumber + 1 - strategy),
          .number = reinterpret_cast<Expr*>(coerce_to_target_type(nullptr, number, exprType(number), FLOAT8OID, -1,
                                                                  COERCION_IMPLICIT, COERCE_IMPLICIT_CAST, -1))};
}

std::string_view c_symbol_of(Oid function) { return own_name_in(symbol_of(function)); }

int strategy_named(std::string_view symbol) {
  const Formula* const known = formula_named(symbol);
  return known != nullptr && known->sign > 0 ? static_cast<int>(known->strategy) : 0;
}

// It is built in, and finding it reads a catalog.
Oid float_order_family() {
  static Oid family = InvalidOid;
  if (!OidIsValid(family)) family = get_opclass_family(GetDefaultOpClass(FLOAT8OID, BTREE_AM_OID));
  return family;
}

}  // namespace minima::pg
