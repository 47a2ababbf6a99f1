// Recognises distances in a query's expressions, for indexes and joins. Everything here is C code in the sense of
// guard.hpp.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/vectors/metric.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// What a function of two vectors tells, by the number that its operator has in an index. The first is a condition on
// slices, and the others are distances.
enum class Strategy : std::uint8_t { matches = 1, slice_distance, cosine, l2, l1, inner_product, hamming };

inline vectors::Metric metric_of(Strategy strategy) {
  return static_cast<vectors::Metric>(static_cast<int>(strategy) - static_cast<int>(Strategy::cosine));
}

// An expression that is `sign * distance + offset`, up to its rounding, or a call of slices_within or shares_audio.
struct Formula {
  Oid function = InvalidOid;  // stays so if the expression is none such
  List* arguments = NIL;      // the first two are the vectors
  const char* name = "";      // of our function that gives the same
  Strategy strategy = Strategy::matches;
  int sign = 1;
  double offset = 0;
  bool is_similarity = false;  // it is made of a cosine_similarity
  bool is_in_float32 = false;  // the function is one of pgvector's for float vectors

  [[nodiscard]] bool is_condition() const { return OidIsValid(function) && strategy == Strategy::matches; }
  [[nodiscard]] bool is_distance() const { return OidIsValid(function) && strategy != Strategy::matches; }
  [[nodiscard]] Expr* argument(int place) const { return static_cast<Expr*>(list_nth(arguments, place)); }
};

Formula formula_in(Expr* expression);

// A condition that holds only if a distance compares so with a number.
struct Comparison {
  Formula formula;
  StrategyNumber strategy = InvalidStrategy;  // a B-tree's
  Expr* number = nullptr;                     // a float8

  [[nodiscard]] bool is_radius() const {
    return formula.is_distance() &&
           (formula.sign > 0 ? strategy <= BTEqualStrategyNumber : strategy >= BTEqualStrategyNumber);
  }
};

// With the distance on that side of the clause, 0 or 1. Of two rows, as paging compares them, only the first columns
// count. Those may be equal also for < and >.
Comparison comparison_in(Expr* clause, int side);

// The name in a function's MINIMA_FUNCTION, which is empty if it is not one of ours.
std::string_view c_symbol_of(Oid function);
// The strategy for our function of that name, or 0.
int strategy_named(std::string_view symbol);

Oid float_order_family();

}  // namespace minima::pg
