// The ways of running a job, and a fixture for the tests that each must pass.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "core/residents.hpp"
#include "engine/thread_pool.hpp"
#include "support/jobs.hpp"

namespace minima::testing {

struct Runner {
  std::string name;
  Device device;
  std::int64_t simd_target;  // 0 is the best there is
  std::uint32_t threads;

  friend std::ostream& operator<<(std::ostream& out, const Runner& runner) { return out << runner.name; }
};

// Every instruction set that this processor has, all its cores, and the GPU.
std::vector<Runner> all_runners();
// The best instruction set on all cores, and the GPU.
std::vector<Runner> fastest_runners();

class OnRunner : public ::testing::TestWithParam<Runner> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] static bool on_gpu() { return GetParam().device == Device::gpu; }
  Workers& workers() { return workers_; }
  Context context() { return {.workers = &workers_, .residents = &residents_, .cards = cards_}; }
  // Has searches shared as among that many cards. On the CPU each is a thread, and on the GPU a seat at the one card.
  void set_cards(std::uint32_t count);

  void set_batch_records(std::size_t records) { batch_records_ = records; }

  template <Plain Record>
  std::vector<Record> records_of(Job& job) const {
    return drain<Record>(job, batch_records_);
  }

 private:
  std::size_t batch_records_ = 50'000;
  engine::PooledWorkers workers_{GetParam().threads};
  Residents residents_;
  std::vector<AtCard> cards_;
};

template <class Record>
::testing::AssertionResult same(const char* what, const std::vector<Record>& found,
                                const std::vector<Record>& expected) {
  const auto [one, other] = std::ranges::mismatch(found, expected);
  if (one == found.end() && other == expected.end()) return ::testing::AssertionSuccess();
  auto failure = ::testing::AssertionFailure() << what << ": " << found.size() << " rows for " << expected.size();
  if (one != found.end() && other != expected.end()) {
    failure << "; found " << *one << " in place of " << *other << " at " << one - found.begin();
  }
  return failure;
}

}  // namespace minima::testing

#define INSTANTIATE_ON_RUNNERS(suite, runners) \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::ValuesIn(runners), ::testing::PrintToStringParamName())
