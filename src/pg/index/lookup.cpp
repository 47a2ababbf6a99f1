#include "pg/index/lookup.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>

#include "core/index/keys.hpp"
#include "core/names.hpp"
#include "core/vectors/checks.hpp"
#include "pg/arguments.hpp"
#include "pg/index/method.hpp"
#include "pg/inputs/misread.hpp"
#include "pg/slices/closest.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using index::Measure;

// The last two are conditions.
constexpr std::array<std::string_view, 3> kSliceFunctions{"slice_distance", "slices_within", "shares_audio"};
constexpr std::size_t kAudio = 2;

// C code, for from_postgres().
NullableDatum column_of(HeapTupleHeader row, const char* name) {
  NullableDatum column{};
  column.value = GetAttributeByName(row, name, &column.isnull);
  return column;
}

void read_options(HeapTupleHeader row, std::size_t function, bool column_is_a, IndexLookup& lookup) {
  const Arguments arguments(routine_named(std::string(kSliceFunctions.at(function)).c_str()),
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
  if (column_is_a) options.lags = options.lags.mirrored();
  // Checked here rather than in the search, where the error would reveal rows that the caller may not see.
  slices::check_slice_bytes(
      static_cast<std::uint32_t>(std::min<std::size_t>(options.slicing.size_bytes, lookup.value->size())));
}

}  // namespace

IndexLookup IndexLookup::read(const ScanKeyData& key, const IndexedColumn& column) {
  const auto strategy = static_cast<Strategy>(key.sk_strategy);
  const bool is_null = (key.sk_flags & SK_ISNULL) != 0;
  if (strategy <= Strategy::slice_distance) {
    const bool is_condition = strategy == Strategy::matches;
    return is_null ? IndexLookup{.question = {.keeps_nulls = !is_condition}}
                   : read_slices(key.sk_argument, is_condition);
  }
  const std::optional<ValueType> type = from_postgres([&] { return value_type_of(key.sk_subtype); });
  if (!type || column.holds_floats == (strategy == Strategy::hamming))
    throw Error(Failure::bad_argument, "a minima index does not serve this use of its operators");
  IndexLookup own{.question = {.measure = column.holds_floats ? Measure::floats : Measure::hamming}, .type = *type};
  if (is_null) return own;
  if (column.holds_floats) own.question.metric = metric_of(strategy);
  own.value.emplace();
  try {
    const vectors::FloatVector value = stored_form(key.sk_argument, *type, [] { return "the value"; });
    own.value = value.bytes;
    own.question.element = value.element;
    own.is_valid = column.holds_floats ? vectors::is_valid(value) : column.has_its_bits(value.bytes);
  } catch (const Error&) {
    own.is_valid = false;  // the function will say why, if the query has a row
  }
  if (*type == ValueType::bytes && !is_restoring())
    refuse_vector_text(*own.value, column.holds_floats ? Reading::floats : Reading::slices, "the value to look up");
  own.question.is_in_float32 = *type == ValueType::vector || *type == ValueType::halfvec;
  if (own.question.is_in_float32) {
    own.function = const_cast<FmgrInfo*>(&key.sk_func);  // NOLINT(cppcoreguidelines-pro-type-const-cast)
    own.argument = from_postgres([&] { return PointerGetDatum(PG_DETOAST_DATUM(key.sk_argument)); });
  }
  return own;
}

IndexLookup IndexLookup::read_slices(Datum row, bool is_condition) {
  HeapTupleHeader header = from_postgres([&] { return DatumGetHeapTupleHeader(row); });
  std::array<NullableDatum, kLookupColumns.size()> columns{};
  from_postgres([&] {
    std::ranges::transform(kLookupColumns, columns.begin(),
                           [header](const char* name) { return column_of(header, name); });
  });
  const auto [name, value, column_is_a] = columns;
  IndexLookup own{.question = {.keeps_nulls = !is_condition}};
  if (name.isnull) return own;
  const Bytes word = bytes_of_datum(name.value);
  const std::size_t function =
      place_of_name("function", {reinterpret_cast<const char*>(word.data()), word.size()}, kSliceFunctions);
  if ((function > 0) != is_condition)
    throw Error(Failure::bad_argument, "the lookup's function does not suit its operator");
  if (!value.isnull) own.value = bytes_of_datum(value.value);
  if (own.value && !is_restoring()) refuse_vector_text(*own.value, Reading::slices, "the value to look up");
  read_options(header, function, !column_is_a.isnull && DatumGetBool(column_is_a.value), own);
  return own;
}

double IndexLookup::key_of(vectors::FloatVector row) const {
  if (!value) return question.null_key();
  if (question.measure == Measure::slices) {
    if (value->empty() || row.bytes.empty() || row.bytes.size() < question.least_bytes) return question.null_key();
    const auto match = closest_slices_here(*value, row.bytes, question.slices);
    return match ? match->distance : question.null_key();
  }
  if (!is_valid ||
      (question.measure == Measure::floats && row.size() != vectors::FloatVector{*value, question.element}.size()))
    return -std::numeric_limits<double>::infinity();
  if (function == nullptr) return index::KeyFunction(question, *value)(row).least;
  const Datum own = pgvector_of(row.bytes, type);
  return question.key_of(from_postgres([&] {
    const double distance = DatumGetFloat8(FunctionCall2(function, own, argument));
    pfree(DatumGetPointer(own));
    return distance;
  }));
}

// The function behind the operator of conditions. The executor calls it to recheck a row.
MINIMA_FUNCTION(lookup_matches) {
  const Arguments arguments(fcinfo);
  const Bytes row = arguments.bytea("data");
  if (!is_restoring()) refuse_vector_text(row, Reading::slices, "a row of the index");
  const IndexLookup lookup = IndexLookup::read_slices(arguments.datum("lookup"), true);
  return BoolGetDatum(lookup.key_of({row}) != lookup.question.null_key());
}

// The order of a scan is exact, so the executor never computes its operator. Anyone else would get a distance without
// the privilege of its function.
MINIMA_FUNCTION(lookup_distance) {
  static_cast<void>(fcinfo);
  throw Error(Failure::bad_argument, "the operator <@~> is internal", "Order by a function such as slice_distance().");
}

}  // namespace minima::pg
