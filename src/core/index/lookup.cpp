#include "core/index/lookup.hpp"

#include <algorithm>

#include "core/stepwise.hpp"

namespace minima::index {
namespace {

Steps deliver_some(Output& output, const Lookup& lookup, bool only_blanks, std::function<bool(RowNumber)> test) {
  std::vector<Found> rows;
  for (std::size_t number = 0; number < lookup.segments().size(); ++number) {
    const LiveSegment& segment = lookup.segments()[number];
    const std::size_t first = only_blanks ? segment.values().rows.size() : 0;
    const auto consider = [&](std::size_t i) {
      const auto row = static_cast<std::uint32_t>(first + i);
      if (segment.is_live(row) && test(row_number(number, row)) && !lookup.is_masked_out(row_number(number, row)))
        rows.push_back({.row = segment.values().row(row)});
    };
    rows.clear();
    co_await in_steps(segment.values().count() - first, consider);
    co_await output.deliver<Found>(rows);
  }
}

}  // namespace

Steps Lookup::gather() const {
  if (has_gathered != nullptr && !std::exchange(*has_gathered, true)) co_await next_step();
}

std::uint64_t Lookup::value_bytes() const {
  std::uint64_t bytes = 0;
  for (const LiveSegment& segment : segments()) bytes += segment.values().corpus.bytes.size();
  return bytes;
}

Steps deliver_hits(Output& output, const Lookup& lookup, std::span<const Hit> hits) {
  const auto found_as = [&lookup](const Hit& hit) {
    const Row& row = lookup.row_at(hit.row);
    return Found{
        .row = row, .key = hit.key, .anchor = hit.key.is_exact() ? Cursor{} : lookup.values_of(hit.row).anchor_of(row)};
  };
  return output.deliver<Found>(hits.size(), [found_as, hits](std::size_t first, std::span<Found> rows) {
    std::ranges::transform(hits.subspan(first, rows.size()), rows.begin(), found_as);
  });
}

Steps deliver_rows(Output& output, const Lookup& lookup, std::function<bool(RowNumber)> test) {
  return deliver_some(output, lookup, false, std::move(test));
}

Steps deliver_blanks(Output& output, const Lookup& lookup, bool (*test)(const Row&)) {
  return deliver_some(output, lookup, true, [&lookup, test](RowNumber row) { return test(lookup.row_at(row)); });
}

}  // namespace minima::index
