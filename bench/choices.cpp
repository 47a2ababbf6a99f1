// The device that `auto` takes, beside the time of the same call on either, at sizes around the turning point.
#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "harness.hpp"
#include "slices/libraries.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

// In the call, {0} is one of the sizes.
struct Ladder {
  const char* name;
  const char* call;
  std::vector<std::uint32_t> sizes;
  testing::Vectors (*rows)() = nullptr;  // of the table `chosen`
};

void make_table(testing::Vectors (*rows)()) {
  static testing::Vectors (*made)() = nullptr;
  if (rows != nullptr && std::exchange(made, rows) != rows) testing::Session().create_table("chosen", rows());
}

Sample compare_devices(const std::string& call) {
  testing::Session session;
  const auto run = [&](const char* device) {
    session.run(fmt::format("SET minima.device = {}", device));
    return session.value(fmt::format("SELECT count(*) FROM minima.{}", call));
  };
  const std::string count = run("auto");
  const std::string chosen = session.value("SELECT device FROM minima.last_run()");
  Sample sample{.ms = 0};
  for (const char* const device : {"cpu", "gpu"}) {
    require(run(device) == count, "the number of rows");
    if (session.last_ms() < 300) run(device);
    const double ms = std::stod(session.value("SELECT compute_ms FROM minima.last_run()"));
    sample.counters[fmt::format("{}_ms", device)] = ms;
    if (device == chosen) sample.ms = ms;
  }
  return sample;
}

std::vector<Ladder> ladders() {
  const auto bytes = [] { return random_bytes(7000, {264, 264}).vectors; };
  const auto hashes = [] { return random_hashes(200'000, 8, 8).vectors; };
  const auto floats = [] { return testing::Random(1).float_vectors(1'000'000, 384); };
  return {
      {"slices", "slice_neighbors('SELECT * FROM chosen LIMIT {0}', 264, 264, k => 10)", {100, 300, 1000}, bytes},
      {"limit", "slice_pairs('SELECT * FROM chosen LIMIT {0}', 264, 4, 10)", {20, 60, 200}, bytes},
      {"query",
       "slice_neighbors('SELECT * FROM chosen LIMIT {0}', 264, 264, against => 'TABLE chosen')",
       {1, 30, 300},
       bytes},
      {"seeds",
       "slice_pairs('SELECT * FROM chosen LIMIT {0}', 264, 4, 1, metric => 'hamming', seeded => true)",
       {100, 1000, 7000},
       bytes},
      {"hashes", "vector_pairs('SELECT * FROM chosen LIMIT {0}', 6, 'hamming')", {5000, 30'000, 200'000}, hashes},
      {"vectors", "vector_neighbors('SELECT * FROM chosen LIMIT {0}')", {500, 2000, 8000}, floats},
      {"queries", "vector_neighbors('SELECT * FROM chosen LIMIT {0}', against => 'TABLE chosen')", {20, 500}, floats},
      {"paths",
       "path_cost(minima.grid(array_fill(0, ARRAY[300, 300])), ARRAY(SELECT generate_series(1, {0})::bigint), "
       "ARRAY(SELECT 90000 - generate_series(1, {0})::bigint))",
       {1, 16, 100}},
      {"series", "series_discords(ARRAY(SELECT random() FROM generate_series(1, {0})), 100)", {5000, 20'000, 60'000}},
      {"tours",
       "tour(minima.grid(array_fill(0, ARRAY[30, 30])), ARRAY(SELECT 37 * generate_series(1, {0})::bigint))",
       {14, 17, 20}},
      {"permutations", "best_permutation(array_fill(1, ARRAY[{0}, {0}]), 0.5)", {9, 11, 12}},
      {"triangles", "best_triangle('SELECT i, i, i * i FROM generate_series(1, {0}) AS i')", {100, 300, 800}},
      {"photons",
       R"(photon_transport('{{"shapes": [{{"sphere": {{"center": [0, 0, 0], "radius": 9}}, "mua": 0.01, "mus": 1}}], )"
       R"("source": {{"position": [0, 0, 0], "direction": [0, 0, 1]}}}}', {0}))",
       {1000, 10'000, 100'000}},
      {"walks", "walk_range({0})", {100, 500, 1500}},
  };
}

}  // namespace

void add_choice_cases() {
  if (!testing::has_gpu()) return;
  for (const Ladder& ladder : ladders()) {
    for (const std::uint32_t size : ladder.sizes) {
      add_measured_once(fmt::format("choices/{}:{}", ladder.name, size), [=] {
        make_table(ladder.rows);
        return compare_devices(fmt::format(fmt::runtime(ladder.call), size));
      });
    }
  }
}

}  // namespace minima::bench
