#include "pg/reductions/collations.hpp"

#include "core/error.hpp"
#include "pg/guard.hpp"

namespace minima::pg {
namespace {

using Collations = std::array<Oid, 2>;

// These are C code, for from_postgres().

Node* expression_at(const List* arguments, int position) {
  auto* const node = static_cast<Node*>(list_nth(arguments, position));
  return IsA(node, TargetEntry) ? reinterpret_cast<Node*>(reinterpret_cast<TargetEntry*>(node)->expr) : node;
}

Collations collations_of(const List* arguments) {
  return {exprCollation(expression_at(arguments, 0)), exprCollation(expression_at(arguments, 1))};
}

bool may_be_calling(const WindowFunc* function, FunctionCallInfo fcinfo) {
  const Oid step = GetSysCacheOid1(AGGFNOID, Anum_pg_aggregate_aggtransfn, ObjectIdGetDatum(function->winfnoid));
  return step == fcinfo->flinfo->fn_oid && function->inputcollid == fcinfo->fncollation &&
         exprType(expression_at(function->args, 0)) == get_fn_expr_argtype(fcinfo->flinfo, 1) &&
         exprType(expression_at(function->args, 1)) == get_fn_expr_argtype(fcinfo->flinfo, 2);
}

}  // namespace

std::array<Oid, 2> argument_collations(FunctionCallInfo fcinfo) {
  Collations collations{fcinfo->fncollation, fcinfo->fncollation};
  bool clear = true;
  from_postgres([&] {
    if (const Aggref* const call = AggGetAggref(fcinfo)) collations = collations_of(call->args);
    if (AggCheckCallContext(fcinfo, nullptr) != AGG_CONTEXT_WINDOW) return;
    // A WindowAgg node does not say which of its functions is calling, so all that might be must agree.
    const List* const functions = reinterpret_cast<WindowAggState*>(fcinfo->context)->funcs;
    for (int i = 0, candidates = 0; i < list_length(functions); ++i) {
      const WindowFunc* const function = static_cast<WindowFuncExprState*>(list_nth(functions, i))->wfunc;
      if (!may_be_calling(function, fcinfo)) continue;
      clear = clear && (candidates++ == 0 || collations == collations_of(function->args));
      collations = collations_of(function->args);
    }
  });
  if (!clear) {
    throw Error(Failure::bad_argument,
                "two calls of arg_min or arg_max over one window differ only in which argument has a collation",
                "Move one of them to a subquery.");
  }
  return collations;
}

}  // namespace minima::pg
