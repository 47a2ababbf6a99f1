// Slice searches with overlap, Hamming distance, lags and silence, on each device and beside STUMPY.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "core/slices/operation.hpp"
#include "core/slices/reference.hpp"
#include "core/stopwatch.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "slices/workloads.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

using slices::Goal;
using slices::Match;
using slices::Metric;
using slices::Options;
using slices::Search;
using testing::Vectors;

struct Answer {
  std::vector<Match> matches;
  Sample sample;
};

double slice_pairs_of(const Search& search) {
  const auto slices_in = [&](const Corpus& corpus, std::uint32_t i) {
    return 1.0 * search.options.slicing.slices_in(corpus.length(i));
  };
  double in_b = 0;
  for (std::uint32_t b = 0; b < search.b.size(); ++b) in_b += slices_in(search.b, b);
  double count = 0;
  for (std::uint32_t a = 0; a < search.a.size(); ++a) {
    if (search.within_one_corpus) in_b -= slices_in(search.a, a);
    count += slices_in(search.a, a) * in_b;
  }
  return count;
}

// From vectors on the device to neighbours on the host.
Answer solve(const Search& search, Device device) {
  engine::PooledWorkers workers(0);
  const std::unique_ptr<Job> job = start_loaded(search, device, tuning_of(device, workers), workers);
  const Stopwatch watch;
  std::vector<Match> matches = testing::drain<Match>(*job);
  const double ms = watch.elapsed_ms();
  return {.matches = std::move(matches), .sample = {.ms = ms, .counters = {{"slice_pairs", slice_pairs_of(search)}}}};
}

std::string case_name(Device device, const std::string& name) {
  return fmt::format("slices/{}/options/{}", device == Device::cpu ? "cpu" : "gpu", name);
}

void add_search_case(Device device, const std::string& name, const std::function<Search()>& search,
                     const std::function<void(const Search&, const std::vector<Match>&)>& check) {
  add_case({.name = case_name(device, name),
            .repetitions = device == Device::cpu ? 3 : 5,
            .check = [=] { check(search(), solve(search(), device).matches); },
            .measure = [=] { return solve(search(), device).sample; }});
}

void add_corpus_case(Device device, const std::string& name, std::uint32_t rows, Options options) {
  options.goal = Goal::neighbors;
  options.k = kNeighbors;
  const auto search = [=] {
    Corpus corpus = uniform().vectors().corpus();
    corpus.extents = corpus.extents.first(rows);
    return Search::within(options, corpus);
  };
  add_search_case(device, name, search, check_some_neighbors);
}

void add_query_case(Device device, const std::string& name, std::uint32_t length, Workload& workload) {
  const auto query = std::make_shared<Vectors>(testing::Random(2).vectors(1, length, length));
  const Options options{.goal = Goal::neighbors, .slicing = {264, 4}, .k = kNeighbors};
  const auto search = [=, &workload] { return Search::between(options, query->corpus(), workload.vectors().corpus()); };
  add_search_case(device, name, search, check_some_neighbors);
}

// Two random vectors, of which the second has a slice of the first.
void add_long_pair_case(Device device, std::uint32_t shift) {
  static constexpr Match kPlanted{.distance = 0, .a = 0, .b = 1, .offset_a = 700'000, .offset_b = 123'456};
  const auto search = [=] {
    static const Vectors pair = [] {
      testing::Random random(3);
      const testing::Vector a = random.vector(1 << 20);
      testing::Vector b = random.vector(1 << 20);
      std::copy_n(a.begin() + kPlanted.offset_a, 264, b.begin() + kPlanted.offset_b);
      return Vectors({a, b});
    }();
    return Search::within({.slicing = {264, shift}}, pair.corpus());
  };
  add_search_case(device, fmt::format("long_pair/shift:{}", shift), search,
                  [](const Search& /*search*/, const auto& found) {
                    require(found == std::vector{kPlanted}, "the planted slice");
                  });
}

// The script makes the same two vectors, and fails unless STUMPY finds the same minimum.
void add_stumpy_cases() {
  const auto search = [] {
    static const Vectors pair = testing::Random(1).vectors(2, 10'000, 10'000);
    return Search::within({.slicing = {264, 1}}, pair.corpus());
  };
  add_search_case(Device::cpu, "pair", search, [](const Search& pair, const std::vector<Match>& found) {
    const Match match = found.at(0);
    const auto alone = slices::reference::closest_slices(pair.a.vector(0).subspan(match.offset_a, 264),
                                                         pair.a.vector(1), pair.options);
    require(alone && alone->distance == match.distance && alone->offset_b == match.offset_b, "the closest slices");
  });
  add_peer_script(case_name(Device::cpu, "stumpy"), "stumpy", [=] {
    return fmt::format("slices_stumpy.py {}", solve(search(), Device::cpu).matches.at(0).distance);
  });
}

void add_cases_on(Device device) {
  const std::uint32_t all = 7000;
  const std::uint32_t some = device == Device::cpu ? 200 : 2000;
  add_corpus_case(device, "l1", all, {.slicing = kSlicing});
  add_corpus_case(device, "hamming", all, {.slicing = kSlicing, .metric = Metric::hamming});
  add_corpus_case(device, "overlap/size:264", some, {.slicing = {264, 4}});
  add_corpus_case(device, "overlap/size:1056", some, {.slicing = {1056, 4}});
  add_corpus_case(device, "overlap/shift:16", some, {.slicing = {264, 16}});
  add_corpus_case(device, "overlap/hamming", some, {.slicing = {264, 4}, .metric = Metric::hamming});
  add_corpus_case(device, "overlap/lags", some, {.slicing = {264, 4}, .lags = {-200, 200}});
  add_corpus_case(device, "overlap/min_activity", some, {.slicing = {264, 4}, .min_activity = 1});
  add_query_case(device, "query/bytes:264", 264, device == Device::cpu ? uniform() : large());
  add_query_case(device, "query/bytes:1000", 1000, device == Device::cpu ? uniform() : large());
  add_long_pair_case(device, 4);
  if (device == Device::gpu) add_long_pair_case(device, 1);
}

}  // namespace

void add_slice_option_cases() {
  if (testing::has_gpu()) add_cases_on(Device::gpu);
  add_cases_on(Device::cpu);
  add_stumpy_cases();
}

}  // namespace minima::bench
