#include "core/cache.hpp"

#include <gtest/gtest.h>

namespace minima {
namespace {

TEST(Cache, EvictsTheLeastRecentlyUsed) {
  Cache cache;
  cache.set_capacity(25);
  cache.insert("a", std::make_shared<int>(1), 10);
  cache.insert("b", std::make_shared<int>(2), 10);
  const auto held = cache.find<int>("b");
  EXPECT_EQ(*cache.find<int>("a"), 1);

  cache.insert("c", std::make_shared<int>(3), 10);
  EXPECT_EQ(cache.find<int>("b"), nullptr);
  EXPECT_EQ(*held, 2);
  EXPECT_EQ(cache.size_bytes(), 20);

  cache.set_capacity(19);
  EXPECT_EQ(cache.find<int>("a"), nullptr);
  EXPECT_EQ(*cache.find<int>("c"), 3);
}

TEST(Cache, KeepsWhatItHasWhenOfferedTooMuchOrTheSameAgain) {
  Cache cache;
  cache.set_capacity(25);
  cache.insert("a", std::make_shared<int>(1), 10);
  cache.insert("a", std::make_shared<int>(2), 10);
  cache.insert("b", std::make_shared<int>(3), 26);
  EXPECT_EQ(*cache.find<int>("a"), 1);
  EXPECT_EQ(cache.size_bytes(), 10);
}

}  // namespace
}  // namespace minima
