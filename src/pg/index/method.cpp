#include "pg/index/method.hpp"

#include "pg/index/log_writer.hpp"

namespace minima::pg {
namespace {

// Calls a C++ function from one of PostgreSQL's callbacks.
template <auto kFunction, class... Parameters>
auto guarded(Parameters... arguments) {
  return to_postgres([&] { return kFunction(arguments...); });
}

// The rest are C code.

// Clients of pgvector always send these two.
bytea* check_options(Datum options, bool validate) {
  const List* const all = validate ? untransformRelOptions(options) : NIL;
  for (int i = 0; i < list_length(all); ++i) {
    const char* const name = static_cast<DefElem*>(list_nth(all, i))->defname;
    if (std::string_view(name) == "m" || std::string_view(name) == "ef_construction") continue;
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE), errmsg("a minima index has no parameter \"%s\"", name));
  }
  if (all != NIL) ereport(NOTICE, errmsg("a minima index is exact, and has no use for m or ef_construction"));
  return nullptr;
}

int64 add_all_rows(IndexScanDesc scan, TIDBitmap* bitmap) {
  int64 count = 0;
  for (; guarded<next_row_of>(scan); ++count) tbm_add_tuples(bitmap, &scan->xs_heaptid, 1, scan->xs_recheck);
  return count;
}

IndexAmRoutine* describe_method() {
  IndexAmRoutine* const method = makeNode(IndexAmRoutine);
  method->amstrategies = static_cast<uint16>(Strategy::hamming);
  method->amcanorderbyop = true;
  // This keeps the planner from making a scan without a condition. Ordered scans come from planner.cpp instead.
  method->amoptionalkey = false;
  method->amparallelvacuumoptions = VACUUM_OPTION_NO_PARALLEL;
  method->ambuild = [](Relation table, Relation index, IndexInfo* info) {
    return guarded<build_index>(table, index, info);
  };
  method->ambuildempty = [](Relation index) { guarded<create_log>(index, INIT_FORKNUM); };
  // NOLINTNEXTLINE(readability-non-const-parameter): PostgreSQL's signature
  method->aminsert = [](Relation index, Datum* values, bool* nulls, ItemPointer tid, Relation table, IndexUniqueCheck,
                        bool, IndexInfo*) {
    guarded<insert_row>(table, index, NullableDatum{.value = values[0], .isnull = nulls[0]}, *tid);
    return false;
  };
  method->ambulkdelete = [](IndexVacuumInfo* info, IndexBulkDeleteResult* result, IndexBulkDeleteCallback is_dead,
                            void* state) { return guarded<remove_rows>(info, result, is_dead, state); };
  method->amvacuumcleanup = [](IndexVacuumInfo*, IndexBulkDeleteResult* result) { return result; };
  method->amcostestimate = estimate_scan;
  method->amoptions = check_options;
  method->amvalidate = validate_class;
  method->ambeginscan = [](Relation index, int keys, int orders) { return guarded<begin_scan>(index, keys, orders); };
  method->amrescan = [](IndexScanDesc scan, ScanKey keys, int, ScanKey orders, int) {
    guarded<restart_scan>(scan, keys, orders);
  };
  method->amgettuple = [](IndexScanDesc scan, ScanDirection) { return guarded<next_row_of>(scan); };
  method->amgetbitmap = add_all_rows;
  method->amendscan = [](IndexScanDesc scan) { guarded<end_scan>(scan); };
  return method;
}

}  // namespace

MINIMA_FUNCTION(index_method) {
  static_cast<void>(fcinfo);
  return from_postgres([] { return PointerGetDatum(describe_method()); });
}

}  // namespace minima::pg
