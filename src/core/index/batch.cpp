#include "core/index/batch.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/stepwise.hpp"

namespace minima::index {
namespace {

// As many as a pass on the GPU takes.
constexpr std::size_t kTogether = 32;

struct BatchedLookup {
  Lookup lookup;
  bool has_gathered = false;
  std::unique_ptr<Job> job{};
  std::vector<Found> rows{};
  bool is_whole = false;

  [[nodiscard]] bool is_done() const { return is_whole || rows.size() == lookup.wanted_rows; }

  void step() {
    const std::size_t before = rows.size();
    rows.resize(lookup.wanted_rows);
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
  Lookup single = *all;
  single.batch = {};
  std::vector<Answered> records;
  output.expect_work(static_cast<double>(all->batch.size()));
  for (std::size_t first = 0; first < all->batch.size(); first += kTogether) {
    std::vector<BatchedLookup> members(std::min(kTogether, all->batch.size() - first));
    for (std::size_t i = 0; i < members.size(); ++i) {
      BatchedLookup& own = members[i];
      own.lookup = single;
      own.lookup.value = all->batch[first + i];
      own.lookup.has_gathered = &own.has_gathered;
      own.job = start(own.lookup, is_of_slices ? workers : &this_thread);
      for (own.step(); !own.has_gathered && !own.is_done(); own.step()) co_await next_step();
    }
    co_await finish_all(members, is_of_slices ? this_thread : *workers);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const auto value = static_cast<std::uint32_t>(first + i);
      for (const Found& found : members[i].rows) records.push_back({.found = found, .value = value});
      if (members[i].is_whole) records.push_back({.found = {}, .value = value, .is_end = true});
    }
    output.count_work(kTogether);
  }
  co_await output.deliver<Answered>(records);
}

}  // namespace

std::unique_ptr<Job> start_lookups(const Lookup& lookup, StartLookup start, Workers* workers) {
  return lookup.batch.empty() ? start(lookup, workers) : Job::of(look_up_each, &lookup, std::move(start), workers);
}

}  // namespace minima::index
