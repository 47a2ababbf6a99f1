// The plan node Minima Read Ahead. It stands between a nested loop and its outer side, where the inner side looks the
// outer rows' values up in a minima index. It reads a *window* of rows at a time, so that the scan can send their
// values as one batch. The planner knows nothing of it. Everything here is C code in the sense of guard.hpp.
#pragma once

#include <cstdint>
#include <span>

#include "pg/postgres.hpp"

namespace minima::pg {

// Adds the node wherever it is of use, before each run of a statement. `takes_all` says that the run will not stop
// before the last row.
void read_ahead_for_lookups(PlanState* top, bool takes_all);

struct ReadAhead;

// The values that one index scan will be given next.
struct Upcoming {
  // Those after the current one in the window, in the current memory context. It gives them once for each window.
  std::span<const Datum> take();
  // For EXPLAIN ANALYZE.
  void count_answer() const;

  ReadAhead* node;
  ExprState* value;
  bool is_copied;  // from the outer row, so that computing it cannot fail
  bool is_sure;    // to be computed for each outer row
  std::uint64_t window;
};

}  // namespace minima::pg
