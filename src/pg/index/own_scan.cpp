#include "pg/index/own_scan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "pg/engine/engine_run.hpp"

namespace minima::pg {
namespace {

constexpr std::uint64_t kNoEnd = std::numeric_limits<std::uint64_t>::max();

bool is_farther(const index::Found& a, const index::Found& b) {
  return a.key.least != b.key.least ? a.key.least > b.key.least : a.row.position > b.row.position;
}

}  // namespace

OwnScan::OwnScan(Relation index, const IndexedColumn& column, const IndexLookup& lookup, EngineScan* engine)
    : index_(index), lookup_(lookup), column_(column), engine_(engine) {
  if (engine_ == nullptr) compare_the_rest();
}

// If VACUUM has moved a row and its page is used again, the engine's places are of no more use.
std::optional<index::Found> OwnScan::next() try { return next_in_order(); } catch (const Overtaken&) {
  engine_ = nullptr;
  found_.reset();
  after_.reset();
  compare_the_rest();
  return next_in_order();
}

std::optional<index::Found> OwnScan::next_in_order() {
  while (!has_sure_row()) {
    if (!found_) return std::nullopt;
    const index::Found found = *found_;
    found_.reset();
    if (found.key.is_exact() || !lookup_.question.is_ordered || comes_first(found.key.most)) {
      interrupts_.append(taken_, std::uint64_t{found.row.tid});
      return found;
    }
    compare_found(found);
  }
  std::ranges::pop_heap(rows_, is_farther);
  const index::Found row = rows_.back();
  rows_.pop_back();
  return row;
}

// Whether the nearest row that was compared here comes before all that the engine has left.
bool OwnScan::has_sure_row() {
  if (!found_) found_ = after_ ? std::exchange(after_, std::nullopt) : ask_engine();
  return !rows_.empty() && (!found_ || is_farther(*found_, rows_.front()));
}

// Whether a row whose key is `most` or less comes before all that are left.
bool OwnScan::comes_first(double most) {
  if (std::isinf(most) || (!rows_.empty() && rows_.front().key.least <= most)) return false;
  if (!after_) after_ = ask_engine();
  return !after_ || after_->key.least > most;
}

std::optional<index::Found> OwnScan::ask_engine() {
  const std::optional<index::Found> found = engine_ != nullptr ? engine_->next() : std::nullopt;
  if (!found) engine_ = nullptr;
  return found;
}

void OwnScan::compare(const LogRecord& record, Bytes value) {
  const bool is_text = column_.is_text(value);
  double key = lookup_.question.null_key();
  if (record.kind == RecordKind::value)
    key = is_text ? -std::numeric_limits<double>::infinity() : lookup_.key_of({value, column_.element()});
  interrupts_.append(taken_, number_of(record.tid));
  if (!lookup_.question.may_want(index::KeyRange::of(key))) return;
  interrupts_.append(rows_, {.row = row_of(record, is_text), .key = index::KeyRange::of(key)});
  std::ranges::push_heap(rows_, is_farther);
}

void OwnScan::compare_found(const index::Found& found) {
  LogReader reader(index_, cursor_from(found.anchor, found.row.position), {.position = kNoEnd, .block = 0});
  const std::optional<LogRecord> record = reader.next();
  if (!record || number_of(record->tid) != found.row.tid) throw malformed_results();
  if (record->is_row()) compare(*record, reader.bytes());
}

// It begins anew whenever VACUUM overtakes it.
void OwnScan::compare_the_rest() {
  while (true) {
    interrupts_.sort(taken_);
    const std::size_t earlier = taken_.size();
    try {
      const Meta meta = read_meta(index_);
      LogReader reader(index_, meta.start, meta.end);
      while (const std::optional<LogRecord> record = reader.next()) {
        if (record->is_row() && !std::ranges::binary_search(std::span(taken_).first(earlier), number_of(record->tid)))
          compare(*record, reader.bytes());
      }
      return;
    } catch (const Overtaken&) {  // NOLINT(bugprone-empty-catch)
    }
  }
}

}  // namespace minima::pg
