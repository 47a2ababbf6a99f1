#include "core/steps.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace minima {
namespace {

Steps spell(std::string& log, std::string word, std::shared_ptr<int> /*held*/ = nullptr) {
  for (const char letter : word) {
    if (letter == '!') throw std::runtime_error("stopped");
    log += letter;
    co_await next_step();
  }
}

Steps spell_both(std::string& log, std::string first, std::string second, std::shared_ptr<int> held = nullptr) {
  co_await spell(log, first, std::move(held));
  co_await Steps();
  co_await spell(log, second);
}

TEST(Steps, AwaitedStepsBecomeTheCallersOwn) {
  std::string log;
  for (Steps steps = spell_both(log, "ab", "c"); steps.advance();) log += '|';
  EXPECT_EQ(log, "a|b|c|");
}

TEST(Steps, AnErrorInAwaitedStepsReachesWhoeverAdvances) {
  std::string log;
  Steps later = spell_both(log, "a!", "c");
  EXPECT_TRUE(later.advance());
  EXPECT_THROW(later.advance(), std::runtime_error);
  EXPECT_THROW(spell_both(log, "!", "c").advance(), std::runtime_error);
  EXPECT_EQ(log, "a");
}

TEST(Steps, AbandoningThemFreesTheAwaitedOnes) {
  std::string log;
  const auto held = std::make_shared<int>();
  Steps steps = spell_both(log, "ab", "c", held);
  steps.advance();
  EXPECT_GT(held.use_count(), 1);
  steps = {};
  EXPECT_EQ(held.use_count(), 1);
}

}  // namespace
}  // namespace minima
