// The access method's callbacks, as C++. method.cpp hands them to PostgreSQL.
#pragma once

#include <cstdint>
#include <string_view>

#include "pg/guard.hpp"

namespace minima::pg {

// The operators of the two operator classes. Each has the column on its left, and a minima._lookup on its right.
enum class Strategy : std::uint8_t { matches = 1, nearest_bytes = 2, nearest_floats = 3 };

// C code, for from_postgres(). Returns InvalidOid if the operator family has no operator of that strategy.
Oid operator_of(Oid family, Strategy strategy);
// The same. The name in a function's MINIMA_FUNCTION, which is empty if it is not one of ours.
std::string_view c_symbol_of(Oid function);

bool holds_floats(Relation index);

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
void offer_index_paths();
bool validate_class(Oid opclass);

}  // namespace minima::pg
