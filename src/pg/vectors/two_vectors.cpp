// The functions of two float vectors, in all their types.
#include <cmath>

#include "core/vectors/checks.hpp"
#include "core/vectors/sums.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/floats.hpp"

namespace minima::pg {
namespace {

using vectors::Metric;

vectors::FloatVector float_argument(const Arguments& arguments, std::size_t position) {
  const Argument own = arguments.at(position);
  if (own.type == BYTEAOID) return {vector_argument(arguments, position, Reading::floats)};
  return floats_of(own.value, own.type, [&own] { return std::string(own.name); });
}

// A float32 that is NaN or infinite shows in the sums, so valid vectors of that type are read only once.
vectors::Sums checked_sums(FunctionCallInfo fcinfo, Metric metric) {
  const Arguments arguments(fcinfo);
  const vectors::FloatVector a = float_argument(arguments, 0);
  const vectors::FloatVector b = float_argument(arguments, 1);
  if (a.element == Element::float32 && b.element == Element::float32 && a.bytes.size() == b.bytes.size() &&
      a.bytes.size() % sizeof(float) == 0) {
    if (const vectors::Sums sums = vectors::sums_of(metric, a, b); sums.finite()) return sums;
  }
  vectors::check_vector(a, "a");
  vectors::check_vector(b, "b");
  vectors::check_same_dimensions(b.size(), "b", a.size(), "a");
  return vectors::sums_of(metric, a, b);
}

Datum null_for_no_cosine(FunctionCallInfo fcinfo, double result) {
  return std::isnan(result) ? return_null(fcinfo) : Float8GetDatum(result);
}

Datum distance(FunctionCallInfo fcinfo, Metric metric) {
  return null_for_no_cosine(fcinfo, checked_sums(fcinfo, metric).distance(metric));
}

}  // namespace

MINIMA_FUNCTION(cosine_similarity) { return null_for_no_cosine(fcinfo, checked_sums(fcinfo, Metric::cosine).cosine()); }
MINIMA_FUNCTION(cosine_distance) { return distance(fcinfo, Metric::cosine); }
MINIMA_FUNCTION(l2_distance) { return distance(fcinfo, Metric::l2); }
MINIMA_FUNCTION(l1_distance) { return distance(fcinfo, Metric::l1); }
MINIMA_FUNCTION(negative_inner_product) { return distance(fcinfo, Metric::inner_product); }
MINIMA_FUNCTION(inner_product) { return Float8GetDatum(checked_sums(fcinfo, Metric::inner_product).pairs); }

}  // namespace minima::pg
