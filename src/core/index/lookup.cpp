#include "core/index/lookup.hpp"

#include <algorithm>

#include "core/stepwise.hpp"

namespace minima::index {
namespace {

Steps deliver_some(Output& output, const Lookup& lookup, bool only_blanks, std::function<bool(RowNumber)> test) {
  std::vector<Row> rows;
  for (std::size_t number = 0; number < lookup.segments().size(); ++number) {
    const LiveSegment& segment = lookup.segments()[number];
    const std::size_t first = only_blanks ? segment.values().rows.size() : 0;
    const auto consider = [&](std::size_t i) {
      const auto row = static_cast<std::uint32_t>(first + i);
      if (segment.is_live(row) && test(row_number(number, row))) rows.push_back(segment.values().row(row));
    };
    rows.clear();
    co_await in_steps(segment.values().count() - first, consider);
    co_await output.deliver<Row>(rows);
  }
}

}  // namespace

std::uint64_t Lookup::value_bytes() const {
  std::uint64_t bytes = 0;
  for (const LiveSegment& segment : segments()) bytes += segment.values().corpus.bytes.size();
  return bytes;
}

Steps deliver_hits(Output& output, const Lookup& lookup, std::span<const Hit> hits) {
  return output.deliver<Row>(hits.size(), [&lookup, hits](std::size_t first, std::span<Row> rows) {
    std::ranges::transform(hits.subspan(first, rows.size()), rows.begin(),
                           [&](const Hit& hit) { return lookup.row_at(hit.row); });
  });
}

Steps deliver_rows(Output& output, const Lookup& lookup, std::function<bool(RowNumber)> test) {
  return deliver_some(output, lookup, false, std::move(test));
}

Steps deliver_blanks(Output& output, const Lookup& lookup, bool (*test)(const Row&)) {
  return deliver_some(output, lookup, true, [&lookup, test](RowNumber row) { return test(lookup.row_at(row)); });
}

}  // namespace minima::index
