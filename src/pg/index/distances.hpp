// Rewrites the distances in a query as an index's operators. Everything here is C code in the sense of guard.hpp.
#pragma once

#include "pg/index/method.hpp"

namespace minima::pg {

// The formula's call as `column OPERATOR value`, or null. The value can be computed before the scan, and the role may
// execute both the function that was written and the operator's. `column` is the argument that is indexed.
OpExpr* operator_call(PlannerInfo* root, IndexOptInfo* index, const Formula& formula, int column);
// The same for a distance, with either argument.
OpExpr* order_by(PlannerInfo* root, IndexOptInfo* index, const Formula& formula);
// The same for a call of slices_within or shares_audio.
OpExpr* match_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause, int column);

// A comparison whose distance the index can order by, and whose number is known before the scan.
struct IndexComparison : Comparison {
  OpExpr* order = nullptr;  // null if the clause is none such

  static IndexComparison in(PlannerInfo* root, IndexOptInfo* index, Expr* clause);

  [[nodiscard]] Expr* value() const { return static_cast<Expr*>(lsecond(order->args)); }
  // A driver often sends one value as two parameters. So values that are not both constants may be equal in the end.
  [[nodiscard]] bool may_limit(const OpExpr& scan_order) const;
};

}  // namespace minima::pg
