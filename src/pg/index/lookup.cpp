#include "pg/index/lookup.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>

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

// C code, for from_postgres().
NullableDatum column_of(HeapTupleHeader row, const char* name) {
  NullableDatum column{};
  column.value = GetAttributeByName(row, name, &column.isnull);
  return column;
}

void read_slices(HeapTupleHeader row, std::size_t function, bool column_is_a, IndexLookup& lookup) {
  const Arguments arguments(routine_named(std::string(kLookupFunctions.at(function)).c_str()),
                            [row](const Parameter& own) {
                              return column_of(row, own.name == "a" || own.name == "b" ? "value" : own.name.c_str());
                            });
  if (!lookup.value || arguments.lacks_a_value()) {
    lookup.value.reset();
    return;
  }
  slices::Options& options = lookup.question.slices;
  if (function == kAudio) {
    options = audio_options_of(arguments);
    lookup.question.least_bytes = options.slicing.size_bytes;
    if (!is_long_enough(*lookup.value, options)) lookup.value.reset();
    return;
  }
  options = slice_options_of(arguments);
  if (column_is_a) options.lags = {.least = -options.lags.most, .most = -options.lags.least};
  // Checked here rather than in the search, where the error would reveal rows that the caller may not see.
  slices::check_slice_bytes(
      static_cast<std::uint32_t>(std::min<std::size_t>(options.slicing.size_bytes, lookup.value->size())));
}

}  // namespace

IndexLookup IndexLookup::read(Datum lookup, bool is_ordered) {
  HeapTupleHeader row = from_postgres([&] { return DatumGetHeapTupleHeader(lookup); });
  std::array<NullableDatum, kLookupColumns.size()> columns{};
  from_postgres([&] {
    std::ranges::transform(kLookupColumns, columns.begin(), [row](const char* name) { return column_of(row, name); });
  });
  const auto [name, value, column_is_a, nulls_first] = columns;
  IndexLookup own{.question = {.is_ordered = is_ordered}, .value = std::nullopt};
  if (name.isnull) return own;
  const Bytes word = bytes_of_datum(name.value);
  const std::size_t function =
      place_of_name("function", {reinterpret_cast<const char*>(word.data()), word.size()}, kLookupFunctions);
  if ((function >= kWithin) == is_ordered)
    throw Error(Failure::bad_argument, "the lookup's function does not suit its operator");
  own.question.nulls_first = is_ordered && !nulls_first.isnull && DatumGetBool(nulls_first.value);
  if (!value.isnull) own.value = bytes_of_datum(value.value);
  if (own.value && !is_restoring())
    refuse_vector_text(*own.value, function < kHamming ? Reading::floats : Reading::slices, "the value to look up");

  if (function > kHamming) {
    read_slices(row, function, !column_is_a.isnull && DatumGetBool(column_is_a.value), own);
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
