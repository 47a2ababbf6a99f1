// The reference against answers worked out from the definition.
#include <gtest/gtest.h>

#include "core/slices/reference.hpp"
#include "support/matches.hpp"
#include "support/vectors.hpp"

namespace minima::testing {
namespace {

using slices::Match;

std::optional<Match> closest(const Vector& a, const Vector& b, const slices::Options& options) {
  return slices::reference::closest_slices(a, b, options);
}

std::optional<Match> closest(const Vector& a, const Vector& b, std::uint32_t size, std::uint32_t shift) {
  return closest(a, b, {.slicing = {.size_bytes = size, .shift_bytes = shift}});
}

Match at(double distance, std::uint32_t offset_a, std::uint32_t offset_b) {
  return {.distance = distance, .a = 0, .b = 0, .offset_a = offset_a, .offset_b = offset_b};
}

Match between(std::uint32_t a, std::uint32_t b, double distance) {
  return {.distance = distance, .a = a, .b = b, .offset_a = 0, .offset_b = 0};
}

TEST(SliceReference, TakesTheMinimumOverAllSlicePairs) {
  // (10 20) (30 40) against (33 44) (200 200) (9 25): the sums are 47 370 6 and 7 330 36.
  EXPECT_EQ(closest({10, 20, 30, 40}, {33, 44, 200, 200, 9, 25}, 2, 2), at(3, 0, 4));
}

TEST(SliceReference, SlicesStartOnlyAtMultiplesOfTheShift) {
  EXPECT_EQ(closest({1, 2}, {9, 1, 2, 9}, 2, 1), at(0, 0, 1));
  EXPECT_EQ(closest({1, 2}, {9, 1, 2, 9}, 2, 2), at(4, 0, 2));
}

TEST(SliceReference, IgnoresASliceThatWouldRunOverTheEnd) { EXPECT_EQ(closest({5, 5}, {0, 0, 5}, 2, 2), at(5, 0, 0)); }

TEST(SliceReference, AShortVectorSetsTheSize) {
  EXPECT_EQ(closest({9, 9, 9, 9, 1, 2, 4}, {1, 2, 3}, 5, 2), at(1.0 / 3, 4, 0));
}

TEST(SliceReference, TiesGoToOffsetAThenOffsetB) { EXPECT_EQ(closest({1, 7, 3}, {3, 7, 7}, 1, 1), at(0, 1, 1)); }

TEST(SliceReference, HammingCountsBitsAByte) {
  EXPECT_EQ(closest({0x7f, 0x00}, {0x80, 0x00, 0xff, 0x03}, {.slicing = {2, 2}, .metric = slices::Metric::hamming}),
            at(1.5, 0, 2));
}

TEST(SliceReference, LagsAreOffsetBLessOffsetA) {
  EXPECT_EQ(closest({1, 5, 9}, {5, 9, 2}, {.slicing = {1, 1}, .lags = {0, 2}}), at(1, 0, 2));
  EXPECT_EQ(closest({1, 5, 9}, {5, 9, 2}, {.slicing = {1, 2}, .lags = {1, 1}}), std::nullopt);
}

TEST(SliceReference, ASliceWithJustTheLeastActivityStays) {
  // The slices of a have activities 0 and (0 + 3) / 2, and that of b (1 + 2) / 2.
  const Vector a{0, 0, 0, 0, 0, 0, 3};
  const Vector b{0, 0, 0, 0, 1, 2};
  EXPECT_EQ(closest(a, b, {.slicing = {6, 1}, .min_activity = 1.5}), at(2.0 / 6, 1, 0));
  EXPECT_EQ(closest(a, b, {.slicing = {6, 1}, .min_activity = 1.6}), std::nullopt);
  EXPECT_EQ(closest(a, b, {.slicing = {4, 1}, .min_activity = 0.1}), std::nullopt);
}

Vector of_items(std::initializer_list<std::uint32_t> items) {
  const Bytes bytes = bytes_of<std::uint32_t>(items);
  return {bytes.begin(), bytes.end()};
}

TEST(SliceReference, ASeedIsAnEqualItemThatRepeatsInNeitherVector) {
  const slices::Options options{.slicing = {8, 4}, .seeded = true};
  EXPECT_EQ(closest(of_items({1, 2, 50, 90}), of_items({2, 3, 50, 10}), options), at(1.0 / 8, 4, 4));
  EXPECT_EQ(closest(of_items({1, 3}), of_items({2, 4}), options), std::nullopt);
  // The second 7 of a is no seed, so the equal slices at 4 and 0 do not count.
  EXPECT_EQ(closest(of_items({7, 7, 7}), of_items({9, 7}), options), std::nullopt);
  EXPECT_EQ(closest(of_items({5, 7, 7}), of_items({7, 7}), options), at(0, 4, 0));
}

TEST(SliceReference, AStretchIsDroppedOnlyIfCoveredInBothVectors) {
  using Overlaps = std::vector<slices::Overlap>;
  const slices::Options options{.slicing = {2, 1}, .max_distance = 1};
  // The lags next to 1 match too, and are dropped. The last two stretches are the same in b, but share only half in a.
  EXPECT_EQ(slices::reference::overlaps(Vector{10, 11, 12, 13}, Vector{90, 10, 11, 12, 14, 90, 10, 12}, options),
            (Overlaps{{0.25, 0, 0, 0, 1, 4}, {0.5, 0, 0, 0, 6, 2}, {0.5, 0, 0, 1, 6, 2}}));
}

TEST(SliceReference, GroupsFollowChainsOfPairs) {
  EXPECT_EQ(slices::reference::groups({between(4, 5, 0), between(2, 6, 0), between(1, 5, 0)}),
            (std::vector<Member>{{1, 1}, {2, 2}, {4, 1}, {5, 1}, {6, 2}}));
}

TEST(SliceReference, NeighborsAreMirroredAndTieToTheSmallerId) {
  const Vectors vectors({{10}, {20}, {30}});
  const auto pairs = slices::reference::pairs({.slicing = {1, 1}}, vectors.corpus(), nullptr);
  EXPECT_EQ(pairs, (std::vector{between(0, 1, 10), between(0, 2, 20), between(1, 2, 10)}));
  EXPECT_EQ(slices::reference::neighbors(pairs, 1, true),
            (std::vector{between(0, 1, 10), between(1, 0, 10), between(2, 1, 10)}));
}

}  // namespace
}  // namespace minima::testing
