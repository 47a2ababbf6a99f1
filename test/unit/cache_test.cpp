#include "core/cache.hpp"

#include <gtest/gtest.h>

namespace minima {
namespace {

TEST(Cache, EvictsTheLeastRecentlyUsed) {
  Cache cache;
  cache.set_capacity(25);
  cache.insert("a", std::make_shared<int>(1), 10, Device::cpu);
  cache.insert("b", std::make_shared<int>(2), 10, Device::cpu);
  const auto held = cache.find<int>("b");
  EXPECT_EQ(*cache.find<int>("a"), 1);

  cache.insert("c", std::make_shared<int>(3), 10, Device::cpu);
  EXPECT_EQ(cache.find<int>("b"), nullptr);
  EXPECT_EQ(*held, 2);
  EXPECT_EQ(cache.size_bytes(), 20);

  cache.set_capacity(19);
  EXPECT_EQ(cache.find<int>("a"), nullptr);
  EXPECT_EQ(*cache.find<int>("c"), 3);
}

TEST(Cache, GivesWayOnlyWhereTheShortageIs) {
  Cache cache;
  cache.set_capacity(100);
  cache.insert("host", std::make_shared<int>(1), 10, Device::cpu);
  cache.insert("older", std::make_shared<int>(2), 20, Device::gpu);
  cache.insert("newer", std::make_shared<int>(3), 40, Device::gpu);
  EXPECT_TRUE(cache.evict_oldest(Device::gpu));
  EXPECT_EQ(cache.size_bytes(), 50);
  EXPECT_TRUE(cache.evict_oldest(Device::gpu));
  EXPECT_FALSE(cache.evict_oldest(Device::gpu));
  EXPECT_EQ(*cache.find<int>("host"), 1);
}

TEST(Cache, KeepsWhatItHasWhenOfferedTooMuchOrTheSameAgain) {
  Cache cache;
  cache.set_capacity(25);
  cache.insert("a", std::make_shared<int>(1), 10, Device::cpu);
  cache.insert("a", std::make_shared<int>(2), 10, Device::cpu);
  cache.insert("b", std::make_shared<int>(3), 26, Device::cpu);
  EXPECT_EQ(*cache.find<int>("a"), 1);
  EXPECT_EQ(cache.size_bytes(), 10);
}

}  // namespace
}  // namespace minima
