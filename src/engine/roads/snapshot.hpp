// The rows of an index of roads, as one call sees them.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <tuple>

#include "core/index/copy.hpp"
#include "core/paths/table.hpp"
#include "core/stepwise.hpp"

namespace minima::engine {

// Rows that agree in these can take each other's place in a network.
using EdgeKey = std::tuple<std::int64_t, std::int64_t, std::int64_t>;
inline EdgeKey key_of(const paths::EdgeRow& row) { return {row.id, row.source, row.target}; }

inline paths::LoggedEdge edge_in(Bytes value) {
  paths::LoggedEdge edge;
  if (value.size() - sizeof edge.row > sizeof edge.nulls) throw Input::malformed();
  std::memcpy(&edge.row, value.data(), sizeof edge.row);
  if (value.size() > sizeof edge.row) edge.nulls = value.back();
  return edge;
}

struct Snapshot {
  std::shared_ptr<const index::Version> version;
  std::uint64_t rows_end = 0;
  std::span<const paths::HiddenTids> hidden;
  std::shared_ptr<const void> owner;  // of `hidden`

  [[nodiscard]] std::size_t row_count() const {
    std::size_t count = 0;
    for (const index::LiveSegment& segment : version->segments) count += segment.live_rows;
    return count;
  }

  // Calls visit(row, is_visible, edge) for each row that VACUUM has not removed, in the order of the log. edge() gives
  // its LoggedEdge.
  template <class Visit>
  [[nodiscard]] Steps for_each_row(Visit visit) const {
    paths::HiddenTids near{.first = 1, .bits = 0};  // rows mostly come in the table's order
    const auto is_hidden = [&](std::uint64_t tid) {
      if (const std::uint64_t first = tid - (tid % paths::HiddenTids::kCount); first != near.first) {
        const auto found = std::ranges::lower_bound(hidden, first, {}, &paths::HiddenTids::first);
        near = {.first = first, .bits = found != hidden.end() && found->first == first ? found->bits : 0};
      }
      return (near.bits >> (tid - near.first) & 1) == 1;
    };
    for (const index::LiveSegment& segment : version->segments) {
      const index::Values& values = segment.values();
      co_await in_steps(values.rows.size(), [&](std::size_t i) {
        const auto number = static_cast<std::uint32_t>(i);
        const index::Row& row = values.rows[i];
        if (!segment.is_live(number)) return;
        visit(row, row.position < rows_end && !is_hidden(row.tid),
              [&] { return edge_in(values.corpus.vector(number)); });
      });
    }
  }
};

}  // namespace minima::engine
