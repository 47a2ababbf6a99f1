// What a limit on the distance saves through SQL, and what it costs where it can save nothing.
#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>

#include "core/slices/filter.hpp"
#include "core/slices/methods.hpp"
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

using slices::Match;
using slices::Metric;
using slices::Options;
using testing::Session;

constexpr Options kMusic{.slicing = {264, 4}, .metric = Metric::hamming, .max_distance = 1};
constexpr Options kOverlappingBytes{.slicing = {264, 4}, .max_distance = 10};
constexpr Options kHashes{.slicing = {264, 264}, .metric = Metric::hamming, .max_distance = 6.0 / 8};

const char* name_of(Device device) { return device == Device::gpu ? "gpu" : "cpu"; }

// The share of pairs of runs that survive the filter that the device chooses, counted for the whole library. A track is
// not compared with itself.
std::map<std::string, double> survival(const Library& library, const Options& options, Device device) {
  engine::PooledWorkers workers(0);
  const slices::Search search = slices::Search::within(options, library.vectors.corpus());
  const auto chosen =
      slices::FilterChooser(search, tuning_of(device, workers)).cheapest(whole_block(search), options.max_distance);
  if (!chosen) return {};
  slices::Filter filter = chosen->filter;
  filter.most_survivors = slices::kUnbounded;
  const auto all_of = [&](slices::Runs runs, std::uint32_t vector) {
    return slices::simd::RunList{.vectors = {vector, vector + 1},
                                 .first = 0,
                                 .count = runs.count_in(options.slicing.slices_in(search.a.length(vector)))};
  };
  slices::SurvivorList survivors;
  survivors.restart(filter);
  double pairs = 0;
  for (std::uint32_t a = 0; a < search.a.size(); ++a) {
    const auto later = [&](std::size_t i) { return all_of(filter.b, a + 1 + static_cast<std::uint32_t>(i)); };
    const std::size_t count = search.a.size() - a - 1;
    workers.run(count, [&](std::size_t i) {
      slices::simd::compare_runs(search, filter, all_of(filter.a, a), later(i), survivors);
    });
    for (std::size_t i = 0; i < count; ++i) pairs += 1.0 * all_of(filter.a, a).count * later(i).count;
  }
  return {{"run_bytes", filter.a.bytes}, {"survivor_share", static_cast<double>(survivors.all().size()) / pairs}};
}

struct LimitCase {
  Device device;
  std::string name;
  std::function<Library()> make;
  Options options;
  int repetitions = 5;        // with 0, the checked run is the one that is timed
  bool also_without = false;  // then a case "NAME/no_limit" applies the limit in WHERE
  bool counts_survivors = false;
};

// The checked run and the timed ones all bring their rows to the client.
void add_limit_case(const LimitCase& own, bool in_where) {
  const Options options = own.options;
  const std::string call =
      fmt::format("minima.slice_pairs('TABLE library', {}, {}, metric => '{}'{} {}{}", options.slicing.size_bytes,
                  options.slicing.shift_bytes, slices::kMetricNames.at(static_cast<std::size_t>(options.metric)),
                  in_where ? ") WHERE distance <=" : ", max_distance =>", options.max_distance, in_where ? "" : ")");
  const auto session = std::make_shared<Session>();
  const auto checked = std::make_shared<Sample>();
  const auto check = [=] {
    const Library library = own.make();
    session->create_table("library", library.vectors);
    session->run(fmt::format("SET minima.device = {}", name_of(own.device)));
    session->run(
        "SELECT count(*) FROM minima.slice_pairs('SELECT * FROM library WHERE id < 10', 264, 264)");  // the engine
                                                                                                      // starts
    std::vector<Match> found;
    *checked = time_call(*session, [&] { found = session->matches(call); });
    check_pairs(library, options, found);
    checked->counters["pairs"] = static_cast<double>(found.size());
    if (own.counts_survivors && !in_where) checked->counters.merge(survival(library, options, own.device));
  };
  const auto measure = [=] {
    if (own.repetitions == 0) return *checked;
    Sample sample = time_call(*session, [&] { session->matches(call); });
    sample.counters.insert(checked->counters.begin(), checked->counters.end());
    return sample;
  };
  add_case({.name = fmt::format("slices/limit/{}/{}{}", name_of(own.device), own.name, in_where ? "/no_limit" : ""),
            .repetitions = std::max(in_where ? std::min(own.repetitions, 3) : own.repetitions, 2),
            .check = check,
            .measure = measure});
}

void add_limit_cases(const LimitCase& own) {
  add_limit_case(own, false);
  if (own.also_without) add_limit_case(own, true);
}

Library short_hashes(std::uint32_t rows) { return random_hashes(rows, 8, 8); }

// The script fails unless FAISS finds as many pairs as we do.
void add_faiss_case(std::uint32_t rows) {
  add_peer_script(fmt::format("slices/limit/cpu/hashes:{}/faiss", rows), "faiss", [=] {
    const Library library = short_hashes(rows);
    const Corpus corpus = library.vectors.corpus();
    engine::PooledWorkers workers(0);
    const std::vector<Match> found = testing::drain<Match>(
        *start_loaded(slices::Search::within(kHashes, corpus), Device::cpu, tuning_of(Device::cpu, workers), workers));
    const char* const file = "build/hashes.bin";
    std::filesystem::create_directories("build");
    std::ofstream(file, std::ios::binary)
        .write(reinterpret_cast<const char*>(corpus.bytes.data()), std::ssize(corpus.bytes));
    return fmt::format("slices_faiss.py {} {}", file, found.size());
  });
}

// The same search with filters allowed and without, in turns.
void add_no_gain_case(Device device, const std::string& name, const std::function<testing::Vectors()>& make,
                      Options options) {
  const auto vectors = std::make_shared<testing::Vectors>();
  const auto measure = [=] {
    engine::PooledWorkers workers(0);
    slices::Tuning tuning = tuning_of(device, workers);
    const auto solve = [&](double& ms) {
      const Stopwatch watch;
      const slices::Search search = slices::Search::within(options, vectors->corpus());
      std::vector<Match> found = testing::drain<Match>(*start_loaded(search, device, tuning, workers));
      ms = watch.elapsed_ms();
      std::ranges::sort(found);
      return found;
    };
    Sample sample;
    const std::vector<Match> found = solve(sample.ms);
    tuning.filter.max_side = 0;
    require(solve(sample.counters["scan_ms"]) == found && !found.empty(), "what a scan finds");
    return sample;
  };
  add_case({.name = fmt::format("slices/no_gain/{}/{}", name_of(device), name),
            .repetitions = 5,
            .check =
                [=] {
                  *vectors = make();
                  measure();
                },
            .measure = measure});
}

void add_no_gain_cases(Device device) {
  const std::uint32_t rows = device == Device::gpu ? 1000 : 120;
  const auto random = [=] { return testing::Random(1).vectors(rows, 4000, 4000); };
  const auto copies = [=](const testing::Vector& one) { return testing::Vectors(std::vector(rows, one)); };
  add_no_gain_case(device, "loose_limit", random, {.slicing = {264, 4}, .max_distance = 68});
  add_no_gain_case(device, "neighbors", random,
                   {.goal = slices::Goal::neighbors, .slicing = {264, 4}, .k = kNeighbors});
  add_no_gain_case(device, "silence", [=] { return copies(testing::Vector(4000)); }, kMusic);
  add_no_gain_case(device, "identical_rows", [=] { return copies(testing::Random(1).vector(4000)); }, kMusic);
}

}  // namespace

void add_slice_limit_cases() {
  for (const Device device : {Device::gpu, Device::cpu}) {
    if (device == Device::gpu && !testing::has_gpu()) continue;
    add_no_gain_cases(device);
    if (!testing::has_data_sets()) continue;
    add_limit_cases({.device = device,
                     .name = "music",
                     .make = real_music,
                     .options = kMusic,
                     .also_without = true,
                     .counts_survivors = true});
  }

  add_limit_cases({.device = Device::cpu,
                   .name = "bytes:200",
                   .make = [] { return random_bytes(200, kOverlappingBytes.slicing); },
                   .options = kOverlappingBytes,
                   .also_without = true});
  for (const std::uint32_t rows : {200'000U, 1'000'000U}) {
    add_limit_cases({Device::cpu, fmt::format("hashes:{}", rows), [=] { return short_hashes(rows); }, kHashes});
    add_faiss_case(rows);
  }

  if (!testing::has_gpu()) return;
  add_limit_cases({Device::gpu, "hashes:1000000", [] { return short_hashes(1'000'000); }, kHashes});
  add_limit_cases({Device::gpu,
                   "long_hashes:1000000",
                   [] { return random_hashes(1'000'000, 32, 40); },
                   {.slicing = kSlicing, .metric = Metric::hamming, .max_distance = 31.0 / 32}});
  add_limit_cases(
      {Device::gpu, "bytes:7000", [] { return random_bytes(7000, kOverlappingBytes.slicing); }, kOverlappingBytes});
  for (const std::uint32_t rows : {100'000U, 1'000'000U}) {
    add_limit_cases({Device::gpu,
                     fmt::format("apart:{}", rows),
                     [=] { return random_bytes(rows, kSlicing); },
                     {.slicing = kSlicing, .max_distance = 10},
                     rows > 100'000 ? 0 : 2});
  }
  if (!testing::has_data_sets()) return;
  add_limit_cases({Device::gpu, "tracks:7000", [] { return synthetic_music(7000); }, kMusic});
  add_limit_cases({Device::gpu, "tracks:100000", [] { return synthetic_music(100'000); }, kMusic, 0});
}

}  // namespace minima::bench
