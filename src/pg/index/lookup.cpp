#include "pg/index/lookup.hpp"

#include <limits>
#include <string>
#include <vector>

#include "core/names.hpp"
#include "core/vectors/sums.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/hamming.hpp"
#include "pg/rows.hpp"
#include "pg/slices/closest.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using index::Measure;

// The first four are in the order of vectors::Metric.
constexpr std::array<std::string_view, 7> kLookupFunctions{"cosine_distance", "l2_distance",      "l1_distance",
                                                           "inner_product",   "hamming_distance", "slice_distance",
                                                           "slices_within"};
constexpr std::size_t kHamming = 4;
constexpr std::size_t kWithin = 6;

void read_slices(const Arguments& arguments, bool has_limit, IndexLookup& lookup) {
  lookup.question.measure = Measure::slices;
  if (!lookup.value || arguments.any_null_but({"lags", "max_distance"}) ||
      (has_limit && arguments.is_null("max_distance"))) {
    lookup.value.reset();
    return;
  }
  slices::Options& options = lookup.question.slices = slice_options_of(arguments);
  if (arguments.boolean("column_is_a", false))
    options.lags = {.least = -options.lags.most, .most = -options.lags.least};
  // Checked here rather than in the search, where the error would reveal rows that the caller may not see.
  slices::check_slice_bytes(
      static_cast<std::uint32_t>(std::min<std::size_t>(options.slicing.size_bytes, lookup.value->size())));
}

}  // namespace

IndexLookup IndexLookup::read(Datum lookup, bool is_ordered) {
  static const std::vector<std::string> names(kLookupColumns.begin(), kLookupColumns.end());
  std::array<NullableDatum, kLookupColumns.size()> columns{};
  from_postgres([&] {
    HeapTupleHeader tuple = DatumGetHeapTupleHeader(lookup);
    for (std::size_t i = 0; i < columns.size(); ++i)
      columns[i].value = GetAttributeByNum(tuple, static_cast<AttrNumber>(i + 1), &columns[i].isnull);
  });
  const Arguments arguments(columns, names);
  IndexLookup own{.question = {.is_ordered = is_ordered}, .value = std::nullopt};
  if (arguments.is_null("function")) return own;
  const std::size_t function = place_of_name("function", arguments.word("function"), kLookupFunctions);
  if ((function == kWithin) == is_ordered)
    throw Error(Failure::bad_argument, "the lookup's function does not suit its operator");
  own.question.nulls_first = is_ordered && !arguments.is_null("nulls_first") && arguments.boolean("nulls_first", false);
  if (!arguments.is_null("value")) own.value = arguments.bytea("value");

  if (function > kHamming) {
    read_slices(arguments, function == kWithin, own);
  } else if (function == kHamming) {
    own.question.measure = Measure::hamming;
  } else {
    own.question.measure = Measure::floats;
    own.question.metric = static_cast<vectors::Metric>(function);
    own.is_valid = !own.value || (own.value->size() % sizeof(float) == 0 && vectors::is_finite(*own.value));
  }
  return own;
}

std::optional<double> IndexLookup::distance_of(Bytes row) const {
  if (!value) return std::nullopt;
  if (question.measure == Measure::slices) {
    if (value->empty() || row.empty()) return std::nullopt;
    const auto match = closest_slices_here(*value, row, question.slices);
    return match ? std::optional(match->distance) : std::nullopt;
  }
  if (!is_valid || row.size() != value->size()) return -std::numeric_limits<double>::infinity();
  if (question.measure == Measure::hamming) return static_cast<double>(differing_bits(row, *value));
  return vectors::sums_of(question.metric, row, *value).distance(question.metric);
}

// The functions behind the operators. The executor calls the first one to recheck a row.
MINIMA_FUNCTION(lookup_matches) {
  const Arguments arguments(fcinfo);
  return BoolGetDatum(
      IndexLookup::read(arguments.datum("lookup"), false).distance_of(arguments.bytea("data")).has_value());
}

MINIMA_FUNCTION(lookup_distance) {
  const Arguments arguments(fcinfo);
  const std::optional<double> distance =
      IndexLookup::read(arguments.datum("lookup"), true).distance_of(arguments.bytea("data"));
  return distance ? Float8GetDatum(*distance) : return_null(fcinfo);
}

}  // namespace minima::pg
