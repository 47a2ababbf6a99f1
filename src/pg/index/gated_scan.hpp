// The plan node Minima Lookup. Its first child is an ordinary scan of a minima index, whose rows it passes on, and its
// second the plan of a mask, if it has one. All that it adds is the scan's Gate. Everything here is C code in the sense
// of guard.hpp.
#pragma once

#include "pg/index/gate.hpp"

namespace minima::pg {

// The bitmaps of the table's paths so far, which could serve as masks. They need no tables but `outer`.
List* masks_for(const RelOptInfo& table, Relids outer);

// What a path asks of its gate, beside the policies.
struct GateNeeds {
  Ordering ordering;
  bool has_limits = false;
  List* masks = NIL;     // each gives one more path
  List* pathkeys = NIL;  // of the gated path
};

// Adds the path to its table, with a gate if it needs one. If the index holds hidden rows and a gate would show how
// many it has tested, nothing is added.
void add_lookup_paths(PlannerInfo* root, IndexPath* path, const GateNeeds& needs);

void register_gated_scan();

}  // namespace minima::pg
