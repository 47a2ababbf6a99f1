// Answers an edge query from an index of roads.
#pragma once

#include "core/paths/question.hpp"
#include "pg/call.hpp"

namespace minima::pg {

// C code, for from_postgres(). The index that holds just the edges of this analysed edge query, for the active
// snapshot; or InvalidOid. It is locked until the transaction ends.
Oid find_road_index(Query* query);

// Returns false if the engine has no room for the index, or if VACUUM keeps moving its rows.
bool start_on_index(Call& call, Oid index, const paths::Question& question);

}  // namespace minima::pg
