// Lookups under row security. An index finds rows before a policy or a security barrier has judged them, so any count
// that follows those rows would tell a role whether a hidden one is near some value. The scan therefore tests the
// policies itself, and leaves no count of that.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// These three are C code, in the sense of guard.hpp.

// A table's policies as their owner wrote them. The planner's conditions would not do, since it mixes a user's
// expressions into those.
List* policies_of(PlannerInfo* root, Index table);
// A partial index whose predicate implies the policies holds none.
bool holds_hidden_rows(PlannerInfo* root, const IndexOptInfo& index);
// Whether testing them may leave a count that cannot be taken back: a subquery's loops, or what a user's function does.
bool leaves_counts(List* policies);

struct Policies {
  // These two are C code.
  static Policies* make(IndexScanState* scan, List* conditions);
  void end() const;

  // Before each lookup. It does all that would otherwise be done at the first row that needs it, which might be hidden.
  void prepare() const;
  // Whether the snapshot sees the row and the policies pass it. Sets `is_dead` if no snapshot sees it.
  bool show(std::uint64_t tid, bool& is_dead) const;

  IndexScanState* scan;
  ExprState* test;
  List* subqueries;
  Bitmapset* parameters;
  IndexFetchTableData* fetch;
  List* toast;  // the table's TOAST table and its indexes, opened
};

// What a scan reads in this scope is left out of EXPLAIN's and the statistics' counts.
class Uncounted final : public Immovable {
 public:
  explicit Uncounted(const Policies& policies);
  ~Uncounted() override;

 private:
  void keep(Relation relation);

  BufferUsage usage_ = pgBufferUsage;
  std::vector<std::pair<PgStat_Counter*, PgStat_Counter>> counts_;
};

}  // namespace minima::pg
