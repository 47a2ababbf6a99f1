// VACUUM removes dead rows from the log, and reclaims their space. Only one VACUUM runs on an index at a time, and it
// needs no engine.
#include <vector>

#include "pg/index/log_reader.hpp"
#include "pg/index/log_writer.hpp"
#include "pg/index/method.hpp"

namespace minima::pg {
namespace {

// The most that VACUUM appends at a time, roughly. Inserts wait meanwhile.
constexpr std::size_t kBytesPerCommit = 256 << 10;
constexpr std::uint64_t kLeastWastedBytes = std::uint64_t{8} * kPageBytes;

void pause_vacuum() {
#if PG_VERSION_NUM >= 180000
  from_postgres([] { vacuum_delay_point(false); });
#else
  from_postgres([] { vacuum_delay_point(); });
#endif
}

// First appends a `removals` record, from which the engine's copy learns of the removal. Then marks each record as
// removed, so that later readers of the log need not consult that list. In this order, a crash between the two leaves
// only rows that the next VACUUM removes again.
void remove_records(Relation index, std::vector<Cursor>& records) {
  if (records.empty()) return;
  std::vector<std::uint64_t> positions;
  positions.reserve(records.size());
  for (const Cursor& record : records) positions.push_back(record.position);
  const Bytes list = bytes_of<std::uint64_t>(positions);
  const RecordHeader header{
      .kind = RecordKind::removals, .unused = 0, .tid = {}, .size_bytes = static_cast<std::uint32_t>(list.size())};
  LogWriter(index).commit({bytes_of(std::span(&header, 1)), list});
  mark_removed(index, records);
  records.clear();
}

// Moves the live rows before `end` to the end of the log. Each commit appends some of them, and advances the log's
// start past their old positions.
void compact(const IndexVacuumInfo& info, Cursor start, Cursor end) {
  LogReader reader(info.index, start, end, info.strategy);
  std::vector<std::uint8_t> moved;
  for (bool more = true; more; moved.clear()) {
    while (more && moved.size() < kBytesPerCommit) {
      pause_vacuum();
      const std::optional<LogRecord> record = reader.next();
      more = record.has_value();
      if (!record || !record->is_row()) continue;
      for (const Bytes bytes : {bytes_of(std::span(static_cast<const RecordHeader*>(&*record), 1)), reader.bytes()}) {
        moved.insert(moved.end(), bytes.begin(), bytes.end());
      }
    }
    const Cursor next = reader.finish_record();
    LogWriter writer(info.index);
    writer.meta().start = next;
    writer.commit({moved});
  }
}

}  // namespace

// The ambulkdelete callback. It skips the rows that are appended while it runs, which are too new to be dead.
IndexBulkDeleteResult* remove_rows(IndexVacuumInfo* info, IndexBulkDeleteResult* result,
                                   IndexBulkDeleteCallback is_dead, void* state) {
  if (result == nullptr)
    result = from_postgres([] { return static_cast<IndexBulkDeleteResult*>(palloc0(sizeof(IndexBulkDeleteResult))); });
  result->num_index_tuples = 0;
  const Meta meta = read_meta(info->index);
  std::uint64_t live_bytes = 0;
  std::vector<Cursor> dead;
  LogReader reader(info->index, meta.start, meta.end, info->strategy);
  while (std::optional<LogRecord> record = reader.next()) {
    pause_vacuum();
    if (!record->is_row()) continue;
    if (from_postgres([&] { return is_dead(&record->tid, state); })) {
      ++result->tuples_removed;
      dead.push_back(record->at);
      if (dead.size() * sizeof(std::uint64_t) >= kBytesPerCommit) remove_records(info->index, dead);
    } else {
      ++result->num_index_tuples;
      live_bytes += sizeof(RecordHeader) + record->size_bytes;
    }
  }
  remove_records(info->index, dead);

  const std::uint64_t wasted_bytes = meta.end.position - meta.start.position - live_bytes;
  if (wasted_bytes >= std::max(live_bytes, kLeastWastedBytes)) compact(*info, meta.start, meta.end);
  result->num_pages = from_postgres([info] { return RelationGetNumberOfBlocks(info->index); });
  return result;
}

}  // namespace minima::pg
