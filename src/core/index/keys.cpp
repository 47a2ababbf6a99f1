#include "core/index/keys.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/vectors/sums.hpp"

namespace minima::index {

KeyFunction::KeyFunction(const Question& question, Bytes value)
    : question_(&question),
      value_{value, question.element},
      sum_(slices::simd::sum_function(slices::Metric::hamming)) {}

KeyRange KeyFunction::operator()(vectors::FloatVector row) const {
  if (question_->measure == Measure::floats) {
    if (question_->is_in_float32) return in_float32(row);
    const vectors::Sums sums = vectors::sums_of(question_->metric, row, value_);
    return KeyRange::of(
        question_->key_of(question_->by_similarity ? -sums.cosine() : sums.distance(question_->metric)));
  }
  if (row.bytes.size() != value_.bytes.size()) return KeyRange::of(-std::numeric_limits<double>::infinity());
  double bits = 0;
  for (std::size_t done = 0; done < row.bytes.size(); done += slices::kMaxSliceBytes) {
    bits += sum_(&row.bytes[done], &value_.bytes[done],
                 std::min<std::size_t>(slices::kMaxSliceBytes, row.bytes.size() - done));
  }
  return KeyRange::of(bits);
}

// A sum of squares or absolute values errs by a share of itself, and one of products by a share of the two lengths'
// product. Where a sum could overflow or underflow, anything may come of it.
KeyRange KeyFunction::in_float32(vectors::FloatVector row) const {
  using vectors::Metric;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr double kTiny = 0x1p-50;
  const Metric metric = question_->metric;
  const double rounding = float32_rounding(row.size());
  if (metric == Metric::l2 || metric == Metric::l1) {
    const double distance = vectors::sums_of(metric, row, value_).distance(metric);
    const double error = (rounding * distance) + kTiny;
    return {.least = distance - error, .most = distance < 1 / kTiny ? distance + error : kInfinity};
  }
  const vectors::Sums sums = vectors::sums_of(Metric::cosine, row, value_);
  const double distance = sums.distance(metric);
  if (std::isnan(distance)) return KeyRange::of(question_->key_of(distance));
  const auto is_wild = [](double squares) {
    return squares != 0 && (squares < kTiny * kTiny || squares > 1 / (kTiny * kTiny));
  };
  if (is_wild(sums.squares_a) || is_wild(sums.squares_b)) return {.least = -Question::kNanKey, .most = kInfinity};
  const double error = rounding * (metric == Metric::cosine ? 2 : std::sqrt(sums.squares_a * sums.squares_b));
  return {.least = distance - error, .most = distance + error};
}

}  // namespace minima::index
