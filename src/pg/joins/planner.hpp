#pragma once

namespace minima::pg {

// Installs the hook that offers the planner a Minima Join for a join on a radius. The module is loaded by then: by the
// support function of our distances, or for pgvector's by a minima index of one of the query's tables.
void offer_join_paths();

}  // namespace minima::pg
