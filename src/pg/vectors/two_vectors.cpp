// The functions of two float vectors.
#include "core/vectors/checks.hpp"
#include "core/vectors/sums.hpp"
#include "pg/arguments.hpp"

namespace minima::pg {
namespace {

using vectors::Metric;

// A NaN or infinite component shows in the sums, so valid vectors are read only once.
vectors::Sums checked_sums(FunctionCallInfo fcinfo, Metric metric) {
  const Arguments arguments(fcinfo);
  const Bytes a = arguments.bytea("a");
  const Bytes b = arguments.bytea("b");
  const bool alike = a.size() == b.size() && a.size() % sizeof(float) == 0;
  const vectors::Sums sums = alike ? vectors::sums_of(metric, a, b) : vectors::Sums();
  if (!alike || !sums.finite()) {
    vectors::check_vector(a, "a");
    vectors::check_vector(b, "b");
    vectors::check_same_dimensions(b.size(), "b", a.size(), "a");
  }
  return sums;
}

Datum distance(FunctionCallInfo fcinfo, Metric metric) {
  return Float8GetDatum(checked_sums(fcinfo, metric).distance(metric));
}

}  // namespace

MINIMA_FUNCTION(cosine_similarity) { return Float8GetDatum(checked_sums(fcinfo, Metric::cosine).cosine()); }
MINIMA_FUNCTION(cosine_distance) { return distance(fcinfo, Metric::cosine); }
MINIMA_FUNCTION(l2_distance) { return distance(fcinfo, Metric::l2); }
MINIMA_FUNCTION(l1_distance) { return distance(fcinfo, Metric::l1); }
MINIMA_FUNCTION(inner_product) { return Float8GetDatum(checked_sums(fcinfo, Metric::inner_product).pairs); }

}  // namespace minima::pg
