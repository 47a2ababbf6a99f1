#include "pg/index/lookup.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/names.hpp"
#include "core/vectors/checks.hpp"
#include "core/vectors/sums.hpp"
#include "pg/arguments.hpp"
#include "pg/inputs/hamming.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/slices/closest.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using index::Measure;

// The first four are in the order of vectors::Metric, and the last two are conditions.
constexpr std::array<std::string_view, 9> kLookupFunctions{
    "cosine_distance", "l2_distance",   "l1_distance", "negative_inner_product", "inner_product", "hamming_distance",
    "slice_distance",  "slices_within", "shares_audio"};
constexpr std::size_t kProduct = 3;
constexpr std::size_t kHamming = 5;
constexpr std::size_t kWithin = 7;
constexpr std::size_t kAudio = 8;

void read_slices(const Arguments& arguments, bool has_limit, IndexLookup& lookup) {
  if (!lookup.value || arguments.any_null_but({"lags", "max_distance", "seconds"}) ||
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

void read_audio(const Arguments& arguments, IndexLookup& lookup) {
  if (lookup.value && !arguments.any_null_but({"size", "shift", "metric", "lags", "min_activity"})) {
    lookup.question.slices = audio_options_of(arguments);
    lookup.question.least_bytes = lookup.question.slices.slicing.size_bytes;
    if (is_long_enough(*lookup.value, lookup.question.slices)) return;
  }
  lookup.value.reset();
}

}  // namespace

IndexLookup IndexLookup::read(Datum lookup, bool is_ordered) {
  static const FunctionSignature signature{.names = {kLookupColumns.begin(), kLookupColumns.end()}, .types = {}};
  std::array<NullableDatum, kLookupColumns.size()> columns{};
  columns.fill({.value = 0, .isnull = true});
  from_postgres([&] {
    HeapTupleHeader tuple = DatumGetHeapTupleHeader(lookup);
    for (std::size_t i = 0; i < std::min<std::size_t>(columns.size(), HeapTupleHeaderGetNatts(tuple)); ++i)
      columns[i].value = GetAttributeByNum(tuple, static_cast<AttrNumber>(i + 1), &columns[i].isnull);
  });
  const Arguments arguments(columns, signature);
  IndexLookup own{.question = {.is_ordered = is_ordered}, .value = std::nullopt};
  if (arguments.is_null("function")) return own;
  const std::size_t function = place_of_name("function", arguments.word("function"), kLookupFunctions);
  if ((function >= kWithin) == is_ordered)
    throw Error(Failure::bad_argument, "the lookup's function does not suit its operator");
  own.question.nulls_first = is_ordered && !arguments.is_null("nulls_first") && arguments.boolean("nulls_first", false);
  if (!arguments.is_null("value")) own.value = arguments.bytea("value");
  if (own.value && !is_restoring())
    refuse_vector_text(*own.value, function < kHamming ? Reading::floats : Reading::slices, "the value to look up");

  if (function == kAudio) {
    read_audio(arguments, own);
  } else if (function > kHamming) {
    read_slices(arguments, function == kWithin, own);
  } else if (function == kHamming) {
    own.question.measure = Measure::hamming;
  } else {
    own.question.measure = Measure::floats;
    own.question.metric = static_cast<vectors::Metric>(std::min(function, kProduct));
    own.is_valid = !own.value || vectors::is_valid({*own.value});
  }
  return own;
}

std::optional<double> IndexLookup::distance_of(Bytes row) const {
  if (!value) return std::nullopt;
  if (question.measure == Measure::slices) {
    if (value->empty() || row.empty() || row.size() < question.least_bytes) return std::nullopt;
    const auto match = closest_slices_here(*value, row, question.slices);
    return match ? std::optional(match->distance) : std::nullopt;
  }
  if (!is_valid || row.size() != value->size()) return -std::numeric_limits<double>::infinity();
  if (question.measure == Measure::hamming) return static_cast<double>(differing_bits(row, *value));
  const double distance = vectors::sums_of(question.metric, {row}, {*value}).distance(question.metric);
  return std::isnan(distance) ? std::nullopt : std::optional(distance);
}

// The function behind the operator of conditions. The executor calls it to recheck a row.
MINIMA_FUNCTION(lookup_matches) {
  const Arguments arguments(fcinfo);
  const Bytes row = arguments.bytea("data");
  if (!is_restoring()) refuse_vector_text(row, Reading::slices, "a row of the index");
  return BoolGetDatum(IndexLookup::read(arguments.datum("lookup"), false).distance_of(row).has_value());
}

// The order of a scan is exact, so the executor never computes its operator. Anyone else would get a distance without
// the privilege of its function.
MINIMA_FUNCTION(lookup_distance) {
  static_cast<void>(fcinfo);
  throw Error(Failure::bad_argument, "the operator <@~> is internal", "Order by a function such as l2_distance().");
}

}  // namespace minima::pg
