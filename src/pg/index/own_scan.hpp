#pragma once

#include <optional>
#include <vector>

#include "core/index/messages.hpp"
#include "core/interrupts.hpp"
#include "pg/index/lookup.hpp"

namespace minima::pg {

// A lookup without the engine: the backend reads the log itself, and compares every row.
class OwnScan {
 public:
  OwnScan(Relation index, const IndexLookup& lookup);

  std::optional<index::Row> next();

 private:
  struct Compared {
    double distance;
    index::Row row;

    bool operator>(const Compared& other) const {
      return distance != other.distance ? distance > other.distance : row.position > other.row.position;
    }
  };

  bool compare_the_rest(Relation index, const IndexLookup& lookup, std::vector<std::uint64_t>& compared);

  Interrupts interrupts_{check_for_interrupts};
  std::vector<Compared> rows_;  // a heap, since most queries take few of them
};

}  // namespace minima::pg
