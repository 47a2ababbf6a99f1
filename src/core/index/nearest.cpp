#include "core/index/nearest.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <vector>

#include "core/index/keys.hpp"
#include "core/stepwise.hpp"

namespace minima::index {
namespace {

class NearestFirst final : public Immovable {
 public:
  NearestFirst(const Lookup& lookup, Bounder* bounder, Workers& workers)
      : lookup_(&lookup), workers_(&workers), is_on_gpu_(bounder != nullptr), closed_(lookup, bounder, workers) {}

  ~NearestFirst() override { closed_.report(taken_, given_); }

  Steps begin() { return closed_.begin(); }

  // The first batch is enough for a usual LIMIT, and the later ones grow. One ends early where the next rows would take
  // much longer than asking for them does. Rows that the backend must open cost little here,
  // and it needs more of them.
  Steps deliver(Output& output) {
    constexpr std::size_t kMostRows = 1 << 14;
    const bool is_lean =
        std::ranges::any_of(lookup_->segments(), [](const auto& own) { return own.shared->is_lean(); });
    constexpr std::size_t kManyRows = 4096;
    std::vector<Hit> sure;
    while (!closed_.is_empty() || !open_.empty()) {
      const std::size_t usual = (is_lean ? 8 : 1) * std::clamp(3 * given_, kFewRows, 12 * kFewRows);
      const std::size_t wanted =
          lookup_->batch && lookup_->batch->wanted_rows > given_ ? lookup_->batch->wanted_rows - given_ : usual;
      const std::size_t enough_taken = taken_ + std::max(taken_ / 4, kTakenWorthABatch);
      for (sure.clear(); sure.size() < std::min(std::max(given_ / 2, wanted), kMostRows);) {
        if (!open_.empty() && closed_.are_all_beyond(open_.top().key.least)) {
          sure.push_back(open_.top());
          open_.pop();
        } else if (closed_.can_take() && (sure.empty() || taken_ < enough_taken)) {
          co_await open_some();
          co_await next_step();
        } else if (sure.empty() && !closed_.is_empty()) {
          co_await closed_.add_more();
        } else {
          break;
        }
      }
      given_ += sure.size();
      co_await deliver_hits(output, *lookup_, sure);
      if (lookup_->question.is_ordered || given_ < kManyRows) continue;
      co_await deliver_the_rest(output);
      break;
    }
  }

 private:
  static constexpr std::size_t kFewRows = 16;
  static constexpr std::size_t kTakenWorthABatch = 512;

  // A radius has turned out wide, and no order is needed. So the rest go in the order of the log, in which both the
  // values and the table are quickest to read.
  Steps deliver_the_rest(Output& output) {
    constexpr std::size_t kPerBatch = 4096;
    std::vector<Hit> hits;
    for (; !open_.empty(); open_.pop()) hits.push_back(open_.top());
    co_await closed_.take_all(hits);
    co_await sort_in_steps(hits, &Hit::row);
    std::vector<Hit> some;
    for (std::size_t first = 0; first < hits.size(); first += kPerBatch) {
      const std::span<const Hit> batch = std::span(hits).subspan(first, std::min(kPerBatch, hits.size() - first));
      some.assign(batch.begin(), batch.end());
      co_await open(some);
      co_await deliver_hits(output, *lookup_, some);
      co_await next_step();
    }
  }

  Steps open_some() {
    constexpr std::size_t kMostOpened = 1 << 14;
    std::vector<Hit> hits;
    hits.reserve(std::size_t{2} * kBlockRows);
    for (const std::size_t end = taken_ + std::clamp(taken_ / 4, kFewRows, kMostOpened);
         taken_ < end && hits.size() < kMostOpened && closed_.can_take(); ++taken_) {
      closed_.take(hits);
    }
    co_await open(hits);
    for (const Hit& hit : hits) open_.push(hit);
  }

  // Gives the hits their keys, unless their segment is lean, and drops those that are not wanted.
  Steps open(std::vector<Hit>& hits) {
    constexpr std::size_t kMostPrefetched = 2048;
    const auto lean = std::ranges::partition(
        hits, [this](const Hit& hit) { return !lookup_->segments()[hit.row >> 32].shared->is_lean(); });
    const std::size_t count = hits.size() - lean.size();
    const KeyFunction key(lookup_->question, lookup_->value);
    // Other threads are awake only after a pass on the CPU.
    const auto rows_per_task = divide_up<std::size_t>(is_on_gpu_ ? 1 << 21 : 1 << 18, lookup_->value.size() + 64);
    std::vector<vectors::FloatVector> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Corpus& corpus = lookup_->values_of(hits[i].row).corpus;
      values[i] = {corpus.vector(static_cast<std::uint32_t>(hits[i].row)), corpus.element};
    }
    const auto measure = [&](std::size_t task) {
      constexpr std::size_t kAhead = 8;  // for the page's address, which takes longest
      const std::size_t end = std::min((task + 1) * rows_per_task, count);
      for (std::size_t i = task * rows_per_task; i < end; ++i) {
        __builtin_prefetch(values[std::min(i + kAhead, end - 1)].bytes.data());
        const Bytes next = values[std::min(i + 1, end - 1)].bytes;
        for (std::size_t at = 0; at < std::min(next.size(), kMostPrefetched); at += 64)
          __builtin_prefetch(&next[at], 0, 2);
        hits[i].key = key(values[i]);
      }
    };
    co_await tasks_in_steps(*workers_, divide_up(count, rows_per_task), measure);
    std::erase_if(hits, [this](const Hit& hit) { return !lookup_->question.may_want(hit.key); });
  }

  const Lookup* lookup_;
  Workers* workers_;
  bool is_on_gpu_;
  ClosedRows closed_;
  std::priority_queue<Hit, std::vector<Hit>, std::greater<>> open_;
  std::size_t taken_ = 0;
  std::size_t given_ = 0;
};

}  // namespace

// Empty rows cannot be compared either, and so come first with the unfit ones.
Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers) {
  const Question& question = lookup->question;
  const bool has_no_cosine = question.measure == Measure::floats && question.metric == vectors::Metric::cosine &&
                             lookup->float_value().is_zero();
  NearestFirst rows(*lookup, bounder.get(), *workers);
  if (!has_no_cosine) co_await rows.begin();
  co_await deliver_blanks(output, *lookup, [](const Row& row) { return row.is_null == 0; });
  const auto is_null = [](const Row& row) { return row.is_null == 1; };
  if (question.keeps_nulls && question.nulls_first) co_await deliver_blanks(output, *lookup, is_null);
  const auto has_value = [&](RowNumber row) {
    return static_cast<std::uint32_t>(row) < lookup->values_of(row).rows.size();
  };
  if (has_no_cosine && question.keeps_nans) co_await deliver_rows(output, *lookup, has_value);
  co_await rows.deliver(output);
  if (question.keeps_nulls && !question.nulls_first) co_await deliver_blanks(output, *lookup, is_null);
}

}  // namespace minima::index
