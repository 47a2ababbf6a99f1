// The reference against answers worked out from the definition.
#include <gtest/gtest.h>

#include "core/slices/reference.hpp"
#include "support/matches.hpp"
#include "support/vectors.hpp"

namespace minima::testing {
namespace {

using slices::Match;

Match closest(const Vector& a, const Vector& b, std::uint32_t size, std::uint32_t shift) {
  return slices::reference::closest_slices(a, b, {.size_bytes = size, .shift_bytes = shift});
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

TEST(SliceReference, NeighborsAreMirroredAndTieToTheSmallerId) {
  const Vectors vectors({{10}, {20}, {30}});
  const auto pairs = slices::reference::pairs({.slicing = {1, 1}}, vectors.corpus(), nullptr);
  EXPECT_EQ(pairs, (std::vector{between(0, 1, 10), between(0, 2, 20), between(1, 2, 10)}));
  EXPECT_EQ(slices::reference::neighbors(pairs, 1, true),
            (std::vector{between(0, 1, 10), between(1, 0, 10), between(2, 1, 10)}));
}

}  // namespace
}  // namespace minima::testing
