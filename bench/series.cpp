// Profiles and pattern search through SQL, from a stored array, beside pyscamp and STUMPY. Windows are mostly 256.
#include <fmt/core.h>

#include <map>
#include <string>
#include <utility>

#include "harness.hpp"
#include "kernels/gpu.hpp"
#include "series_baselines.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"

namespace minima::bench {
namespace {

// `ecg` is the real series. The others are it again and again with noise, and random walks.
testing::Session& with_series(const std::string& name) {
  static testing::Session session = [] {
    testing::Session made;
    made.load_csv("readings", "value float8", "series/ecg.csv.gz");
    made.run(
        "CREATE TABLE series (name text, samples float8[]); ALTER TABLE series ALTER samples SET STORAGE external");
    made.run("INSERT INTO series SELECT 'ecg', ARRAY(TABLE readings)");
    return made;
  }();
  session.run("RESET ALL; SET jit = off; SELECT setseed(0)");
  if (!session.run(fmt::format("SELECT FROM series WHERE name = '{}'", name)).empty()) return session;
  const std::string samples =
      name.ends_with("walk")
          ? fmt::format("SELECT sum(random() - 0.5) OVER (ROWS UNBOUNDED PRECEDING) FROM generate_series(1, {})",
                        name == "walk" ? 1'048'576 : 30'000)
          : fmt::format(
                "SELECT value + 4 * random() FROM generate_series(1, 100) AS copy, LATERAL (SELECT *, copy "
                "FROM readings OFFSET 0) AS r LIMIT {}",
                name == "long_ecg" ? 1'048'576 : 10'000'000);
  session.run(fmt::format("INSERT INTO series SELECT '{}', ARRAY({})", name, samples));
  return session;
}

// A pattern search, which has no filter, finds some windows' neighbours again. A gap in the middle of the window keeps
// out all that overlap it by half, so this takes only windows whose neighbour is farther away.
void check_profile(testing::Session& session, const std::string& name, bool normalized) {
  require(session.value(fmt::format(R"(
      SELECT bool_and((nearest, p.distance) = (m.start, m.distance)) AND count(*) = 3
      FROM series,
           LATERAL (SELECT * FROM minima.series_profile(samples, 256, normalized => {0})
                    WHERE start % 20011 = 0 AND abs(nearest - start) > 128 LIMIT 3) AS p,
           minima.series_matches(samples[:p.start + 127] || 'NaN'::float8 || samples[p.start + 129:], samples[p.start:p.start + 255], 1,
                                 normalized => {0}) AS m
      WHERE name = '{1}')",
                                    normalized, name)) == "t",
          "a profile");
}

void add_profile(const std::string& name, bool normalized, const char* device) {
  const auto measure = [=] {
    testing::Session& session = with_series(name);
    session.run(fmt::format("SET minima.device = {}", device));
    std::string sums;
    const Sample sample = time_call(session, [&] {
      sums =
          session.value(fmt::format("SELECT (sum(distance), sum(nearest)) FROM series, minima.series_profile(samples, "
                                    "256, normalized => {}) WHERE name = '{}'",
                                    normalized, name));
    });
    static std::map<std::pair<std::string, bool>, std::string> first_sums;
    require(first_sums.try_emplace({name, normalized}, sums).first->second == sums, "the same profile on every device");
    return sample;
  };
  add_case({.name = fmt::format("series/{}/{}/{}", name, normalized ? "profile" : "unnormalized", device),
            .repetitions = 3,
            .check =
                [=] {
                  measure();
                  check_profile(with_series(name), name, normalized);
                },
            .measure = measure});
}

void add_query(const std::string& name, const char* device, const char* series, const std::string& sql,
               const std::string& expected) {
  const auto measure = [=] {
    testing::Session& session = with_series(series);
    session.run(fmt::format("SET minima.device = {}", device));
    return time_call(session, [&] { require(session.value(sql) == expected, name.c_str()); });
  };
  add_case({.name = fmt::format("series/{}/{}", name, device), .repetitions = 3, .check = measure, .measure = measure});
}

}  // namespace

void add_series_cases() {
  if (!testing::has_data_sets()) return;
  for (const char* const device : {"cpu", "gpu"}) {
    const bool is_gpu = std::string(device) == "gpu";
    if (is_gpu && !testing::has_gpu()) continue;
    for (const bool normalized : {true, false}) add_profile("ecg", normalized, device);
    add_query("match", device, "ten_million",
              "SELECT count(*) FROM series, minima.series_matches(samples, ARRAY(SELECT value FROM readings OFFSET "
              "5000 LIMIT 256), 10) "
              "WHERE name = 'ten_million' AND start % 108000 = 5001",
              "10");
    for (const std::string k : {"1", "300"}) {
      add_query("motifs/" + k, device, "short_walk",
                fmt::format(
                    "SELECT count(*) FROM series, minima.series_motifs(samples, 100, {}) WHERE name = 'short_walk'", k),
                k);
    }
    if (!is_gpu) continue;
    for (const char* const name : {"long_ecg", "walk"}) add_profile(name, true, device);
  }
  add_query("lateral", "auto", "ecg",
            "SELECT count(*) FROM (SELECT array_agg(value) AS samples FROM (SELECT value, row_number() OVER () AS i "
            "FROM readings) AS r "
            "GROUP BY (i - 1) / 100) AS short, minima.series_discords(samples, 10)",
            "1080");
  add_peer_script("series/ecg/pyscamp", "pyscamp", [] { return "series_peers.py pyscamp"; });
  add_peer_script("series/match/stumpy", "stumpy", [] { return "series_peers.py stumpy"; });
  if constexpr (gpu::kBuiltWithCuda) {
    if (testing::has_gpu())
      add_measured_once("series/float64_ceiling",
                        [] { return Sample{.ms = 1, .counters = {{"per_second", float64_operations_per_second()}}}; });
  }
}

}  // namespace minima::bench
