// What the planner tells a Minima Join, as the node's private values and expressions. Everything here is C code in the
// sense of guard.hpp.
#pragma once

#include "pg/joins/radius.hpp"

namespace minima::pg {

// The node's children are the outer and the inner side, and its scan row has the columns of both. Its own conditions
// are those that an outer join tests afterwards.
struct JoinPlan {
  JoinType type;
  Expr* radius;
  Side first_argument;  // of the radius's function
  List* keys;           // equalities of the two sides
  List* key_orders;     // for each the Side of its first argument
  List* others;
  List* gates;  // conditions that are the same for all rows

  static JoinPlan of(const CustomScan& plan) {
    return {.type = static_cast<JoinType>(intVal(linitial(plan.custom_private))),
            .radius = static_cast<Expr*>(linitial(plan.custom_exprs)),
            .first_argument = static_cast<Side>(intVal(lsecond(plan.custom_private))),
            .keys = static_cast<List*>(lsecond(plan.custom_exprs)),
            .key_orders = static_cast<List*>(lthird(plan.custom_private)),
            .others = static_cast<List*>(lthird(plan.custom_exprs)),
            .gates = static_cast<List*>(lfourth(plan.custom_exprs))};
  }

  void write_to(CustomScan& plan) const {
    plan.custom_private = list_make3(makeInteger(type), makeInteger(static_cast<int>(first_argument)), key_orders);
    plan.custom_exprs = list_make4(radius, keys, others, gates);
  }
};

const CustomScanMethods* join_methods();

}  // namespace minima::pg
