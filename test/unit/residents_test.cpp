#include "core/residents.hpp"

#include <gtest/gtest.h>

#include <stdexcept>

namespace minima {
namespace {

using Keeping = Residents::Keeping;

// Building takes three steps.
class Counter final : public Resident {
 public:
  explicit Counter(std::uint64_t bytes, Device place = Device::cpu, bool fails = false)
      : Resident(place), fails_(fails) {
    set_size(bytes);
  }

  [[nodiscard]] int steps() const { return steps_taken_; }

 private:
  Steps build(Workers& workers) override {
    for (int i = 0; i < 3; ++i) {
      workers.run(1, [this](std::size_t /*task*/) { ++steps_taken_; });
      if (fails_) throw std::runtime_error("as asked");
      co_await next_step();
    }
  }

  bool fails_;
  int steps_taken_ = 0;
};

void add_cached(Residents& residents, const char* key, std::uint64_t bytes) {
  residents.find_or_add<Counter>(key, Keeping::cached, bytes);
  residents.trim_cache();
}

TEST(Residents, TheCacheEvictsTheLeastRecentlyUsed) {
  Residents residents;
  residents.set_cache_capacity(25);
  residents.find_or_add<Counter>("index", Keeping::while_room, 1000U);
  add_cached(residents, "a", 10);
  add_cached(residents, "b", 11);
  const auto held = residents.find<Counter>("b");
  EXPECT_NE(residents.find<Counter>("a"), nullptr);

  add_cached(residents, "c", 12);
  add_cached(residents, "too large", 26);
  add_cached(residents, "c", 1);
  EXPECT_EQ(residents.find<Counter>("b"), nullptr);
  EXPECT_EQ(held->size_bytes(), 11);
  EXPECT_EQ(residents.cached_bytes(), 22);

  residents.set_cache_capacity(21);
  EXPECT_EQ(residents.cached_bytes(), 12);
  EXPECT_NE(residents.find<Counter>("index"), nullptr);
}

TEST(Residents, GiveWayOnlyWhereTheShortageIsAndThatFreesMemory) {
  Residents residents;
  residents.find_or_add<Counter>("host", Keeping::while_room, 10U);
  const auto held = residents.find_or_add<Counter>("gpu held", Keeping::while_room, 10U, Device::gpu);
  residents.find_or_add<Counter>("gpu older", Keeping::while_room, 20U, Device::gpu);
  residents.find_or_add<Counter>("gpu newer", Keeping::cached, 40U, Device::gpu);
  EXPECT_TRUE(residents.evict_oldest(Device::gpu));
  EXPECT_TRUE(residents.list("gpu o").empty());
  EXPECT_TRUE(residents.evict_oldest(Device::gpu));
  EXPECT_FALSE(residents.evict_oldest(Device::gpu));
  EXPECT_EQ(residents.list("").size(), 2);
  residents.erase_all("gpu");
  EXPECT_EQ(residents.list("").front()->place(), Device::cpu);
}

TEST(Residents, ACallGoesOnBuildingWhereACancelledOneStopped) {
  Residents residents;
  {
    Workers first_call;
    EXPECT_TRUE(residents.find_or_add<Counter>("a", Keeping::while_room, 1U)->finish(first_call).advance());
  }
  Workers second_call;
  const auto same = residents.find<Counter>("a");
  EXPECT_EQ(same->steps(), 1);
  while (same->build_more(second_call)) {
  }
  EXPECT_EQ(same->steps(), 3);
}

TEST(Residents, AFailureReachesAllWhoWaitAndIsThenForgotten) {
  Residents residents;
  Workers workers;
  const auto failing = residents.find_or_add<Counter>("a", Keeping::while_room, 1U, Device::cpu, true);
  EXPECT_THROW(failing->build_more(workers), std::runtime_error);
  EXPECT_THROW(failing->build_more(workers), std::runtime_error);
  EXPECT_EQ(residents.find<Counter>("a"), nullptr);
}

}  // namespace
}  // namespace minima
