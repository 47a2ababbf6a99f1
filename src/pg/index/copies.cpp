#include "pg/index/copies.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "core/corpus.hpp"
#include "core/index/operations.hpp"
#include "pg/engine/engine_run.hpp"
#include "pg/engine/worker.hpp"
#include "pg/index/column.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/rows.hpp"
#include "pg/settings.hpp"
#include "pg/waiting.hpp"

namespace minima::pg {
namespace {

constexpr std::uint64_t kMostIncrementBytes = std::uint64_t{64} << 20;
// What a row and a removal count towards that. kRowBytes is a row's memory in the engine, apart from its
// value. kRemovalBytes is set so that applying an increment stays one short step.
constexpr std::uint64_t kRowBytes = 64;
constexpr std::uint64_t kRemovalBytes = 512;
// A row's memory in a lean copy, apart from half a byte for each component.
constexpr std::uint64_t kLeanRowBytes = 40;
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

// What an increment of the log holds beside its values.
struct Changes {
  std::vector<index::Row> rows;
  std::vector<index::Row> blanks;
  std::vector<Cursor> anchors;
  std::vector<std::uint64_t> removed;
};

// Sends an input whose corpus is complete.
index::Standing send(InputBuffer input, const Changes& changes, const index::Increment& increment) {
  input.add_array<index::Row>(changes.rows);
  input.add_array<index::Row>(changes.blanks);
  input.add_array<Cursor>(changes.anchors);
  input.add_array<std::uint64_t>(changes.removed);
  input.add_value(increment);
  const Device device = device_setting() == Device::cpu ? Device::cpu : Device::automatic;
  return ask_engine<index::Standing>(index::kUpdateOperation.name, std::move(input), device).at(0);
}

index::Increment increment_of(Relation index, const Meta& meta, Cursor from, Cursor to) {
  return {.name = name_of_index(index),
          .identity = identity_of(index, meta),
          .from = from,
          .to = to,
          .log_start = meta.start.position,
          .reaches_log_end = to.position == meta.end.position,
          .dimensions = static_cast<std::uint32_t>(meta.vector_bytes / size_of(IndexedColumn(index).element()))};
}

// A vector of another size is one that was replaced, but that an older snapshot may still see.
bool is_unfit(Bytes value, const Meta& meta, const IndexedColumn& column) {
  return (column.holds_floats && value.size() != meta.vector_bytes) || column.is_text(value);
}

// Sends the engine one increment of the log: the records from `from` on, up to about `most_bytes`.
index::Standing send_increment(Relation index, const Meta& meta, Cursor from, std::uint64_t most_bytes,
                               BufferAccessStrategy strategy) {
  InputBuffer input(check_for_interrupts);
  CorpusWriter values(input, "an index", Interrupts(check_for_interrupts));
  Changes changes;
  auto& [rows, blanks, anchors, removed] = changes;
  const IndexedColumn column(index);
  LogReader reader(index, from, meta.end, strategy);
  while (input.size_bytes() + ((rows.size() + blanks.size()) * kRowBytes) + (removed.size() * kRemovalBytes) <
         most_bytes) {
    const std::optional<LogRecord> record = reader.next();
    if (!record) break;
    if (record->kind == RecordKind::removals) {
      const std::size_t count = record->size_bytes / sizeof(std::uint64_t);
      removed.resize(removed.size() + count);
      std::memcpy(removed.data() + removed.size() - count, reader.bytes().data(), count * sizeof(std::uint64_t));
    } else if (record->is_row()) {
      const Bytes value = reader.bytes();
      const index::Row row = row_of(*record, record->kind == RecordKind::value && is_unfit(value, meta, column));
      const bool is_blank = value.empty() || row.is_unfit == 1;
      if (!is_blank) values.add(value);
      (is_blank ? blanks : rows).push_back(row);
      if (anchors.empty() || cursor_from(anchors.back(), row.position).block != record->at.block)
        anchors.push_back(record->at);
    }
  }
  values.finish({}, column.element());
  return send(std::move(input), changes, increment_of(index, meta, from, reader.finish_record()));
}

// Sends an increment without rows, at a position that no copy can continue from.
index::Standing send_aside(Relation index, const Meta& meta, const Changes& changes, double growth) {
  InputBuffer input;
  CorpusWriter(input, "an index").finish({});
  index::Increment increment =
      increment_of(index, meta, {.position = std::numeric_limits<std::uint64_t>::max(), .block = 0}, meta.end);
  increment.growth = growth;
  increment.lean_growth =
      ((increment.dimensions / 2.0) + kLeanRowBytes) / static_cast<double>(meta.vector_bytes + sizeof(RecordHeader));
  return send(std::move(input), changes, increment);
}

// Asks how far the engine's copy has come, and whether there is room for the rest. Float vectors also need their codes,
// and roads their plain graph.
index::Standing ask_standing(Relation index, const Meta& meta) {
  const double bytes = std::max(static_cast<double>(meta.end.position - meta.start.position), 1.0);
  const double row_share = std::min(std::max(index->rd_rel->reltuples, 0.0F) * (kRowBytes / 2.0) / bytes, 1.5);
  const IndexedColumn column(index);
  const double forms = column.type == ValueType::edge ? 2.5 : 0.25 * static_cast<double>(column.holds_floats);
  return send_aside(index, meta, {}, 1 + forms + row_share);
}

// Waits until no other backend is loading the index. A tuple lock is allowed on a standby, and blocks no other kind of
// lock. The wait is our own, since in PostgreSQL's a lock_timeout would fail a mere read.
void lock_for_loading(Relation index, ItemPointerData& tid) {
  constexpr long kPauseMs = 5;
#if PG_VERSION_NUM >= 180000
  const auto try_lock = [&] { return ConditionalLockTuple(index, &tid, ExclusiveLock, false); };
#else
  const auto try_lock = [&] { return ConditionalLockTuple(index, &tid, ExclusiveLock); };
#endif
  while (!from_postgres(try_lock)) wait_ms(kPauseMs);
}

// When this database's files were made. A backend's own database cannot be replaced while it runs.
std::int64_t database_birth() {
  static const std::int64_t birth_ns = [] {
    struct stat file{};
    if (stat(fmt::format("{}/PG_VERSION", DatabasePath).c_str(), &file) != 0) throw_errno("examine PG_VERSION");
    return (file.st_mtim.tv_sec * 1'000'000'000) + file.st_mtim.tv_nsec;
  }();
  return birth_ns;
}

// Each increment uses a metapage that was read after the engine's last answer, and so is no older than the copy.
std::optional<Meta> send_increments(Relation index, index::Standing standing, BufferAccessStrategy strategy) {
  Meta wanted = read_meta(index);
  for (int restarts = 0; restarts < kMostRestarts;) {
    const Meta meta = read_meta(index);
    if (meta.random != wanted.random) wanted = meta;
    const Cursor from = standing.has.position > meta.start.position ? standing.has : meta.start;
    if (from.position > meta.end.position) throw_corrupt(index, kMetaBlock);
    try {
      standing = send_increment(index, meta, from, std::min(kMostIncrementBytes, standing.memory_limit / 16), strategy);
      if (standing.serves >= wanted.end.position) return wanted;  // through this increment or another backend's
      if (standing.has.position <= from.position) ++restarts;     // the copy was evicted
    } catch (const Overtaken&) {
      ++restarts;
    }
  }
  return std::nullopt;
}

Row copy_row(const index::CopyRecord& copy) {
  return {Value::of_datum(ObjectIdGetDatum(copy.name.index)), static_cast<std::int64_t>(copy.rows),
          static_cast<std::int64_t>(copy.host_bytes), static_cast<std::int64_t>(copy.gpu_bytes)};
}

}  // namespace

index::Name name_of_index(Relation index) { return {.database = MyDatabaseId, .index = RelationGetRelid(index)}; }

// The random bytes alone do not identify a log, since a copy of its pages starts out the same and then diverges. ALTER
// INDEX SET TABLESPACE copies pages, and may be rolled back. CREATE DATABASE copies them too, and may be given the OID
// of a dropped database.
index::Identity identity_of(Relation index, const Meta& meta) {
  return {.random = meta.random,
          .tablespace = index->rd_rel->reltablespace,
          .file = index->rd_rel->relfilenode,
          .database_birth = database_birth()};
}

std::optional<Meta> catch_up(Relation index) {
  const Meta meta = read_meta(index);
  index::Standing standing = ask_standing(index, meta);
  if (standing.is_new) list_copies();
  if (standing.is_new && !standing.has_room) standing = ask_standing(index, meta);
  if (!standing.has_room) {
    throw Error(Failure::out_of_memory,
                fmt::format("minima.memory_limit ({} MB) has no room for the index beside what else is in use",
                            standing.memory_limit >> 20));
  }
  if (meta.end.position < std::max(standing.has.position, meta.start.position) + kBytesWorthWaiting)
    return send_increments(index, standing, nullptr);

  ItemPointerData any = tid_of(1);
  lock_for_loading(index, any);
  BufferAccessStrategy strategy = from_postgres([] { return GetAccessStrategy(BAS_BULKREAD); });
  const auto unlock = [&] {
    FreeAccessStrategy(strategy);
    UnlockTuple(index, &any, ExclusiveLock);
  };
  try {
    const std::optional<Meta> reached = send_increments(index, send_aside(index, read_meta(index), {}, 0), strategy);
    from_postgres(unlock);
    return reached;
  } catch (const Error&) {
    from_postgres(unlock);
    throw;
  }
}

void report_dead_rows(Relation index, const Meta& meta, std::span<const std::uint64_t> positions) {
  send_aside(index, meta, {.rows = {}, .blanks = {}, .anchors = {}, .removed = {positions.begin(), positions.end()}},
             0);
}

// Listing the copies does not start an engine.
MINIMA_FUNCTION(indexes) {
  return return_rows(fcinfo, [] { return engine_may_be_running() ? rows_of(list_copies(), copy_row) : nullptr; });
}

}  // namespace minima::pg
