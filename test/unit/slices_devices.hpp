// The fixture that holds each way of running a search to the reference.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "core/slices/plan.hpp"
#include "core/slices/search.hpp"
#include "engine/thread_pool.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"
#include "support/vectors.hpp"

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

struct Question {
  Vectors corpus;
  std::optional<Vectors> against = std::nullopt;
  slices::Options options;
};

class SlicesOnDevice : public ::testing::TestWithParam<Runner> {
 protected:
  void SetUp() override;
  void TearDown() override;

  // The device's own at first. Tests change it to reach with small inputs what otherwise only large ones do.
  slices::Tuning& tuning() { return tuning_; }
  void set_batch_records(std::size_t records) { batch_records_ = records; }

  std::unique_ptr<Job> start(const Question& question, slices::Goal goal);

  std::vector<slices::Match> pairs(const Question& question);
  std::vector<slices::Match> neighbors(const Question& question);
  std::vector<float> matrix(const Question& question);

  // Compares pairs and neighbours with the reference's, and the matrix too where the question has one.
  ::testing::AssertionResult agrees_with_reference(const Question& question);

 private:
  slices::Tuning tuning_{};
  std::size_t batch_records_ = 50'000;
  engine::PooledWorkers workers_{GetParam().threads};
};

std::vector<slices::Match> reference_pairs(const Question& question);

}  // namespace minima::testing
