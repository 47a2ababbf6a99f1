// An index scan sends its lookup to the engine. If the engine has no room for the index, or does not accept that kind
// of lookup, the scan reads the log itself and compares every row.
//
// It returns TIDs, and the executor judges their visibility. A TID that VACUUM frees meanwhile can only be taken by a
// row that is newer than the scan's snapshot.
#include <algorithm>
#include <limits>
#include <memory>
#include <vector>

#include "core/index/operations.hpp"
#include "pg/call.hpp"
#include "pg/index/copies.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/index/lookup.hpp"
#include "pg/index/method.hpp"
#include "pg/memory.hpp"

namespace minima::pg {
namespace {

MemoryContext new_context(MemoryContext parent) {
  return from_postgres([=] { return AllocSetContextCreateInternal(parent, "minima scan", ALLOCSET_SMALL_SIZES); });
}

class Scan final : public Immovable {
 public:
  explicit Scan(MemoryContext context) : context_(context), scratch_(new_context(context)) {}

  [[nodiscard]] MemoryContext context() const { return context_; }

  void reset() {
    has_begun_ = false;
    call_.reset();
    rows_ = {};
    next_ = 0;
    from_postgres([this] { MemoryContextReset(scratch_); });
  }

  // Returns the next TID. Of several scan keys it uses only the first, and the executor rechecks them all.
  std::optional<std::uint64_t> next(IndexScanDesc scan) {
    if (!std::exchange(has_begun_, true)) {
      const bool is_ordered = scan->numberOfOrderBys > 0;
      const ScanKeyData& key = is_ordered ? scan->orderByData[0] : scan->keyData[0];
      if ((key.sk_flags & SK_ISNULL) != 0 && !is_ordered) return std::nullopt;
      if ((key.sk_flags & SK_ISNULL) != 0 || (is_ordered && scan->numberOfKeys > 0)) {
        throw Error(Failure::bad_argument, "a minima index does not serve this use of its operators");
      }
      const InContext in_scratch(scratch_);
      begin(scan->indexRelation, IndexLookup::read(key.sk_argument, is_ordered), key.sk_strategy);
    }
    if (call_) return call_->next<std::uint64_t>();
    return next_ < rows_.size() ? std::optional(rows_[next_++].tid) : std::nullopt;
  }

 private:
  struct Compared {
    double distance;
    std::uint64_t position;
    std::uint64_t tid;

    auto operator<=>(const Compared&) const = default;
  };

  void begin(Relation index, const IndexLookup& lookup, StrategyNumber strategy) {
    if ((lookup.question.measure == index::Measure::floats) !=
        (strategy == static_cast<int>(Strategy::nearest_floats))) {
      throw Error(Failure::bad_argument, "the lookup's function does not suit the index");
    }
    const bool has_value = lookup.value && !lookup.value->empty();
    if (!has_value && !lookup.question.is_ordered) return;
    try {
      if (has_value && lookup.is_valid && begin_in_engine(index, lookup.question, *lookup.value)) return;
    } catch (const Error& error) {
      if (error.failure() != Failure::out_of_memory) throw;
    }
    call_.reset();
    compare_all(index, lookup);
  }

  bool begin_in_engine(Relation index, const index::Question& question, Bytes value) {
    constexpr int kMostTries = 3;
    std::optional<Meta> meta = read_meta(index);
    for (int tries = 0; meta && tries < kMostTries; ++tries, meta = catch_up(index)) {
      if (question.measure == index::Measure::floats && meta->vector_bytes != value.size()) break;
      call_ = std::make_unique<Call>("index lookup");
      call_->input().add_value(index::Request{.name = name_of_index(index),
                                              .identity = identity_of(index, *meta),
                                              .log_end = meta->end.position,
                                              .question = question});
      call_->input().add_array(value);
      if (call_->start_if_resident(index::kLookupOperation)) return true;
    }
    return false;
  }

  void compare_all(Relation index, const IndexLookup& lookup) {
    Interrupts interrupts(check_for_interrupts);
    std::vector<std::uint64_t> compared;
    while (!compare_the_rest(index, lookup, compared, interrupts)) interrupts.sort(compared);
    interrupts.sort(rows_);
  }

  // Compares every row whose TID is not yet in `compared`, which must be sorted, and appends those TIDs to it. Returns
  // false if VACUUM has overtaken the reader.
  bool compare_the_rest(Relation index, const IndexLookup& lookup, std::vector<std::uint64_t>& compared,
                        const Interrupts& interrupts) try {
    const double none = std::numeric_limits<double>::infinity() * (lookup.question.nulls_first ? -1 : 1);
    const std::size_t earlier = compared.size();
    const Meta meta = read_meta(index);
    LogReader reader(index, meta.start, meta.end);
    while (const std::optional<LogRecord> record = reader.next()) {
      const std::uint64_t tid = number_of(record->tid);
      if (!record->is_row() || std::ranges::binary_search(std::span(compared).first(earlier), tid)) continue;
      const auto distance = record->kind == RecordKind::value ? lookup.distance_of(reader.bytes()) : std::nullopt;
      interrupts.append(compared, tid);
      if (!distance && !lookup.question.is_ordered) continue;
      interrupts.append(rows_, {.distance = distance.value_or(none), .position = record->at.position, .tid = tid});
    }
    return true;
  } catch (const Overtaken&) {
    return false;
  }

  MemoryContext context_;
  MemoryContext scratch_;  // reset for each lookup
  bool has_begun_ = false;
  std::unique_ptr<Call> call_;
  std::vector<Compared> rows_;
  std::size_t next_ = 0;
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
  scan->opaque = give_to_context(context, std::make_unique<Scan>(context));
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
  const std::optional<std::uint64_t> tid = scan_of(scan).next(scan);
  if (tid) scan->xs_heaptid = tid_of(*tid);
  scan->xs_recheck = scan->numberOfKeys > 1;
  scan->xs_recheckorderby = false;
  return tid.has_value();
}

void end_scan(IndexScanDesc scan) {
  from_postgres([context = scan_of(scan).context()] { MemoryContextDelete(context); });
}

}  // namespace minima::pg
