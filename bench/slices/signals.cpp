// The 10 nearest of smooth signals through SQL, where the means of groups rule most slice pairs out.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <string>

#include "core/stopwatch.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "slices/libraries.hpp"
#include "slices/workloads.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

// The time of the search alone, with filters or without.
double computing_ms(const slices::Search& search, bool has_filters, const std::vector<slices::Match>& expected) {
  const Device device = testing::has_gpu() ? Device::gpu : Device::cpu;
  engine::PooledWorkers workers(0);
  slices::Tuning tuning = tuning_of(device, workers);
  if (!has_filters) tuning.filter.max_side = 0;
  const auto job = start_loaded(search, device, tuning, workers);
  const Stopwatch watch;
  const std::vector<slices::Match> found = testing::drain<slices::Match>(*job);
  const double ms = watch.elapsed_ms();
  require(found == expected, "the neighbors that a scan finds");
  return ms;
}

// Up to 10,000 rows, the whole answer is held to a scan's.
Sample measure_signals(const testing::Vectors& vectors, std::uint32_t shift_bytes) {
  testing::Session session;
  session.create_table("signals", vectors);
  const std::string call =
      fmt::format("minima.slice_neighbors('TABLE signals', 264, {}, k => {})", shift_bytes, kNeighbors);
  const slices::Search search = slices::Search::within(
      {.goal = slices::Goal::neighbors, .slicing = {264, shift_bytes}, .k = kNeighbors}, vectors.corpus());
  const auto count = [&] { session.run("SELECT count(*), sum(distance) FROM " + call); };
  std::vector<slices::Match> found;
  Sample sample = time_call(session, [&] { found = session.matches(call); });
  if (vectors.size() < 1'000'000) sample = time_call(session, count);
  if (vectors.size() > 10'000) {
    check_some_neighbors(search, found);
    return sample;
  }
  sample.counters["unfiltered_ms"] = computing_ms(search, false, found);
  sample.counters["filtered_ms"] = computing_ms(search, true, found);
  return sample;
}

}  // namespace

void add_signal_cases() {
  if (!testing::has_data_sets()) return;
  const auto add = [](const std::string& name, std::uint32_t shift_bytes,
                      const std::function<testing::Vectors()>& make) {
    add_measured_once(fmt::format("slices/signals/{}/shift:{}", name, shift_bytes),
                      [=] { return measure_signals(make(), shift_bytes); });
  };
  for (const char* const name : {"eog_horizontal", "plaid"}) {
    for (const std::uint32_t shift_bytes : {264U, 4U})
      add(name, shift_bytes, [=] { return testing::read_vectors(name); });
  }
  add("7000", 264, [] { return synthetic_signals(7000); });
  if (!testing::has_gpu()) return;
  add("7000", 4, [] { return synthetic_signals(7000); });
  for (const std::uint32_t rows : {100'000U, 1'000'000U})
    add(std::to_string(rows), 264, [=] { return synthetic_signals(rows); });
}

}  // namespace minima::bench
