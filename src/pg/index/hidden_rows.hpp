// Finds the rows of a table that its indexes may hold, but that the caller's snapshot does not see.
#pragma once

#include <vector>

#include "core/paths/table.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// C code, for from_postgres(). Whether find_hidden_rows() can judge this table for the active snapshot.
bool can_find_hidden_rows(Relation table);

// Returns their TIDs, as an index has them. As in an index-only scan, a page that is marked all-visible has none. So a
// row that VACUUM has removed meanwhile is missing here, and only the index tells of it. For SERIALIZABLE this is a
// read of the whole table.
std::vector<paths::HiddenTids> find_hidden_rows(Relation table);

}  // namespace minima::pg
