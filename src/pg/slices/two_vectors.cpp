// slice_distance, slice_match, slices_within and shares_audio.
#include <optional>

#include "pg/inputs/misread.hpp"
#include "pg/slices/closest.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

std::optional<slices::Match> match_of(const Arguments& arguments) {
  if (arguments.lacks_a_value()) return std::nullopt;
  const slices::Options options = slice_options_of(arguments);
  const Bytes a = vector_argument(arguments, 0, Reading::slices);
  const Bytes b = vector_argument(arguments, 1, Reading::slices);
  if (a.empty() || b.empty()) return std::nullopt;
  return closest_slices_here(a, b, options);
}

}  // namespace

MINIMA_FUNCTION(slice_distance) {
  const auto match = match_of(Arguments(fcinfo));
  return match ? Float8GetDatum(match->distance) : return_null(fcinfo);
}

MINIMA_FUNCTION(slices_within) {
  const Arguments arguments(fcinfo);
  return arguments.lacks_a_value() ? return_null(fcinfo) : BoolGetDatum(match_of(arguments).has_value());
}

MINIMA_FUNCTION(shares_audio) {
  const Arguments arguments(fcinfo);
  const slices::Options options = audio_options_of(arguments);
  const Bytes a = vector_argument(arguments, 0, Reading::slices);
  const Bytes b = vector_argument(arguments, 1, Reading::slices);
  return BoolGetDatum(is_long_enough(a, options) && is_long_enough(b, options) &&
                      closest_slices_here(a, b, options).has_value());
}

MINIMA_FUNCTION(slice_match) {
  const auto match = match_of(Arguments(fcinfo));
  if (!match) return return_null(fcinfo);
  return return_row(fcinfo, {match->distance, offset_value(match->offset_a), offset_value(match->offset_b)});
}

}  // namespace minima::pg
