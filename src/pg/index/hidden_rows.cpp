// Between two VACUUMs most pages of a busy table lose their mark. So a backend remembers its verdict on each such page,
// by the page's place in the write-ahead log. The verdict holds for later snapshots too if all transactions that wrote
// the page had ended before the snapshot's oldest running one.
#include "pg/index/hidden_rows.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "pg/index/format.hpp"

namespace minima::pg {
namespace {

using paths::HiddenTids;

constexpr std::size_t kMostRememberedTables = 16;

struct Verdict {
  BlockNumber block = InvalidBlockNumber;
  TransactionId horizon = InvalidTransactionId;  // the least xmin of a snapshot that it holds for, if it lasts
  XLogRecPtr page_lsn = InvalidXLogRecPtr;
  std::array<std::uint64_t, (MaxHeapTuplesPerPage / HiddenTids::kCount) + 1> hidden{};  // a bit for each offset
};

// By ascending block. A table that gets a new file may keep its pages' places in the write-ahead log, and then change
// them without a record.
std::vector<Verdict>& verdicts_on(Relation table) {
  static std::map<std::array<Oid, 3>, std::vector<Verdict>> all;
  const std::array key{RelationGetRelid(table), table->rd_rel->reltablespace, table->rd_rel->relfilenode};
  if (all.size() == kMostRememberedTables && !all.contains(key)) all.clear();
  return all[key];
}

// These are C code, for from_postgres().

bool is_older(TransactionId id, TransactionId horizon) {
  return !TransactionIdIsNormal(id) || NormalTransactionIdPrecedes(id, horizon);
}

bool is_settled(HeapTupleHeader row, TransactionId horizon) {
  const uint16 flags = row->t_infomask;
  return is_older(HeapTupleHeaderGetXmin(row), horizon) &&
         ((flags & HEAP_XMAX_INVALID) != 0 || HEAP_XMAX_IS_LOCKED_ONLY(flags) ||
          ((flags & HEAP_XMAX_IS_MULTI) == 0 && is_older(HeapTupleHeaderGetRawXmax(row), horizon)));
}

// An index points at the first row of a HOT chain, whose members all have the same indexed values.
Verdict judge_page(Relation table, Buffer buffer, Snapshot snapshot) {
  constexpr uint16 kNeverDeleted = HEAP_XMIN_COMMITTED | HEAP_XMAX_INVALID;
  Verdict verdict{.block = BufferGetBlockNumber(buffer), .page_lsn = BufferGetLSNAtomic(buffer)};
  Page page = BufferGetPage(buffer);
  bool lasts = RelationNeedsWAL(table);
  const OffsetNumber last = PageGetMaxOffsetNumber(page);
  for (OffsetNumber offset = FirstOffsetNumber; offset <= last; ++offset) {
    ItemId item = PageGetItemId(page, offset);
    if (!ItemIdIsUsed(item)) continue;
    if (ItemIdIsNormal(item)) {
      auto* const row = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item));
      const bool settled = is_settled(row, snapshot->xmin);
      lasts = lasts && settled;
      if (HeapTupleHeaderIsHeapOnly(row) || (settled && (row->t_infomask & kNeverDeleted) == kNeverDeleted)) continue;
    }
    ItemPointerData tid;
    ItemPointerSet(&tid, verdict.block, offset);
    HeapTupleData found;
    if (!heap_hot_search_buffer(&tid, table, buffer, snapshot, &found, nullptr, true))
      verdict.hidden[offset / HiddenTids::kCount] |= std::uint64_t{1} << (offset % HiddenTids::kCount);
  }
  if (lasts) verdict.horizon = snapshot->xmin;
  return verdict;
}

Verdict verdict_on(Relation table, BlockNumber block, const Verdict& earlier, BufferAccessStrategy strategy) {
  CHECK_FOR_INTERRUPTS();
  Snapshot snapshot = GetActiveSnapshot();
  const Buffer buffer = ReadBufferExtended(table, MAIN_FORKNUM, block, RBM_NORMAL, strategy);
  LockBuffer(buffer, BUFFER_LOCK_SHARE);
  const bool holds = earlier.block == block && TransactionIdIsValid(earlier.horizon) &&
                     !is_older(snapshot->xmin, earlier.horizon) && earlier.page_lsn == BufferGetLSNAtomic(buffer);
  const Verdict verdict = holds ? earlier : judge_page(table, buffer, snapshot);
  UnlockReleaseBuffer(buffer);
  return verdict;
}

// Fills `found` with the verdicts on the next pages that are not all-visible, and returns their number. Like a scan, it
// keeps a large table from pushing all else out of the shared buffers.
struct PageWalk {
  Relation table;
  BlockNumber count;
  std::span<const Verdict> earlier;
  BlockNumber next = 0;
  int visited = 0;
  Buffer map = InvalidBuffer;
  BufferAccessStrategy strategy = nullptr;

  std::size_t go_on(std::span<Verdict> found) {
    std::size_t filled = 0;
    for (; next < count && filled < found.size(); ++next) {
      if (VM_ALL_VISIBLE(table, next, &map)) continue;
      if (++visited == NBuffers / 2) strategy = GetAccessStrategy(BAS_BULKREAD);
      while (!earlier.empty() && earlier.front().block < next) earlier = earlier.subspan(1);
      found[filled++] = verdict_on(table, next, earlier.empty() ? Verdict() : earlier.front(), strategy);
    }
    return filled;
  }

  void end() const {
    if (BufferIsValid(map)) ReleaseBuffer(map);
    if (strategy != nullptr) FreeAccessStrategy(strategy);
  }
};

}  // namespace

// With old_snapshot_threshold, VACUUM removes rows that a snapshot still sees, and only a scan notices.
bool can_find_hidden_rows(Relation table) {
#if PG_VERSION_NUM < 170000
  if (OldSnapshotThresholdActive()) return false;
#endif
  return table->rd_tableam == GetHeapamTableAmRoutine() && GetActiveSnapshot()->snapshot_type == SNAPSHOT_MVCC;
}

std::vector<HiddenTids> find_hidden_rows(Relation table) {
  std::vector<Verdict>& remembered = verdicts_on(table);
  const BlockNumber count = from_postgres([&] {
    PredicateLockRelation(table, GetActiveSnapshot());
    return RelationGetNumberOfBlocks(table);
  });
  PageWalk walk{.table = table, .count = count, .earlier = remembered};
  std::vector<Verdict> verdicts;
  verdicts.reserve(remembered.size());
  for (std::array<Verdict, 64> some; walk.next < count;) {
    const std::size_t filled = from_postgres([&] { return walk.go_on(some); });
    verdicts.insert(verdicts.end(), some.begin(), some.begin() + filled);
  }
  from_postgres([&] { walk.end(); });
  remembered = std::move(verdicts);

  std::vector<HiddenTids> hidden;
  for (const Verdict& page : remembered) {
    for (std::uint64_t first = std::uint64_t{page.block} << kOffsetBits; const std::uint64_t bits : page.hidden) {
      if (bits != 0) hidden.push_back({.first = first, .bits = bits});
      first += HiddenTids::kCount;
    }
  }
  return hidden;
}

}  // namespace minima::pg
