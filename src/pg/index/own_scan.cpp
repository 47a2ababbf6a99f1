#include "pg/index/own_scan.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "core/inputs/misread.hpp"
#include "pg/index/log_reader.hpp"
#include "pg/index/method.hpp"

namespace minima::pg {

OwnScan::OwnScan(Relation index, const IndexLookup& lookup) {
  std::vector<std::uint64_t> compared;
  while (!compare_the_rest(index, lookup, compared)) interrupts_.sort(compared);
}

std::optional<index::Row> OwnScan::next() {
  if (rows_.empty()) return std::nullopt;
  std::ranges::pop_heap(rows_, std::greater());
  const index::Row row = rows_.back().row;
  rows_.pop_back();
  return row;
}

// Compares every row whose TID is not yet in `compared`, which must be sorted, and appends those TIDs to it. Returns
// false if VACUUM has overtaken the reader.
bool OwnScan::compare_the_rest(Relation index, const IndexLookup& lookup, std::vector<std::uint64_t>& compared) try {
  const std::size_t earlier = compared.size();
  const Reading reading = holds_floats(index) ? Reading::floats : Reading::slices;
  const Meta meta = read_meta(index);
  LogReader reader(index, meta.start, meta.end);
  while (const std::optional<LogRecord> record = reader.next()) {
    const std::uint64_t tid = number_of(record->tid);
    if (!record->is_row() || std::ranges::binary_search(std::span(compared).first(earlier), tid)) continue;
    const Bytes value = reader.bytes();
    const bool is_text = is_vector_text(value, reading);
    std::optional<double> distance;
    if (record->kind == RecordKind::value)
      distance = is_text ? -std::numeric_limits<double>::infinity() : lookup.distance_of(value);
    interrupts_.append(compared, tid);
    if (!distance && !lookup.question.is_ordered) continue;
    interrupts_.append(
        rows_, {.distance = distance.value_or(lookup.question.null_distance()), .row = row_of(*record, is_text)});
    std::ranges::push_heap(rows_, std::greater());
  }
  return true;
} catch (const Overtaken&) {
  return false;
}

}  // namespace minima::pg
