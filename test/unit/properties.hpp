// Seeded property tests. RC_PARAMS="seed=N" asks other questions.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdint>
#include <cstdlib>
#include <string>

namespace minima::testing {

inline std::uint32_t pick(std::uint32_t least, std::uint32_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline void require(const ::testing::AssertionResult& result) {
  if (!result) RC_FAIL(result.message());
}

// RapidCheck takes the last value of each parameter, so the environment's replace these one by one.
// NOLINTBEGIN(concurrency-mt-unsafe): no job is running
inline void set_parameters() {
  static const char* const asked = std::getenv("RC_PARAMS");
  setenv("RC_PARAMS", (std::string("seed=20261225 max_success=150 ") + (asked != nullptr ? asked : "")).c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

template <class Property>
void check(const Property& property) {
  set_parameters();
  EXPECT_TRUE(rc::check(::testing::UnitTest::GetInstance()->current_test_info()->name(), property));
}

}  // namespace minima::testing
