// Seeded property tests. RC_PARAMS="seed=N" asks other questions.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdint>
#include <cstdlib>

namespace minima::testing {

inline std::uint32_t pick(std::uint32_t least, std::uint32_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

inline void require(const ::testing::AssertionResult& result) {
  if (!result) RC_FAIL(result.message());
}

template <class Property>
void check(const Property& property) {
  setenv("RC_PARAMS", "seed=20261225 max_success=150", 0);  // NOLINT(concurrency-mt-unsafe): no job is running
  EXPECT_TRUE(rc::check(::testing::UnitTest::GetInstance()->current_test_info()->name(), property));
}

}  // namespace minima::testing
