// The planner support function of the functions of two vectors. Everything here is C code in the sense of guard.hpp.
#include <algorithm>

#include "pg/index/distances.hpp"
#include "pg/index/policies.hpp"
#include "pg/inputs/misread.hpp"

namespace minima::pg {
namespace {

// The selectivity of slices_within and shares_audio. A lookup is assumed to match a few rows, however large the table.
Selectivity share_within(const SupportRequestSelectivity& request) {
  constexpr double kMatches = 5;
  constexpr double kMostShare = 0.01;
  double rows = 1;
  const Bitmapset* const tables = pull_varnos(request.root, reinterpret_cast<Node*>(request.args));
  for (int number = bms_next_member(tables, -1); number >= 0; number = bms_next_member(tables, number)) {
    const RelOptInfo* const table =
        number < request.root->simple_rel_array_size ? request.root->simple_rel_array[number] : nullptr;
    if (table != nullptr) rows = std::max(rows, table->tuples);
  }
  return std::min(kMatches / rows, kMostShare);
}

// Marks a call that is prepared for a stored expression, which is done without a planner. It also drops the collation
// that a call has from the name of its metric, since postgres_fdw sends no call with one to a shard.
Node* simplified(const SupportRequestSimplify& request) {
  if (request.root != nullptr && !OidIsValid(request.fcall->inputcollid)) return nullptr;
  auto* const call = static_cast<FuncExpr*>(copyObjectImpl(request.fcall));
  call->inputcollid = InvalidOid;
  if (request.root == nullptr) call->location = kOutsideQueries;
  return reinterpret_cast<Node*>(call);
}

Node* support(Node* request) {
  if (IsA(request, SupportRequestSimplify)) return simplified(*reinterpret_cast<SupportRequestSimplify*>(request));
  if (IsA(request, SupportRequestSelectivity)) {
    auto* const asked = reinterpret_cast<SupportRequestSelectivity*>(request);
    asked->selectivity = share_within(*asked);
    return request;
  }
  if (!IsA(request, SupportRequestIndexCondition)) return nullptr;
  auto* const asked = reinterpret_cast<SupportRequestIndexCondition*>(request);
  if (asked->indexarg > 1 || !is_ours(*asked->index) || holds_hidden_rows(asked->root, *asked->index)) return nullptr;
  // NOLINTNEXTLINE(misc-const-correctness): a list takes it
  OpExpr* const condition = match_in(asked->root, asked->index, reinterpret_cast<Expr*>(asked->node), asked->indexarg);
  asked->lossy = false;
  return condition != nullptr ? reinterpret_cast<Node*>(list_make1(condition)) : nullptr;
}

}  // namespace

MINIMA_FUNCTION(within_support) {
  return from_postgres([&] { return PointerGetDatum(support(reinterpret_cast<Node*>(PG_GETARG_POINTER(0)))); });
}

}  // namespace minima::pg
