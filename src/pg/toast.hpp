#pragma once

#include "core/job.hpp"
#include "pg/postgres.hpp"

namespace minima::pg {

// Fetches the out-of-line (TOASTed) values of consecutive rows. For each value PostgreSQL would open the TOAST table
// and search its index anew, which is half the cost of a fetch. This class keeps one scan of that index open, since the
// next row's value usually comes next in it.
class ToastReader final : public Immovable {
 public:
  // Returns the varlena, in the current memory context if it had to be fetched. It may still be compressed. A value
  // that this class cannot fetch is returned unchanged, so that PostgreSQL fetches it or reports the error.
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
