#pragma once

#include <span>

#include "core/bytes.hpp"
#include "pg/index/format.hpp"

namespace minima::pg {

// Makes the pages of an index without rows.
void create_log(Relation index, ForkNumber fork);

// Gives the log a new identity, so that no copy of it is used again.
void renew_identity(Meta& meta);

// One change of the log. It has the right to append from its construction until it is committed, or the transaction
// ends. Nothing of it counts before it is committed, also after a crash.
class LogWriter {
 public:
  explicit LogWriter(Relation index);

  // Changes to its other members are committed too.
  Meta& meta() { return meta_; }

  // Appends the pieces, which are whole records together, and gives the right up.
  void commit(std::initializer_list<Bytes> pieces);

 private:
  Relation index_;
  Meta meta_{};
  BlockNumber first_block_;  // as readers know it
};

// Sets the kind of the records at these places, which are in the log's order, to `removed`.
void mark_removed(Relation index, std::span<const Cursor> records);

}  // namespace minima::pg
