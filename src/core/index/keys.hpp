// A row's *key* is the number by which an ordered lookup sorts it. That is its distance, or one of the numbers beyond
// all distances that Question has for rows without one.
#pragma once

#include "core/index/messages.hpp"
#include "core/slices/methods.hpp"
#include "core/vectors/float_vector.hpp"

namespace minima::index {

// The keys of whole vectors. A hash of another length gets minus infinity and so comes first. If the query keeps that
// row, it then raises the distance function's own error.
class KeyFunction {
 public:
  KeyFunction(const Question& question, Bytes value);

  // A float vector must have the value's dimensions.
  KeyRange operator()(vectors::FloatVector row) const;

 private:
  [[nodiscard]] KeyRange in_float32(vectors::FloatVector row) const;

  const Question* question_;
  vectors::FloatVector value_;
  slices::simd::SumFunction sum_;
};

// Twice the relative error of a sum of that many products in float32, in any order.
constexpr double float32_rounding(std::size_t dimensions) { return static_cast<double>(dimensions + 8) * 0x1p-23; }

}  // namespace minima::index
