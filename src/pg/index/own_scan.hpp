#pragma once

#include <optional>
#include <vector>

#include "core/index/messages.hpp"
#include "core/interrupts.hpp"
#include "pg/index/engine_scan.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/index/lookup.hpp"

namespace minima::pg {

// The backend's own share of a lookup. Where the engine gives only a range for a row's key, and that leaves the order
// open, it reads the value from the log. Without the engine, it reads all of them.
class OwnScan {
 public:
  // `engine` has begun the lookup, or is null.
  OwnScan(Relation index, const IndexedColumn& column, const IndexLookup& lookup, EngineScan* engine);

  std::optional<index::Found> next();

 private:
  std::optional<index::Found> next_in_order();
  bool has_sure_row();
  bool comes_first(double most);
  std::optional<index::Found> ask_engine();
  void compare(const LogRecord& record, Bytes value);
  void compare_found(const index::Found& found);
  void compare_the_rest();

  Relation index_;
  IndexLookup lookup_;
  IndexedColumn column_;
  EngineScan* engine_;
  std::optional<index::Found> found_;  // the engine's next row
  std::optional<index::Found> after_;  // and the one after it, once that has been needed
  Interrupts interrupts_{check_for_interrupts};
  std::vector<std::uint64_t> taken_;  // the TIDs of the rows that were compared or handed out
  std::vector<index::Found> rows_;    // a heap, since most queries take few of them
};

}  // namespace minima::pg
