#include "pg/index/engine_scan.hpp"

#include <algorithm>
#include <utility>

#include "core/index/operations.hpp"
#include "pg/index/copies.hpp"
#include "pg/index/log_reader.hpp"

namespace minima::pg {
namespace {

std::string string_of(Bytes value) { return {reinterpret_cast<const char*>(value.data()), value.size()}; }

// In a handler. Any other error goes on.
void accept_want_of_memory(const Error& error) {
  if (error.failure() != Failure::out_of_memory) throw;
  notice("for want of memory, a lookup reads its whole index", fmt::format("That is because {}.", error.what()));
}

}  // namespace

bool EngineScan::begin(const IndexLookup& lookup, const ScanKeyData& key, Gate* gate) try {
  question_ = lookup.question;
  value_ = *lookup.value;  // NOLINT(bugprone-unchecked-optional-access): the caller has checked
  gate_ = gate;
  answer_ = waiting_answer();
  if (answer_ == nullptr && gate != nullptr && batches_pay_) {
    ask_for_batch(key);
    answer_ = waiting_answer();
  }
  return answer_ != nullptr || start({&value_, 1}, 0);
} catch (const Error& error) {
  accept_want_of_memory(error);
  return false;
}

std::optional<index::Found> EngineScan::next() try {
  depth_ = std::max(depth_, ++asked_);
  if (answer_ != nullptr) {
    if (asked_ <= answer_->rows.size()) return answer_->rows[asked_ - 1];
    if (answer_->is_whole) return std::nullopt;
    go_on_alone();
  }
  std::optional<index::Found> found = call_->next<index::Found>();
  while (found && std::ranges::binary_search(given_, std::uint64_t{found->row.tid}))
    found = call_->next<index::Found>();
  return found;
} catch (const Error& error) {
  accept_want_of_memory(error);
  throw Overtaken();
}

void EngineScan::note_dead(const index::Row& row) {
  constexpr std::size_t kMostDeadRows = 1 << 16;
  dead_.push_back(row.position);
  if (dead_.size() == kMostDeadRows) report_dead();
}

void EngineScan::end() {
  call_.reset();
  answer_ = nullptr;
  asked_ = 0;
  given_.clear();
  report_dead();
}

bool EngineScan::start(std::span<const Bytes> values, std::uint32_t wanted_rows) {
  constexpr int kMostTries = 3;
  std::optional<Meta> meta = read_meta(index_);
  for (int tries = 0; meta && tries < kMostTries; ++tries, meta = catch_up(index_)) {
    if (column_.holds_floats &&
        meta->vector_bytes / size_of(column_.element()) != value_.size() / size_of(question_.element))
      break;
    meta_ = *meta;
    call_ = std::make_unique<Call>("index lookup");
    InputBuffer& input = call_->input();
    input.add_value(index::Request{.name = name_of_index(index_),
                                   .identity = identity_of(index_, meta_),
                                   .log_end = meta_.end.position,
                                   .question = question_,
                                   .wanted_rows = wanted_rows});
    for (const Bytes value : values) input.add_array(value);
    if (wanted_rows > 0) input.add_array(Bytes());
    if (const auto mask = gate_ != nullptr ? gate_->mask() : std::nullopt) input.add_array(*mask);
    if (call_->start_if_resident(index::kLookupOperation.name)) return true;
  }
  return false;
}

// An answer stays good while the scan lasts, since rows that have come since are newer than its snapshot.
const EngineScan::Answer* EngineScan::waiting_answer() {
  if (!batch_ || batch_->question != question_ || batch_->mask_number != gate_->mask_number) return nullptr;
  const auto found = batch_->answers.find(string_of(value_));
  if (found == batch_->answers.end()) return nullptr;
  ++batch_->uses;
  gate_->upcoming.count_answer();
  return &found->second;
}

// Batches end once most of one has gone unused, as when each lookup has its own radius or mask. A batch that fails
// costs only time: its lookups then go one by one, and raise their own errors.
void EngineScan::ask_for_batch(ScanKeyData key) try {
  constexpr std::uint32_t kMostRows = 1024;
  constexpr std::size_t kMostBytes = 16 << 20;
  const std::span<const Datum> upcoming = from_postgres([this] { return gate_->upcoming.take(); });
  if (upcoming.empty()) return;
  const std::uint32_t wanted_rows = std::exchange(depth_, 0);
  batches_pay_ = !batch_ || 2 * batch_->uses > batch_->answers.size();
  if (!batches_pay_ || wanted_rows == 0 || wanted_rows > kMostRows) return;
  Batch& batch = batch_.emplace();
  batch.question = question_;
  batch.mask_number = gate_->mask_number;
  std::vector<Bytes> values{value_};
  std::vector<Answer*> answers{&batch.answers[string_of(value_)]};
  std::size_t bytes = value_.size();
  for (std::size_t i = 0; i < upcoming.size() && bytes < kMostBytes; ++i) {
    key.sk_argument = upcoming[i];
    const IndexLookup own = IndexLookup::read(key, column_);
    if (!own.value || own.value->empty() || !own.is_valid ||
        (column_.holds_floats && own.value->size() != value_.size()))
      continue;
    const auto [entry, is_new] = batch.answers.try_emplace(string_of(*own.value));
    if (!is_new) continue;
    values.push_back(*own.value);
    answers.push_back(&entry->second);
    bytes += own.value->size();
  }
  batch.reservation.cover(bytes + (values.size() * wanted_rows * sizeof(index::Found)));
  if (!start(values, wanted_rows)) batch_.reset();
  while (const auto record = batch_ ? call_->next<index::Answered>() : std::nullopt) {
    if (record->value >= answers.size()) throw malformed_results();
    if (record->is_end) answers[record->value]->is_whole = true;
    if (!record->is_end) answers[record->value]->rows.push_back(record->found);
  }
} catch (const Error&) {
  batch_.reset();
  batches_pay_ = false;
}

void EngineScan::go_on_alone() {
  for (const index::Found& found : std::exchange(answer_, nullptr)->rows) given_.push_back(found.row.tid);
  std::ranges::sort(given_);
  if (!start({&value_, 1}, 0)) throw Overtaken();
}

// The report only saves later lookups time, so the engine's failure to take it is no failure of this query.
void EngineScan::report_dead() try {
  if (!dead_.empty()) report_dead_rows(index_, meta_, std::exchange(dead_, {}));
} catch (const Error&) {  // NOLINT(bugprone-empty-catch)
}

}  // namespace minima::pg
