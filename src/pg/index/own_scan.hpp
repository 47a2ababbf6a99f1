#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/index/messages.hpp"
#include "core/inputs/misread.hpp"
#include "core/interrupts.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/index/lookup.hpp"

namespace minima::pg {

// The backend's own share of a lookup. It reads the values that the engine lacks from the log, and puts their rows in
// order. Without the engine, that is all of them.
class OwnScan {
 public:
  using Source = std::function<std::optional<index::Found>()>;

  // `engine` gives what the engine has found, and may be null.
  OwnScan(Relation index, const IndexLookup& lookup, Source engine);

  std::optional<index::Found> next();

 private:
  bool has_sure_row();
  void compare(const LogRecord& record, Bytes value);
  void compare_found();
  void compare_the_rest();

  Relation index_;
  IndexLookup lookup_;
  Reading reading_;
  Source engine_;
  std::optional<index::Found> found_;  // the engine's next row
  Interrupts interrupts_{check_for_interrupts};
  std::vector<std::uint64_t> taken_;  // the TIDs of the rows that were compared or handed out
  std::vector<index::Found> rows_;    // a heap, since most queries take few of them
};

}  // namespace minima::pg
