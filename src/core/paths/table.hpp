// What a backend tells the engine about a table with an index of roads. The index's log has every version of every
// row, and these say which of them the caller's snapshot sees.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "core/index/messages.hpp"
#include "core/paths/builder.hpp"

namespace minima::paths {

// Its input is a TableView, the HiddenTids in ascending order, and a Question without a graph. It fails with
// Failure::not_resident if the engine's copy of the index is not of that log, starts elsewhere, or ends before
// `removals_end`. Only the engine implements it.
inline constexpr std::string_view kRoadsName = "roads";

// The snapshot sees the rows of the log before `rows_end`, but for those with a hidden TID and those that VACUUM has
// removed.
struct TableView {
  index::Name name;
  index::Identity identity;
  std::uint64_t log_start;
  std::uint64_t rows_end;      // the log's end before the backend looked at the table
  std::uint64_t removals_end;  // and after
};

struct HiddenTids {
  static constexpr std::uint64_t kCount = 64;

  std::uint64_t first;  // a multiple of kCount
  std::uint64_t bits;

  bool operator==(const HiddenTids&) const = default;
};

// The log holds an EdgeRow. If any column is NULL, a byte follows with a bit for each.
struct LoggedEdge {
  EdgeRow row;
  std::uint8_t nulls = 0;

  [[nodiscard]] std::size_t size_bytes() const { return sizeof row + (nulls != 0 ? sizeof nulls : 0); }
  [[nodiscard]] bool is_usable() const { return nulls == 0 && !std::isnan(row.cost) && !std::isnan(row.reverse_cost); }
  // Throws the error that an edge query gives for a row that is not.
  void refuse() const {
    if (nulls != 0) throw null_in_edge(static_cast<std::size_t>(std::countr_zero(nulls)), row.id);
    GraphBuilder().add(row);
  }
};

}  // namespace minima::paths
