#include "core/index/batch.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/index/bounds.hpp"
#include "core/stepwise.hpp"

namespace minima::index {
namespace {

// A lookup has all threads until it has gathered, since it may have to build a form.
struct LentWorkers final : Workers {
  [[nodiscard]] std::uint32_t count() const override { return lender->count(); }
  void run(std::size_t tasks, const std::function<void(std::size_t)>& task) override { lender->run(tasks, task); }

  Workers* lender = nullptr;
};

struct BatchedLookup {
  Lookup lookup;
  bool has_gathered = false;
  std::unique_ptr<Job> job{};
  std::vector<Found> rows{};
  bool is_whole = false;

  [[nodiscard]] bool is_done() const { return is_whole || rows.size() == lookup.batch->wanted_rows; }

  void step() {
    const std::size_t before = rows.size();
    rows.resize(lookup.batch->wanted_rows);
    const StepResult result =
        job->step({reinterpret_cast<std::uint8_t*>(&rows[before]), (rows.size() - before) * sizeof(Found)});
    rows.resize(before + (result.written_bytes / sizeof(Found)));
    is_whole = result.finished;
  }

  Steps finish() {
    while (!is_done()) {
      step();
      co_await next_step();
    }
  }
};

Steps finish_all(std::span<BatchedLookup> members, Workers& workers) {
  return in_parallel(workers, members.size(), [members](std::size_t i) { return members[i].finish(); });
}

// A search of slices uses all threads by itself.
Steps look_up_each(Output& output, const Lookup* all, StartLookup start, Workers* workers) {
  Workers this_thread;
  const bool is_of_slices = all->question.measure == Measure::slices;
  const std::span<const Bytes> values = all->batch->values;
  LentWorkers lent;
  std::vector<Answered> records;
  output.expect_work(static_cast<double>(values.size()));
  for (std::size_t first = 0; first < values.size(); first += kMostProbes) {
    lent.lender = workers;
    std::vector<BatchedLookup> members(std::min<std::size_t>(kMostProbes, values.size() - first));
    for (std::size_t i = 0; i < members.size(); ++i) {
      BatchedLookup& own = members[i];
      own.lookup = *all;
      own.lookup.value = values[first + i];
      own.lookup.has_gathered = &own.has_gathered;
      own.job = start(own.lookup, &lent);
      for (own.step(); !own.has_gathered && !own.is_done(); own.step()) co_await next_step();
    }
    if (!is_of_slices) lent.lender = &this_thread;
    co_await finish_all(members, is_of_slices ? this_thread : *workers);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto value = static_cast<std::uint32_t>(first + i);
      for (const Found& found : members[i].rows) records.push_back({.found = found, .value = value});
      if (members[i].is_whole) records.push_back({.found = {}, .value = value, .is_end = true});
    }
    output.count_work(kMostProbes);
  }
  co_await output.deliver<Answered>(records);
}

}  // namespace

std::unique_ptr<Job> start_lookups(const Lookup& lookup, StartLookup start, Workers* workers) {
  return lookup.batch ? Job::of(look_up_each, &lookup, std::move(start), workers) : start(lookup, workers);
}

}  // namespace minima::index
