// An index scan sends its lookup to the engine. If the engine has no room for the index, or does not accept that kind
// of lookup, the scan reads the log itself and compares every row.
//
// It returns TIDs, and the executor judges their visibility. A TID that VACUUM frees meanwhile can only be taken by a
// row that is newer than the scan's snapshot.
#include <algorithm>
#include <memory>
#include <utility>

#include "pg/index/engine_scan.hpp"
#include "pg/index/gate.hpp"
#include "pg/index/lookup.hpp"
#include "pg/index/method.hpp"
#include "pg/index/own_scan.hpp"
#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// Up to PostgreSQL 16, old_snapshot_threshold lets VACUUM remove rows that an old snapshot still sees. Every removal
// changes the metapage, so call this once the lookup's rows are settled.
void check_snapshot_age([[maybe_unused]] IndexScanDesc scan) {
#if PG_VERSION_NUM < 170000
  if (!OldSnapshotThresholdActive()) return;
  from_postgres([scan] {
    const Buffer buffer = ReadBuffer(scan->indexRelation, kMetaBlock);
    LockBuffer(buffer, BUFFER_LOCK_SHARE);
    TestForOldSnapshot(scan->xs_snapshot, scan->indexRelation, BufferGetPage(buffer));
    UnlockReleaseBuffer(buffer);
  });
#endif
}

// Whether a row that the executor finds dead is so for every snapshot.
bool is_dead_final() {
#if PG_VERSION_NUM < 170000
  return !OldSnapshotThresholdActive();
#else
  return true;
#endif
}

class Scan final : public Immovable {
 public:
  Scan(Relation index, MemoryContext context)
      : index_(index), column_(index), engine_(index, column_), context_(context), scratch_(new_context(context)) {}

  [[nodiscard]] MemoryContext context() const { return context_; }

  void reset() {
    has_begun_ = false;
    own_.reset();
    last_.reset();
    is_in_engine_ = false;
    engine_.end();
    from_postgres([this] { MemoryContextReset(scratch_); });
  }

  // Of several scan keys it uses only the first, and the executor rechecks the conditions.
  std::optional<index::Found> next(IndexScanDesc scan) {
    if (!std::exchange(has_begun_, true)) {
      const ScanKeyData& key = scan->numberOfOrderBys > 0 ? scan->orderByData[0] : scan->keyData[0];
      const InContext in_scratch(scratch_);
      IndexLookup lookup = IndexLookup::read(key, column_);
      gate_ = Gate::in(key);
      if (gate_ != nullptr) gate_->narrow(key, lookup.question);
      if (gate_ != nullptr) gate_->prepare();
      begin(lookup, key);
      check_snapshot_age(scan);
    }
    bool is_dead = scan->kill_prior_tuple;
    if (gate_ == nullptr || gate_->policies == nullptr) return advance(is_dead);
    const Uncounted uncounted(*gate_->policies);
    for (;; check_for_interrupts()) {
      const std::optional<index::Found>& found = advance(std::exchange(is_dead, false));
      if (!found || gate_->policies->show(found->row.tid, is_dead)) return found;
    }
  }

 private:
  const std::optional<index::Found>& advance(bool last_is_dead) {
    if (is_in_engine_ && last_ && last_is_dead && is_dead_final()) engine_.note_dead(last_->row);
    return last_ = own_ ? own_->next() : std::nullopt;
  }

  void begin(const IndexLookup& lookup, const ScanKeyData& key) {
    const bool has_value = lookup.value && !lookup.value->empty();
    if (!lookup.value && !lookup.question.keeps_nulls) return;
    if (!has_value && lookup.question.measure == index::Measure::slices && !lookup.question.keeps_nulls) return;
    is_in_engine_ = has_value && lookup.is_valid && engine_.begin(lookup, key, gate_);
    if (!is_in_engine_) engine_.end();
    own_.emplace(index_, column_, lookup, is_in_engine_ ? &engine_ : nullptr);
  }

  Relation index_;
  IndexedColumn column_;
  EngineScan engine_;
  MemoryContext context_;
  MemoryContext scratch_;  // reset for each lookup
  bool has_begun_ = false;
  Gate* gate_ = nullptr;
  std::optional<OwnScan> own_;
  bool is_in_engine_ = false;
  std::optional<index::Found> last_;
};

Scan& scan_of(IndexScanDesc scan) { return *static_cast<Scan*>(scan->opaque); }

}  // namespace

// The order is exact, so the executor has no use for the distances.
IndexScanDesc begin_scan(Relation index, int keys, int orders) {
  IndexScanDesc scan = from_postgres([=] {
    IndexScanDesc own = RelationGetIndexScan(index, keys, orders);
    own->xs_orderbyvals = static_cast<Datum*>(palloc0(orders * sizeof(Datum)));
    own->xs_orderbynulls = static_cast<bool*>(std::memset(palloc(orders), 1, orders));
    return own;
  });
  MemoryContext context = new_context(CurrentMemoryContext);
  scan->opaque = give_to_context(context, std::make_unique<Scan>(index, context));
  return scan;
}

void restart_scan(IndexScanDesc scan, ScanKey keys, ScanKey orders) {
  if (keys != nullptr) std::copy_n(keys, scan->numberOfKeys, scan->keyData);
  if (orders != nullptr) std::copy_n(orders, scan->numberOfOrderBys, scan->orderByData);
  scan_of(scan).reset();
  from_postgres([scan] { pgstat_count_index_scan(scan->indexRelation); });
#if PG_VERSION_NUM >= 180000
  if (scan->instrument != nullptr) ++scan->instrument->nsearches;
#endif
}

bool next_row_of(IndexScanDesc scan) {
  const std::optional<index::Found> found = scan_of(scan).next(scan);
  if (!found) return false;
  scan->xs_heaptid = tid_of(found->row.tid);
  scan->xs_recheck =
      scan->numberOfKeys > 0 && (scan->numberOfKeys + scan->numberOfOrderBys > 1 || found->row.is_unfit == 1);
  scan->xs_recheckorderby = false;
  return true;
}

void end_scan(IndexScanDesc scan) {
  scan_of(scan).reset();
  from_postgres([context = scan_of(scan).context()] { MemoryContextDelete(context); });
}

}  // namespace minima::pg
