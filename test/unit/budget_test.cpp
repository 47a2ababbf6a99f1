#include "core/budget.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "core/range.hpp"

namespace minima::testing {
namespace {

TEST(Budget, LeasesFillItAndGiveItBack) {
  Budget budget("the.setting", "A hint.");
  budget.set_limit(100, nullptr);
  {
    const Lease first(budget, 60);
    const Lease second(budget, 40);
    EXPECT_THROW(Lease(budget, 1), Error);
    const Lease beyond = Lease::regardless(budget, 5);
    EXPECT_EQ(budget.free_bytes(), 0);
    EXPECT_TRUE(budget.try_take(0));
  }
  EXPECT_EQ(budget.free_bytes(), 100);
}

TEST(Budget, ReliefFreesNoMoreThanHelps) {
  static Budget budget("the.setting", "A hint.");
  static std::vector<Lease> cached;
  const Budget::Relief drop_one = [](std::uint32_t /*card*/, std::uint64_t missing) {
    return !cached.empty() && missing <= 30 * cached.size() && (cached.pop_back(), true);
  };
  budget.set_limit(100, drop_one);
  for (int i = 0; i < 3; ++i) cached.emplace_back(budget, 30);
  EXPECT_FALSE(budget.try_take(101));
  EXPECT_EQ(cached.size(), 3);
  const Lease lease(budget, 20);
  EXPECT_EQ(cached.size(), 2);
  EXPECT_FALSE(budget.try_take(81));
  EXPECT_EQ(cached.size(), 2);
  budget.set_limit(50, drop_one);
  EXPECT_EQ(cached.size(), 1);
}

TEST(Progress, AscendingPairsAreCounted) {
  EXPECT_EQ(ascending_pairs({0, 5}, {0, 5}), 10);
  EXPECT_EQ(ascending_pairs({2, 4}, {3, 6}), 5);
  EXPECT_EQ(ascending_pairs({4, 9}, {0, 5}), 0);
}

}  // namespace
}  // namespace minima::testing
