// Recognises what an index can serve in a query's expressions. Everything here is C code in the sense of guard.hpp.
#pragma once

#include "pg/index/method.hpp"

namespace minima::pg {

// An expression that is `sign * (column OPERATOR value) + offset`, up to its rounding. The value can be computed before
// the scan, and the role may execute both the function that was written and the operator's.
struct Distance {
  OpExpr* order = nullptr;  // null if the expression is none such
  int sign = 1;
  double offset = 0;
  bool is_similarity = false;  // it is made of a cosine_similarity

  [[nodiscard]] Expr* value() const { return static_cast<Expr*>(lsecond(order->args)); }
};

Distance distance_in(PlannerInfo* root, IndexOptInfo* index, Expr* expression);

// A condition that holds only if a distance compares so with a number.
struct Comparison {
  Distance distance;
  StrategyNumber strategy = InvalidStrategy;  // a B-tree's
  Expr* number = nullptr;                     // a float8

  [[nodiscard]] bool is_radius() const {
    return distance.order != nullptr &&
           (distance.sign > 0 ? strategy <= BTEqualStrategyNumber : strategy >= BTEqualStrategyNumber);
  }
  // A driver often sends one value as two parameters. So values that are not both constants may be equal in the end.
  [[nodiscard]] bool may_limit(const OpExpr& order) const;
};

Comparison comparison_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause);

// A call of slices_within or shares_audio as the index's operator, or null. `column` is its argument that is indexed.
OpExpr* match_in(PlannerInfo* root, IndexOptInfo* index, Expr* clause, int column);

// The strategy for the extension's function of that C symbol, or 0.
int strategy_named(std::string_view symbol);

Oid float_order_family();

}  // namespace minima::pg
