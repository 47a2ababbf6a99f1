// Values of the type minima.graph. core/paths/format.hpp has their layout.
#pragma once

#include "core/paths/edges.hpp"
#include "core/paths/format.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Makes a graph value in the current memory context.
Datum make_graph(const paths::GraphView& graph);

// Fetches only the start of a value that is stored out of line.
paths::Header graph_header(Datum graph);
paths::GraphView graph_contents(Datum graph);

}  // namespace minima::pg
