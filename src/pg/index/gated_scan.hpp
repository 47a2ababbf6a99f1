// The plan node Minima Filter. Its first child is an ordinary scan of a minima index, whose rows it passes on, and its
// second the plan of a mask, if it has one. All that it adds is the scan's Gate. Everything here is C code in the sense
// of guard.hpp.
#pragma once

#include "pg/guard.hpp"

namespace minima::pg {

// An index finds rows before a policy or a security barrier has judged them. A scan's counts, in EXPLAIN and in the
// statistics, would then tell whether a hidden row is near any value. A partial index whose predicate implies the
// policy holds no hidden row.
bool holds_hidden_rows(const PlannerInfo& root, const IndexOptInfo& index);

// The bitmaps of the table's paths so far, which could serve as masks.
List* masks_for(const RelOptInfo& table);

// Adds the path to its table, with a gate if it needs one, and once more with each mask. If the index holds hidden rows
// and a gate would show how many it has tested, nothing is added.
void add_lookup_paths(PlannerInfo* root, IndexPath* path, List* masks);

void register_gated_scan();

}  // namespace minima::pg
