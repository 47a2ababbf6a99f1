// The aggregates arg_min and arg_max.
#include <algorithm>
#include <array>

#include "core/elements.hpp"
#include "pg/arguments.hpp"
#include "pg/memory.hpp"
#include "pg/query.hpp"
#include "pg/reductions/collations.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

// The type of one of the aggregate's two arguments.
struct Kind {
  Oid type;
  Oid collation;
  std::int16_t length;
  bool by_value;
};

// Only the transition function can look these up. So they travel in the state to the combine function, which joins the
// results of parallel workers.
struct Signature {
  Kind key;
  Kind value;
  bool greatest;
};

// The best row so far.
struct State {
  Signature signature;
  NullableDatum key;
  NullableDatum value;
};

// The comparators, cached in fn_extra for the whole query.
struct Orders {
  Signature signature;
  SortSupportData key;
  SortSupportData value;
};

Kind kind_of(Oid type, Oid collation) {
  Kind kind{.type = type, .collation = collation, .length = 0, .by_value = false};
  from_postgres([&] { get_typlenbyval(type, &kind.length, &kind.by_value); });
  return kind;
}

void prepare_order(SortSupportData& order, const Kind& kind, bool descending, const char* name) {
  const TypeCacheEntry* const type =
      from_postgres([&] { return lookup_type_cache(kind.type, TYPECACHE_LT_OPR | TYPECACHE_GT_OPR); });
  const Oid before = descending ? type->gt_opr : type->lt_opr;
  if (before == InvalidOid) {
    throw Error(Failure::wrong_type,
                fmt::format("the {} must have an ordered type, not {}", name, type_name(kind.type)),
                "Cast it to a type that ORDER BY takes. The order of the keys settles ties.");
  }
  order.ssup_cxt = CurrentMemoryContext;
  order.ssup_collation = kind.collation;
  from_postgres([&] { PrepareSortSupportFromOrderingOp(before, &order); });
}

template <class MakeSignature>
Orders& orders_of(FunctionCallInfo fcinfo, const MakeSignature& make_signature) {
  if (fcinfo->flinfo->fn_extra == nullptr) {
    const InContext scope(fcinfo->flinfo->fn_mcxt);
    auto* const orders = allocate_in<Orders>(CurrentMemoryContext);
    orders->signature = make_signature();
    prepare_order(orders->key, orders->signature.key, false, "key");
    prepare_order(orders->value, orders->signature.value, orders->signature.greatest, "value");
    fcinfo->flinfo->fn_extra = orders;
  }
  return *static_cast<Orders*>(fcinfo->flinfo->fn_extra);
}

// Equal keys can look different, as 1.0 and 1.00 do. Their bytes then decide, so that the order of the rows does not.
bool image_is_before(const Kind& kind, Datum a, Datum b) {
  if (kind.by_value) return a < b;
  const auto image = [&](Datum datum) {
    if (kind.length == -1) return bytes_of_datum(datum);
    return Bytes(reinterpret_cast<const std::uint8_t*>(DatumGetPointer(datum)),
                 datumGetSize(datum, false, kind.length));
  };
  return std::ranges::lexicographical_compare(image(a), image(b));
}

// A NULL key comes last.
bool is_better(Orders& orders, const State& row, const State& best) {
  const int order = from_postgres([&] {
    const int by_value = ApplySortComparator(row.value.value, false, best.value.value, false, &orders.value);
    return by_value != 0
               ? by_value
               : ApplySortComparator(row.key.value, row.key.isnull, best.key.value, best.key.isnull, &orders.key);
  });
  if (order != 0 || row.key.isnull) return order < 0;
  return image_is_before(orders.signature.key, row.key.value, best.key.value);
}

// C code, for from_postgres(). It keeps a detoasted copy, so that a large value is fetched once rather than at each
// comparison.
void replace(NullableDatum& kept, NullableDatum with, const Kind& kind, MemoryContext context) {
  if (!kind.by_value && !with.isnull) {
    const Datum whole = kind.length == -1 ? PointerGetDatum(PG_DETOAST_DATUM(with.value)) : with.value;
    MemoryContext outer = MemoryContextSwitchTo(context);
    with.value = datumCopy(whole, false, kind.length);
    MemoryContextSwitchTo(outer);
  }
  if (!kind.by_value && !kept.isnull) pfree(DatumGetPointer(kept.value));
  kept = with;
}

Datum keep_better(FunctionCallInfo fcinfo, Orders& orders, const State& row) {
  auto* best = aggregate_state<State>(fcinfo);
  if (best != nullptr && !is_better(orders, row, *best)) return PointerGetDatum(best);
  MemoryContext context = aggregate_context(fcinfo);
  if (best == nullptr) {
    best = allocate_in<State>(context);
    *best = {.signature = row.signature, .key = Value(), .value = Value()};
  }
  from_postgres([&] {
    replace(best->key, row.key, row.signature.key, context);
    replace(best->value, row.value, row.signature.value, context);
  });
  return PointerGetDatum(best);
}

Datum unchanged_state(FunctionCallInfo fcinfo) { return PG_ARGISNULL(0) ? return_null(fcinfo) : PG_GETARG_DATUM(0); }

Datum add_row(FunctionCallInfo fcinfo, bool greatest) {
  Orders& orders = orders_of(fcinfo, [&] {
    const auto type = [&](int position) {
      return from_postgres([&] { return get_fn_expr_argtype(fcinfo->flinfo, position); });
    };
    const std::array<Oid, 2> collations = argument_collations(fcinfo);
    return Signature{
        .key = kind_of(type(1), collations[0]), .value = kind_of(type(2), collations[1]), .greatest = greatest};
  });
  if (PG_ARGISNULL(2)) return unchanged_state(fcinfo);
  return keep_better(fcinfo, orders, {.signature = orders.signature, .key = fcinfo->args[1], .value = fcinfo->args[2]});
}

}  // namespace

MINIMA_FUNCTION(arg_min_add) { return add_row(fcinfo, false); }
MINIMA_FUNCTION(arg_max_add) { return add_row(fcinfo, true); }

// Returns a copy of the key, since a window aggregate may go on to replace the one in the state.
MINIMA_FUNCTION(arg_finish) {
  const auto* const best = aggregate_state<const State>(fcinfo);
  if (best == nullptr || best->key.isnull) return return_null(fcinfo);
  const Kind& kind = best->signature.key;
  return from_postgres([&] { return datumCopy(best->key.value, kind.by_value, kind.length); });
}

// A parallel worker's result is the Signature, the key and the value.
MINIMA_FUNCTION(arg_serialize) {
  const State& best = *aggregate_state<const State>(fcinfo);
  const Kind& key = best.signature.key;
  const Kind& value = best.signature.value;
  const NewBytea result(from_postgres([&] {
    return sizeof(Signature) + datumEstimateSpace(best.key.value, best.key.isnull, key.by_value, key.length) +
           datumEstimateSpace(best.value.value, false, value.by_value, value.length);
  }));
  set_element(result.bytes.data(), 0, best.signature);
  from_postgres([&] {
    char* next = reinterpret_cast<char*>(&result.bytes[sizeof(Signature)]);
    datumSerialize(best.key.value, best.key.isnull, key.by_value, key.length, &next);
    datumSerialize(best.value.value, false, value.by_value, value.length, &next);
  });
  return result.datum;
}

MINIMA_FUNCTION(arg_combine) {
  if (PG_ARGISNULL(1)) return unchanged_state(fcinfo);
  State row{};
  from_postgres([&] {
    char* next = VARDATA_ANY(PG_GETARG_BYTEA_PP(1));
    row.signature = element_at<Signature>(reinterpret_cast<std::uint8_t*>(next), 0);
    next += sizeof(Signature);
    row.key.value = datumRestore(&next, &row.key.isnull);
    row.value.value = datumRestore(&next, &row.value.isnull);
  });
  return keep_better(fcinfo, orders_of(fcinfo, [&] { return row.signature; }), row);
}

// The deserialization function, also of elementwise_min. It does nothing, since both combine functions read a worker's
// serialized result directly.
MINIMA_FUNCTION(deserialize) { return PG_GETARG_DATUM(0); }

}  // namespace minima::pg
