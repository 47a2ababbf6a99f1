#pragma once

#include "core/job.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Fetches values that are stored out of line, one row's after another's. For each value PostgreSQL would open the TOAST
// table and search its index anew, which is half its time. This keeps one scan of that index open, since the next row's
// value mostly comes next in it.
class ToastReader final : public Immovable {
 public:
  // A varlena, in the current memory context if it was fetched. It may still be compressed. Any that this cannot fetch
  // comes back as it is, for PostgreSQL to fetch or to complain of.
  Datum fetch(Datum value);

  // Call it after the last value. After an error the transaction's abort cleans up.
  void finish();

 private:
  // These are C code, for from_postgres().
  varlena* read(const varatt_external& pointer);
  void open(Oid table);
  void close();
  void seek(Oid value_id);
  bool read_chunks(Oid value_id, WritableBytes out);

  MemoryContext context_ = CurrentMemoryContext;
  Relation table_ = nullptr;
  Relation* indexes_ = nullptr;
  int index_count_ = 0;
  int valid_index_ = 0;
  [[maybe_unused]] SnapshotData snapshot_{};
  SysScanDesc scan_ = nullptr;
  Oid last_id_ = InvalidOid;
};

}  // namespace minima::pg
