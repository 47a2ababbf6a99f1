#include "pg/rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "pg/guard.hpp"
#include "pg/memory.hpp"

static_assert(FLOAT8PASSBYVAL, "pg_minima needs a 64-bit PostgreSQL");

namespace minima::pg {
namespace {

// These are C code, for from_postgres().

TupleDesc result_columns(FunctionCallInfo fcinfo) {
  TupleDesc columns = nullptr;
  if (get_call_result_type(fcinfo, nullptr, &columns) != TYPEFUNC_COMPOSITE ||
      std::cmp_greater(columns->natts, kMostColumns)) {
    elog(ERROR, "the function's result type does not match the pg_minima module");
  }
  return columns;
}

struct Columns {
  explicit Columns(const Row& row) {
    for (std::size_t i = 0; i < kMostColumns; ++i) {
      values[i] = row[i].value;
      nulls[i] = row[i].isnull;
    }
  }

  std::array<Datum, kMostColumns> values{};
  std::array<bool, kMostColumns> nulls{};
};

Datum form_row(TupleDesc description, const Row& row) {
  Columns columns(row);
  return HeapTupleGetDatum(heap_form_tuple(description, columns.values.data(), columns.nulls.data()));
}

FuncCallContext* begin_set(FunctionCallInfo fcinfo) {
  return from_postgres([&] {
    FuncCallContext* const set = SRF_FIRSTCALL_INIT();
    MemoryContext outer = MemoryContextSwitchTo(set->multi_call_memory_ctx);
    set->tuple_desc = result_columns(fcinfo);
    MemoryContextSwitchTo(outer);
    return set;
  });
}

// In FROM, PostgreSQL takes all rows into a tuple store before it uses the first. Putting them there ourselves saves a
// call and a copy of each.
void store_all_rows(FunctionCallInfo fcinfo, FuncCallContext* set) {
  auto* const result = reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo);
  MemoryContext row_context = from_postgres([&] {
    MemoryContext outer = MemoryContextSwitchTo(result->econtext->ecxt_per_query_memory);
    result->returnMode = SFRM_Materialize;
    result->setResult = tuplestore_begin_heap((result->allowedModes & SFRM_Materialize_Random) != 0, false, work_mem);
    result->setDesc = CreateTupleDescCopy(set->tuple_desc);
    MemoryContextSwitchTo(outer);
    return AllocSetContextCreate(set->multi_call_memory_ctx, "minima result row", ALLOCSET_SMALL_SIZES);
  });
  if (auto* const source = static_cast<RowSource*>(set->user_fctx)) {
    const InContext in_row(row_context);
    while (const std::optional<Row> row = source->next()) {
      from_postgres([&] {
        Columns columns(*row);
        tuplestore_putvalues(result->setResult, set->tuple_desc, columns.values.data(), columns.nulls.data());
        MemoryContextReset(row_context);
        CHECK_FOR_INTERRUPTS();
      });
    }
  }
  from_postgres([&] { end_MultiFuncCall(fcinfo, set); });
}

}  // namespace

Value::Value(std::string_view text)
    : NullableDatum{from_postgres([&] {
                      return PointerGetDatum(cstring_to_text_with_len(text.data(), static_cast<int>(text.size())));
                    }),
                    false} {}

// Builds the array directly, since construct_array would take the elements one Datum at a time.
template <Plain T>
NewArray<T>::NewArray(std::size_t size) {
  constexpr Oid kFloatType = sizeof(T) == sizeof(float) ? FLOAT4OID : FLOAT8OID;
  constexpr Oid kType = std::is_integral_v<T> ? INT4OID : kFloatType;
  constexpr std::size_t kMost = std::min((MaxAllocSize - ARR_OVERHEAD_NONULLS(1)) / sizeof(T), MaxArraySize);
  if (size > kMost) {
    throw Error(Failure::past_limit, fmt::format("an array of {} elements is past the limit of {}", size, kMost));
  }
  array = from_postgres([size] {
    if (size == 0) return construct_empty_array(kType);
    const std::size_t size_bytes = ARR_OVERHEAD_NONULLS(1) + (size * sizeof(T));
    auto* const made = static_cast<ArrayType*>(palloc(size_bytes));
    *made = {.vl_len_ = 0, .ndim = 1, .dataoffset = 0, .elemtype = kType};
    SET_VARSIZE(made, size_bytes);
    *ARR_DIMS(made) = static_cast<int>(size);
    *ARR_LBOUND(made) = 1;
    return made;
  });
  elements = {reinterpret_cast<T*>(ARR_DATA_PTR(array)), size};
}

template <Plain T>
ArrayType* NewArray<T>::with_null_unless_finite() const
  requires std::is_floating_point_v<T>
{
  const auto is_missing = [](T number) { return !std::isfinite(number); };
  int missing = 0;
  for (const T number : elements) missing += is_missing(number) ? 1 : 0;
  if (missing == 0) return array;
  return from_postgres([&] {
    constexpr bool kIsReal = sizeof(T) == sizeof(float);
    auto* const values = static_cast<Datum*>(palloc(elements.size() * sizeof(Datum)));
    auto* const nulls = static_cast<bool*>(palloc(elements.size()));
    std::ranges::transform(elements, values, [](T number) {
      return kIsReal ? Float4GetDatum(static_cast<float>(number)) : Float8GetDatum(number);
    });
    std::ranges::transform(elements, nulls, is_missing);
    int size = static_cast<int>(elements.size());
    int first = 1;
    return construct_md_array(values, nulls, 1, &size, &first, ARR_ELEMTYPE(array), sizeof(T), true,
                              kIsReal ? TYPALIGN_INT : TYPALIGN_DOUBLE);
  });
}

template struct NewArray<std::int32_t>;
template struct NewArray<float>;
template struct NewArray<double>;

NewBytea::NewBytea(std::size_t size_bytes)
    : datum(from_postgres([size_bytes] { return PointerGetDatum(palloc(VARHDRSZ + size_bytes)); })),
      // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): palloc never returns null
      bytes(reinterpret_cast<std::uint8_t*>(DatumGetPointer(datum)) + VARHDRSZ, size_bytes) {
  SET_VARSIZE(DatumGetPointer(datum), VARHDRSZ + size_bytes);
}

Datum return_null(FunctionCallInfo fcinfo) { PG_RETURN_NULL(); }

Datum return_row(FunctionCallInfo fcinfo, const Row& row) {
  return from_postgres([&] { return form_row(result_columns(fcinfo), row); });
}

Datum return_rows(FunctionCallInfo fcinfo, const std::function<std::unique_ptr<RowSource>()>& open) {
  if (SRF_IS_FIRSTCALL()) {
    FuncCallContext* const set = begin_set(fcinfo);
    set->user_fctx = give_to_context(set->multi_call_memory_ctx, open());
    if ((reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo)->allowedModes & SFRM_Materialize_Preferred) != 0) {
      store_all_rows(fcinfo, set);
      return return_null(fcinfo);
    }
  }
  FuncCallContext* const set = SRF_PERCALL_SETUP();
  auto* const source = static_cast<RowSource*>(set->user_fctx);
  const std::optional<Row> row = source != nullptr ? source->next() : std::nullopt;
  return from_postgres([&]() -> Datum {
    if (!row) SRF_RETURN_DONE(set);
    SRF_RETURN_NEXT(set, form_row(set->tuple_desc, *row));
  });
}

Datum return_rows(FunctionCallInfo fcinfo, const std::function<std::unique_ptr<RowSource>(const Arguments&)>& open,
                  std::initializer_list<Arguments::Name> optional) {
  return return_rows(fcinfo, [&] {
    const Arguments arguments(fcinfo);
    return arguments.lacks_a_value(optional) ? nullptr : open(arguments);
  });
}

MemoryContext rows_context(FunctionCallInfo fcinfo) { return SRF_PERCALL_SETUP()->multi_call_memory_ctx; }

}  // namespace minima::pg
