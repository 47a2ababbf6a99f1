// The access method's callbacks, as C++. method.cpp hands them to PostgreSQL.
#pragma once

#include "pg/formula.hpp"

namespace minima::pg {

// C code, for from_postgres(). The first of the family's operators that passes the test, or InvalidOid.
template <class Test>
Oid find_operator(Oid family, const Test& test) {
  Oid found = InvalidOid;
  CatCList* const members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(family));
  for (int i = 0; i < members->n_members && !OidIsValid(found); ++i) {
    const auto* const member = reinterpret_cast<Form_pg_amop>(GETSTRUCT(&members->members[i]->tuple));
    if (test(*member)) found = member->amopopr;
  }
  ReleaseSysCacheList(members);
  return found;
}

inline Oid operator_of(Oid family, Strategy strategy) {
  return find_operator(family,
                       [=](const FormData_pg_amop& own) { return own.amopstrategy == static_cast<int16>(strategy); });
}
inline bool has_strategy(Oid family, Strategy strategy) { return OidIsValid(operator_of(family, strategy)); }

IndexBuildResult* build_index(Relation table, Relation index, IndexInfo* info);
void insert_row(Relation table, Relation index, NullableDatum value, const ItemPointerData& tid);
IndexBulkDeleteResult* remove_rows(IndexVacuumInfo* info, IndexBulkDeleteResult* result,
                                   IndexBulkDeleteCallback is_dead, void* state);

IndexScanDesc begin_scan(Relation index, int keys, int orders);
void restart_scan(IndexScanDesc scan, ScanKey keys, ScanKey orders);
bool next_row_of(IndexScanDesc scan);
void end_scan(IndexScanDesc scan);

// These are C code, which PostgreSQL may call without to_postgres().
void estimate_scan(PlannerInfo* root, IndexPath* path, double loops, ::Cost* startup, ::Cost* total,
                   Selectivity* selectivity, double* correlation, double* pages);
inline bool is_ours(const IndexOptInfo& index) {
  return reinterpret_cast<void*>(index.amcostestimate) == reinterpret_cast<void*>(estimate_scan);
}
void offer_index_paths();
bool validate_class(Oid opclass);

}  // namespace minima::pg
