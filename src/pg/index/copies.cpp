#include "pg/index/copies.hpp"

#include <cstring>
#include <limits>
#include <vector>

#include "core/corpus.hpp"
#include "core/index/operations.hpp"
#include "pg/engine/remote_job.hpp"
#include "pg/engine/worker.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

constexpr std::uint64_t kPieceBytes = std::uint64_t{64} << 20;
// What a row and a removal count towards kPieceBytes. kRowBytes is a row's memory in the engine, apart from its value.
// kRemovalBytes is set so that applying a piece stays one short step.
constexpr std::uint64_t kRowBytes = 64;
constexpr std::uint64_t kRemovalBytes = 512;
// If the copy is behind by at least this much, one backend reads the log while the others wait.
constexpr std::uint64_t kBytesWorthWaiting = 1 << 20;
constexpr int kMostRestarts = 4;

std::vector<index::CopyRecord> drop_and_list(std::span<const index::Name> dropped) {
  InputBuffer input;
  input.add_array(dropped);
  return ask_engine<index::CopyRecord>(index::kCopiesOperation.name, std::move(input));
}

// Lists the copies of this database's indexes. The engine is not told of a DROP, so this also frees the copies whose
// index or database is gone.
std::vector<index::CopyRecord> list_copies() {
  std::vector<index::CopyRecord> copies = drop_and_list({});
  std::vector<index::Name> gone;
  std::erase_if(copies, [&](const index::CopyRecord& copy) {
    const bool is_ours = copy.name.database == MyDatabaseId;
    const bool exists = from_postgres([&] {
      return is_ours ? SearchSysCacheExists1(INDEXRELID, ObjectIdGetDatum(copy.name.index))
                     : SearchSysCacheExists1(DATABASEOID, ObjectIdGetDatum(copy.name.database));
    });
    if (!exists) gone.push_back(copy.name);
    return !exists || !is_ours;
  });
  if (!gone.empty()) drop_and_list(gone);
  return copies;
}

// Sends the engine one piece of the log: the records from `from` on, up to about kPieceBytes.
index::Standing send_piece(Relation index, const Meta& meta, Cursor from, BufferAccessStrategy strategy) {
  InputBuffer input(check_for_interrupts);
  CorpusWriter values(input, "an index", Interrupts(check_for_interrupts));
  std::vector<index::Row> rows;
  std::vector<index::Row> blanks;
  std::vector<std::uint64_t> removed;
  LogReader reader(index, from, meta.end, strategy);
  while (input.size_bytes() + ((rows.size() + blanks.size()) * kRowBytes) + (removed.size() * kRemovalBytes) <
         kPieceBytes) {
    const std::optional<LogRecord> record = reader.next();
    if (!record) break;
    if (record->kind == RecordKind::removals) {
      const std::size_t count = record->size_bytes / sizeof(std::uint64_t);
      removed.resize(removed.size() + count);
      std::memcpy(removed.data() + removed.size() - count, reader.bytes().data(), count * sizeof(std::uint64_t));
    } else if (record->is_row()) {
      if (record->size_bytes > 0) values.add(reader.bytes());
      (record->size_bytes > 0 ? rows : blanks)
          .push_back({.position = record->at.position,
                      .tid = number_of(record->tid),
                      .is_null = record->kind == RecordKind::null ? 1U : 0U});
    }
  }
  values.finish({});
  input.add_array<index::Row>(rows);
  input.add_array<index::Row>(blanks);
  input.add_array<std::uint64_t>(removed);
  const Cursor to = reader.finish_record();
  input.add_value(index::Piece{.name = name_of_index(index),
                               .identity = identity_of(index, meta),
                               .from = from,
                               .to = to,
                               .log_start = meta.start.position,
                               .reaches_log_end = to.position == meta.end.position});
  return ask_engine<index::Standing>(index::kUpdateOperation.name, std::move(input)).at(0);
}

// Asks how far the engine's copy has come, by sending an empty piece at a position that no copy can continue from.
index::Standing ask_standing(Relation index) {
  Meta meta = read_meta(index);
  meta.end.position = std::numeric_limits<std::uint64_t>::max();
  return send_piece(index, meta, meta.end, nullptr);
}

// Each piece uses a metapage that was read after the engine's last answer, and so is no older than the copy.
std::optional<Meta> send_pieces(Relation index, index::Standing standing, BufferAccessStrategy strategy) {
  Meta wanted = read_meta(index);
  for (int restarts = 0; restarts < kMostRestarts;) {
    const Meta meta = read_meta(index);
    if (meta.random != wanted.random) wanted = meta;
    const Cursor from = standing.has.position > meta.start.position ? standing.has : meta.start;
    if (from.position > meta.end.position) throw_corrupt(index, kMetaBlock);
    try {
      standing = send_piece(index, meta, from, strategy);
      if (standing.serves >= wanted.end.position) return wanted;  // through this piece or another backend's
      if (standing.has.position <= from.position) ++restarts;     // the copy was evicted
    } catch (const Overtaken&) {
      ++restarts;
    }
  }
  return std::nullopt;
}

class CopyRows final : public RowSource {
 public:
  std::optional<Row> next() override {
    if (next_ == copies_.size()) return std::nullopt;
    const index::CopyRecord& copy = copies_[next_++];
    return Row{Value::of_datum(ObjectIdGetDatum(copy.name.index)), static_cast<std::int64_t>(copy.rows),
               static_cast<std::int64_t>(copy.host_bytes), static_cast<std::int64_t>(copy.gpu_bytes)};
  }

 private:
  std::vector<index::CopyRecord> copies_ = list_copies();
  std::size_t next_ = 0;
};

}  // namespace

index::Name name_of_index(Relation index) { return {.database = MyDatabaseId, .index = RelationGetRelid(index)}; }

// The random bytes alone do not identify a log, since a copy of its pages starts out the same and then diverges. ALTER
// INDEX SET TABLESPACE copies pages, and may be rolled back. CREATE DATABASE copies them too, and may be given the OID
// of a dropped database.
index::Identity identity_of(Relation index, const Meta& meta) {
  const TransactionId database_version = from_postgres([] {
    HeapTuple entry = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(MyDatabaseId));
    if (entry == nullptr) elog(ERROR, "cache lookup failed for database %u", MyDatabaseId);
    const TransactionId own = HeapTupleHeaderGetRawXmin(entry->t_data);
    ReleaseSysCache(entry);
    return own;
  });
  return {.random = meta.random,
          .tablespace = index->rd_rel->reltablespace,
          .file = index->rd_rel->relfilenode,
          .database_version = database_version};
}

std::optional<Meta> catch_up(Relation index) {
  const index::Standing standing = ask_standing(index);
  const Meta meta = read_meta(index);
  if (meta.end.position - meta.start.position > standing.memory_limit / 2) return std::nullopt;
  if (meta.end.position < std::max(standing.has.position, meta.start.position) + kBytesWorthWaiting)
    return send_pieces(index, standing, nullptr);

  list_copies();
  ItemPointerData any = tid_of(1);  // a tuple lock is allowed on a standby, and blocks no other kind of lock
  BufferAccessStrategy strategy = from_postgres([&] {
    LockTuple(index, &any, ExclusiveLock);
    return GetAccessStrategy(BAS_BULKREAD);
  });
  std::optional<Meta> reached;
  try {
    reached = send_pieces(index, ask_standing(index), strategy);
  } catch (const Error& error) {
    if (error.failure() != Failure::out_of_memory) throw;
  }
  from_postgres([&] {
    FreeAccessStrategy(strategy);
    UnlockTuple(index, &any, ExclusiveLock);
  });
  return reached;
}

// Listing the copies does not start an engine.
MINIMA_FUNCTION(indexes) {
  return return_rows(fcinfo, [] { return engine_may_be_running() ? std::make_unique<CopyRows>() : nullptr; });
}

}  // namespace minima::pg
