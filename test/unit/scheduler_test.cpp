#include "core/scheduler.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace minima {
namespace {

constexpr std::chrono::hours kForever(1);
constexpr std::chrono::hours kNoTime(0);
const int kFirstUser = 0;
const int kSecondUser = 0;

std::future<void> use_once(Scheduler& scheduler, Scheduler::User user) {
  return std::async(std::launch::async, [&scheduler, user] {
    scheduler.wait(user, [] {});
    scheduler.leave();
  });
}

bool goes_on_waiting(const std::future<void>& use) {
  return use.wait_for(std::chrono::milliseconds(20)) == std::future_status::timeout;
}

TEST(Scheduler, AUserAtWorkOnTheCpuHoldsNobodyUp) {
  Scheduler scheduler(kForever, std::chrono::milliseconds(1));
  ASSERT_TRUE(scheduler.try_enter(&kFirstUser));
  std::future<void> second = use_once(scheduler, &kSecondUser);
  EXPECT_TRUE(goes_on_waiting(second));
  scheduler.leave();
  second.get();
  EXPECT_FALSE(scheduler.try_enter(&kFirstUser));
}

TEST(Scheduler, AUserWhoComesStraightBackKeepsTheDeviceUntilItRests) {
  Scheduler scheduler(kForever, kForever);
  ASSERT_TRUE(scheduler.try_enter(&kFirstUser));
  scheduler.leave();
  std::future<void> second = use_once(scheduler, &kSecondUser);
  EXPECT_TRUE(goes_on_waiting(second));
  EXPECT_TRUE(scheduler.try_enter(&kFirstUser));
  scheduler.leave();
  scheduler.rest(&kFirstUser);
  second.get();
}

TEST(Scheduler, AUserWhoNeverPausesGivesWayAfterItsQuantum) {
  Scheduler scheduler(kNoTime, kForever);
  ASSERT_TRUE(scheduler.try_enter(&kFirstUser));
  std::future<void> second = use_once(scheduler, &kSecondUser);
  scheduler.leave();
  while (scheduler.try_enter(&kFirstUser)) scheduler.leave();
  second.get();
}

TEST(Scheduler, NoTwoUsersAreInsideAtOnce) {
  constexpr int kUses = 2000;
  Scheduler scheduler(std::chrono::microseconds(50), std::chrono::microseconds(10));
  std::atomic<int> inside = 0;
  std::atomic<int> alone = 0;
  std::vector<std::jthread> users(4);
  for (std::jthread& user : users) {
    user = std::jthread([&] {
      for (int use = 0; use < kUses; ++use) {
        if (!scheduler.try_enter(&user)) scheduler.wait(&user, [] {});
        ++inside;
        std::this_thread::yield();
        alone += inside-- == 1 ? 1 : 0;
        scheduler.leave();
      }
    });
  }
  users.clear();
  EXPECT_EQ(alone, 4 * kUses);
}

}  // namespace
}  // namespace minima
