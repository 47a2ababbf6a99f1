#pragma once

#include <span>

#include "core/bytes.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

// Creates the pages of an empty index.
void create_log(Relation index, ForkNumber fork);

// Gives the log a new identity, so that the engine's existing copy of it is not used again.
void renew_identity(Meta& meta);

// One atomic change of the log. It holds the append lock, a heavyweight lock on the metapage, from its construction
// until commit() or the end of the transaction. Nothing that it writes takes effect before commit() completes, even
// after a crash.
class LogWriter {
 public:
  explicit LogWriter(Relation index);

  // The new metapage. commit() advances its `end`, and also writes any changes to its other members.
  Meta& meta() { return meta_; }

  // Appends the pieces, which together must form whole records, and releases the append lock.
  void commit(std::initializer_list<Bytes> pieces);

 private:
  Relation index_;
  Meta meta_{};
  BlockNumber first_block_;  // where the log starts for readers, even if meta_.start has been changed
};

// Sets the kind of these records to `removed`. The cursors must be in the log's order.
void mark_removed(Relation index, std::span<const Cursor> records);

}  // namespace minima::pg
