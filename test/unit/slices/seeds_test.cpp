// Seeded searches and overlaps at sizes that the property tests do not reach.
#include <gtest/gtest.h>

#include <algorithm>

#include "core/slices/seeds/index.hpp"
#include "unit/slices/devices.hpp"

namespace minima::testing {
namespace {

using slices::Match;
using slices::Overlap;

constexpr slices::Options kSeeded{
    .slicing = {264, 4}, .metric = slices::Metric::hamming, .seeded = true, .max_distance = 1};

class LargeSeededSearches : public SlicesOnDevice {};

// Only the slices at the very end are active, so the walk from the first head does not reach them.
TEST_P(LargeSeededSearches, ARowOfSeedsLongerThanOneWalk) {
  Vector track;
  for (std::uint32_t i = 0; i < 4 * (slices::seeds::kLongestChain + 100); ++i)
    track.push_back(static_cast<std::uint8_t>(i / 4 % 2));
  track.insert(track.end(), {200, 200, 200, 200});
  const Question question{.corpus = Vectors({track, track}),
                          .options = {.slicing = {8, 4}, .lags = {-8, 8}, .min_activity = 100, .seeded = true}};
  const auto last = static_cast<std::uint32_t>(track.size() - 8);
  EXPECT_EQ(pairs(question), (std::vector<Match>{{0, 0, 1, last, last}}));
}

TEST_P(LargeSeededSearches, PlantedPiecesAmongMillionsOfItems) {
  Random random(3);
  std::vector<Vector> tracks(600);
  std::vector<Match> planted;
  std::vector<Overlap> stretches;
  for (std::uint32_t i = 0; i < 600; ++i) tracks[i] = random.vector(i % 100 == 7 ? 1'100'001 : 1000 + i);
  for (std::uint32_t a = 0; a < 300; ++a) {
    const std::uint32_t from = 4 * random.between(0, static_cast<std::uint32_t>(tracks[a].size() / 4) - 100);
    std::copy_n(&tracks[a][from], 400, &tracks[599 - a][40]);
    planted.push_back({0, a, 599 - a, from, 40});
    stretches.push_back({0, a, 599 - a, from, 40, 400});
  }
  Question question{.corpus = Vectors(tracks), .options = kSeeded};
  question.options.max_distance = 0;
  EXPECT_TRUE(same("pairs", pairs(question), planted));
  room().indexed_places = 700'000;
  room().batch_places = 100'000;
  EXPECT_TRUE(same("overlaps", overlaps(question), stretches));
}

// One bucket, with more matches than a step may find.
TEST_P(LargeSeededSearches, SilenceMatchesAllSilence) {
  constexpr std::uint32_t kCount = 900;
  Question question{.corpus = Vectors(std::vector(kCount, Vector(300))), .options = kSeeded};
  std::vector<Match> all;
  for (std::uint32_t a = 0; a < kCount; ++a) {
    for (std::uint32_t b = a + 1; b < kCount; ++b) all.push_back({0, a, b, 0, 0});
  }
  EXPECT_TRUE(same("pairs", pairs(question), all));
  question.options.min_activity = 1;
  EXPECT_TRUE(pairs(question).empty());
  EXPECT_TRUE(groups(question).empty());
}

// Walking all their seeds would take hours.
TEST_P(LargeSeededSearches, ManyCopiesAreOneGroup) {
  Random random(4);
  std::vector<Vector> tracks(100'000, random.vector(300));
  tracks.front() = random.vector(300);
  tracks.back()[0] ^= 1;
  std::vector<Member> expected;
  for (std::uint32_t i = 1; i < tracks.size(); ++i) expected.push_back({i, 1});
  EXPECT_TRUE(same("groups", groups({.corpus = Vectors(tracks), .options = kSeeded}), expected));
}

TEST_P(LargeSeededSearches, LongSlicesAndLagsSharedAmongThreads) {
  Random random(5);
  const Vector a = random.vector(40'000);
  Vector b = random.vector(50'000);
  std::copy_n(&a[400], 20'000, &b[1000]);
  std::copy_n(&a[30'000], 9000, &b[41'000]);
  Question question{.corpus = Vectors({a, b}), .options = {.slicing = {8000, 4}, .max_distance = 0}};
  for (const bool seeded : {false, true}) {
    question.options.seeded = seeded;
    EXPECT_EQ(overlaps(question),
              (std::vector<Overlap>{{0, 0, 1, 400, 1000, 20'000}, {0, 0, 1, 30'000, 41'000, 9000}}));
  }
}

INSTANTIATE_ON_RUNNERS(LargeSeededSearches, fastest_runners());

}  // namespace
}  // namespace minima::testing
