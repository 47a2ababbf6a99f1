#pragma once

namespace minima::pg {

// Installs a planner hook that gives a small table of graphs its true number of rows, also if it was never analysed.
void count_graphs_for_planner();

}  // namespace minima::pg
