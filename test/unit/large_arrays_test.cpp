// Work on long arrays gives the plain result, with chances for a cancel on the way.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "core/interrupts.hpp"
#include "core/prefix_sort.hpp"
#include "core/stepwise.hpp"
#include "support/vectors.hpp"

namespace minima::testing {
namespace {

std::size_t count_steps(Steps steps) {
  std::size_t count = 1;
  while (steps.advance()) ++count;
  return count;
}

TEST(LargeArrays, AreSortedInSteps) {
  for (const std::size_t size : {std::size_t{0}, kItemsPerStep, kItemsPerStep + 1, (5 * kItemsPerStep) - 3}) {
    Vector items = Random(1).vector(size);
    Vector expected = items;
    std::ranges::sort(expected);
    EXPECT_GE(count_steps(sort_in_steps(items)) * kItemsPerStep, size);
    EXPECT_TRUE(items == expected) << size;
  }
}

TEST(LargeArrays, GrowInSteps) {
  std::vector<std::uint64_t> items{7};
  EXPECT_GT(count_steps(grow_in_steps(items, 3'000'000)), 2);
  EXPECT_EQ(items.front(), 7);
  EXPECT_EQ(std::ranges::count(items, 0), 2'999'999);
}

TEST(LargeArrays, CanBeCancelledWhileTheyMoveAndThenStayWhole) {
  const Vector before = Random(2).vector(1'000'000);
  Vector items = before;
  ASSERT_EQ(items.size(), items.capacity());
  EXPECT_THROW(Interrupts([] { throw std::runtime_error("cancelled"); }).append(items, 9), std::runtime_error);
  Interrupts().append(items, 9);
  EXPECT_EQ(items.back(), 9);
  items.pop_back();
  EXPECT_TRUE(items == before);
}

TEST(PrefixSort, OrdersPrefixesThatDifferInAnyBits) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the same data in every run
  for (const std::uint64_t varying : {~0ULL, 0xffULL, 0x8000'0000'00ff'ffffULL, 0x00ff'ffff'ff00'0000ULL, 0ULL}) {
    std::vector<std::uint64_t> prefixes(250'000);
    for (std::uint64_t& prefix : prefixes) prefix = (random() & varying) | (0x1234'5678'9abc'def0 & ~varying);
    std::vector<std::uint32_t> expected(prefixes.size());
    std::iota(expected.rbegin(), expected.rend(), 0);
    std::ranges::sort(expected, {}, [&](std::uint32_t number) { return std::pair(prefixes[number], ~number); });
    const auto latest_first = [&](std::span<std::uint32_t> run, std::uint32_t first) {
      std::ranges::sort(run, std::greater());
      EXPECT_EQ(run.front(), expected[first]);
    };
    EXPECT_TRUE(order_by_prefix(prefixes, latest_first, Interrupts()) == expected);
  }
}

}  // namespace
}  // namespace minima::testing
