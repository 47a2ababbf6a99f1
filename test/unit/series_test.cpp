// Profiles, motifs, discords and matches against the definition, on series with all that upsets running sums.
#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "core/series/reference.hpp"
#include "core/series/scanner.hpp"
#include "kernels/series/operation.hpp"
#include "support/vectors.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

using Samples = std::vector<double>;
using Table = std::vector<Samples>;
using Found = std::vector<series::Match>;
using series::kInfinity;
using series::kNoWindow;

double any_fraction(Random& random) { return random.between(0, 1'000'000) / 1e6; }

// Pieces of noise, walks, waves, ramps, flat stretches and copies, at many levels and scales, with spikes and gaps.
// Some scales are near the rounding of a level.
Samples any_series(Random& random, std::size_t length) {
  const std::vector<double> levels{0, 0, 1e9, -3.7, 1e-60};
  const std::vector<double> scales{1, 1, 1, 1e-3, 1e6, 1e-60, 1e80, 1e-5, 3e-14};
  Samples series;
  double level = 0;
  double scale = 1;
  while (series.size() < length) {
    if (random.between(0, 2) == 0) level = levels[random.between(0, 4)];
    if (random.between(0, 3) == 0) scale = scales[random.between(0, 8)];
    const std::uint32_t kind = random.between(0, 7);
    const std::size_t source = random.between(0, static_cast<std::uint32_t>(series.size()));
    double walk = 0;
    for (std::uint32_t i = 0, count = random.between(1, 90); i < count; ++i) {
      walk += any_fraction(random) - 0.5;
      const Samples shapes{any_fraction(random),      walk, std::sin(i * 0.5235987755982988), i * 0.1, 0,
                           1.0 * random.between(0, 1)};
      series.push_back(kind < 6 || source + i >= series.size() ? level + (scale * shapes[kind % 6])
                                                               : series[source + i]);
    }
    if (const std::uint32_t event = random.between(0, 7); event < 2) series.push_back(event == 0 ? 1e12 : std::nan(""));
  }
  series.resize(length);
  return series;
}

struct SeriesCase {
  series::Options options;
  Samples series;
  std::optional<Samples> other;

  [[nodiscard]] series::Question question() const { return {.options = options, .series = series, .other = other}; }

  // By the functions that define the bits, with no filter. Pairs that are not compared are infinitely far.
  [[nodiscard]] Table exact_distances() const {
    const Samples& others = other ? *other : series;
    Table table(series.size() - options.size + 1);
    for (std::size_t j = 0; j + options.size <= others.size(); ++j) {
      const series::Window window{.samples = &others[j], .scale = series::scale_of(&others[j], options.size)};
      for (std::size_t i = 0; i < table.size(); ++i) {
        const double distance = distance_to(window, &series[i], options.size, options.normalized);
        table[i].push_back(std::isnan(distance) || (!other && is_near(i, j)) ? kInfinity : distance);
      }
    }
    return table;
  }

  [[nodiscard]] bool is_near(std::size_t a, std::size_t b) const {
    return static_cast<double>(std::max(a, b) - std::min(a, b)) <= std::ceil(options.size / 4.0);
  }
};

SeriesCase any_series_case(series::Goal goal, std::uint32_t most_length) {
  Random random(pick(0, 1'000'000));
  SeriesCase made{
      .options = {.goal = goal, .normalized = pick(0, 2) > 0, .size = *rc::gen::element(pick(3, 9), pick(3, 40))},
      .series = {},
      .other = {}};
  made.series = any_series(random, made.options.size + pick(0, most_length));
  if (goal == series::Goal::matches) {
    const Samples source = pick(0, 1) == 0 ? made.series : any_series(random, made.series.size());
    const auto first = source.begin() + pick(0, static_cast<std::uint32_t>(source.size() - made.options.size));
    made.other = Samples(first, first + made.options.size);
  } else if (goal == series::Goal::profile && pick(0, 2) == 0) {
    made.other = pick(0, 3) == 0 ? made.series : any_series(random, made.options.size + pick(0, most_length));
  }
  if (goal != series::Goal::profile) made.options.k = *rc::gen::element(pick(1, 5), kNoWindow);
  return made;
}

Found profile_of(const Table& table) {
  Found profile;
  for (const Samples& row : table) {
    const auto best = std::ranges::min_element(row);
    profile.push_back({.start = static_cast<std::uint32_t>(profile.size()),
                       .nearest = *best == kInfinity ? kNoWindow : static_cast<std::uint32_t>(best - row.begin()),
                       .distance = *best});
  }
  return profile;
}

// Takes the best, drops the windows around it, and repeats.
Found ranked(const SeriesCase& asked, Table table) {
  const series::Goal goal = asked.options.goal;
  Found found;
  while (found.size() < asked.options.k) {
    Found left = profile_of(table);
    std::erase_if(
        left, [&](const auto& one) { return one.distance == kInfinity || one.distance > asked.options.max_distance; });
    if (left.empty()) break;
    const series::Match best = std::ranges::min(
        left, {}, [&](const auto& one) { return goal == series::Goal::discords ? -one.distance : one.distance; });
    for (std::size_t i = 0; i < table.size(); ++i) {
      if (!asked.is_near(i, best.start) && (goal != series::Goal::motifs || !asked.is_near(i, best.nearest))) continue;
      std::ranges::fill(table[i], kInfinity);
      for (Samples& row : table) {
        if (goal == series::Goal::motifs) row[i] = kInfinity;
      }
    }
    found.push_back({.start = best.start,
                     .nearest = goal == series::Goal::matches ? kNoWindow : best.nearest,
                     .distance = best.distance});
  }
  return found;
}

// Goes through all pairs from the closest on, and takes each whose windows are both left.
Found motifs_by_sorting(const SeriesCase& asked) {
  const Table table = asked.exact_distances();
  Found pairs;
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    for (std::uint32_t j = i; j < table.size(); ++j)
      pairs.push_back({.start = i, .nearest = j, .distance = table[i][j]});
  }
  std::ranges::sort(pairs, {}, [](const auto& pair) { return std::tuple(pair.distance, pair.start, pair.nearest); });
  Found taken;
  std::vector<bool> dropped(table.size());
  for (const series::Match& pair : pairs) {
    if (pair.distance == kInfinity || dropped[pair.start] || dropped[pair.nearest]) continue;
    taken.push_back(pair);
    for (std::size_t i = 0; i < table.size(); ++i)
      dropped[i] = dropped[i] || asked.is_near(i, pair.start) || asked.is_near(i, pair.nearest);
  }
  return taken;
}

class Series : public OnRunner {
 protected:
  Found solve(const SeriesCase& asked, std::uint32_t patch_windows, bool on_device = on_gpu()) {
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_device) return records_of<series::Match>(*start_in_patches(asked.question(), workers(), patch_windows));
    }
    return records_of<series::Match>(*start_on_cpu(asked.question(), workers(), patch_windows));
  }
};

TEST(SeriesDistance, IsWithinAMillionthOfTheDefinition) {
  check([&] {
    SeriesCase asked = any_series_case(series::Goal::profile, 100);
    if (!asked.other) asked.other = asked.series;
    const Table found = asked.exact_distances();
    const Table expected =
        series::reference::distances(asked.series, *asked.other, asked.options.size, asked.options.normalized);
    for (std::size_t i = 0; i < found.size(); ++i) {
      for (std::size_t j = 0; j < found[i].size(); ++j) {
        const double allowed = asked.options.normalized ? 1.1e-7 : 1e-14 * expected[i][j];
        if (std::isnan(expected[i][j]) ? found[i][j] != kInfinity
                                       : !(std::abs(found[i][j] - expected[i][j]) <= allowed))
          RC_FAIL("differs");
      }
    }
  });
}

TEST_P(Series, ProfilesAgreeWithComparingEveryPair) {
  check([&] {
    const SeriesCase asked = any_series_case(series::Goal::profile, pick(0, 19) == 0 ? 600 : 120);
    RC_ASSERT(solve(asked, *rc::gen::element(0U, pick(1, 70), 1000U)) == profile_of(asked.exact_distances()));
  });
}

TEST_P(Series, RankingsAgreeWithTakingTheBestAgainAndAgain) {
  check([&] {
    SeriesCase asked =
        any_series_case(*rc::gen::element(series::Goal::motifs, series::Goal::discords, series::Goal::matches), 70);
    const Table table = asked.exact_distances();
    if (asked.options.goal == series::Goal::matches && pick(0, 1) == 0)
      asked.options.max_distance = (*rc::gen::elementOf(table))[0];
    set_batch_records(pick(1, 20));
    RC_ASSERT(solve(asked, 0) == ranked(asked, table));
  });
}

// Long diagonals on which sums drift, with a spike, a gap and a copy. Some rows are checked against every pair.
TEST_P(Series, ALargeWalkNearABillion) {
  Random random(1);
  SeriesCase asked{.options = {.size = 64}, .series = {1e9}, .other = {}};
  while (asked.series.size() < 12'000) asked.series.push_back(asked.series.back() + any_fraction(random) - 0.5);
  asked.series[3000] = 1e12;
  asked.series[7000] = std::nan("");
  std::copy_n(&asked.series[3100], 100, &asked.series[11'000]);
  for (const bool normalized : {true, false}) {
    asked.options.normalized = normalized;
    const Found found = solve(asked, 4096);
    EXPECT_EQ(found[11'010], (series::Match{11'010, 3110, 0}));
    EXPECT_EQ(found[6990], (series::Match{6990, kNoWindow, kInfinity}));
    EXPECT_TRUE(found == solve(asked, 300, false));
    for (const std::uint32_t row : {0U, 2990U, 3001U, 4095U, 7001U, 11'936U}) {
      const Samples all =
          series::reference::distances(std::span(asked.series).subspan(row, 64), asked.series, 64, normalized)[0];
      double least = kInfinity;
      for (std::size_t j = 0; j < all.size(); ++j) least = !asked.is_near(row, j) && all[j] < least ? all[j] : least;
      EXPECT_NEAR(found[row].distance, least, 1e-9 * least) << row;
    }
  }
}

// A long series takes other paths than a short one, and with all its motifs hardly a window keeps its first neighbour.
TEST_P(Series, MotifsOfALongerSeriesAgreeWithSortingAllPairs) {
  static const std::vector<std::pair<SeriesCase, Found>> kCases = [] {
    std::vector<std::pair<SeriesCase, Found>> cases;
    for (std::uint32_t seed = 0; seed < 9; ++seed) {
      Random random(seed);
      const SeriesCase asked{
          .options = {.goal = series::Goal::motifs, .normalized = seed % 3 != 2, .size = 5 + (2 * seed)},
          .series = any_series(random, seed == 0 ? 1100 : 300),
          .other = {}};
      cases.emplace_back(asked, motifs_by_sorting(asked));
    }
    return cases;
  }();
  for (const auto& [asked, expected] : kCases) {
    EXPECT_GT(expected.size(), 10);
    EXPECT_TRUE(solve(asked, 0) == expected) << asked.options.size;
  }
}

// Every window is a scaled copy of every other.
TEST_P(Series, ALargeRampTiesEverywhere) {
  SeriesCase asked{.options = {.size = 40}, .series = {}, .other = {}};
  for (int i = 0; i < 6000; ++i) asked.series.push_back(0.1 * i);
  const Found found = solve(asked, 0);
  ASSERT_EQ(found.size(), 5961);
  for (const series::Match& match : found) {
    ASSERT_EQ(match, (series::Match{match.start, match.start <= 10 ? match.start + 11 : 0, 0}));
  }
}

INSTANTIATE_ON_RUNNERS(Series, all_runners());

}  // namespace
}  // namespace minima::testing
