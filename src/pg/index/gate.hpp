#pragma once

#include <array>
#include <cstdint>

#include "core/job.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// Keeps rows back inside an index scan, before the executor fetches or counts them. It has a *mask*, which is the
// bitmap of other indexes for the query's conditions, or the table's policies, or both. gated_scan.cpp makes it.
struct Gate {
  // C code. The scan finds the gate in its first key, whose function it never calls.
  void attach();
  static Gate* in(const ScanKeyData& key) { return static_cast<Gate*>(key.sk_func.fn_extra); }

  // False only for a row that fails the query's conditions.
  bool mask_has(std::uint64_t tid);
  // Whether the snapshot sees the row and the policies pass it. Sets `is_dead` if no snapshot sees it.
  bool shows(std::uint64_t tid, bool& is_dead) const;

  // C code.
  void forget_mask();

  IndexScanState* scan;
  PlanState* bitmap;    // or null
  ExprState* policies;  // or null
  IndexFetchTableData* fetch;
  TIDBitmap* mask;  // once it has been needed
  TIDBitmap* one;
};

// The pages that a scan reads in this scope are left out of EXPLAIN's and the statistics' counts, from which a role
// could tell how many hidden rows are near a value.
class Uncounted final : public Immovable {
 public:
  explicit Uncounted(const IndexScanState& scan);
  ~Uncounted() override;

 private:
  struct Count {
    PgStat_Counter* counter = nullptr;
    PgStat_Counter before = 0;
  };

  BufferUsage usage_ = pgBufferUsage;
  std::array<Count, 4> counts_;
};

}  // namespace minima::pg
