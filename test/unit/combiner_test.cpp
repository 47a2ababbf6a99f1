#include "core/combiner.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <span>
#include <stdexcept>
#include <thread>

namespace minima {
namespace {

struct Squaring {
  int number;
  int square = 0;
};

TEST(Combiner, ServesEachRequestOnceWithThoseThatItsLeaderAdmits) {
  constexpr int kThreads = 8;
  constexpr int kRequests = 200;
  Combiner<Squaring> combiner;
  std::size_t batches = 0;
  std::atomic<int> right = 0;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads.emplace_back([&, thread] {
      for (int i = 0; i < kRequests; ++i) {
        Squaring own{.number = (i * kThreads) + thread};
        const auto is_alike = [&](const Squaring& other) { return other.number % 2 == own.number % 2; };
        combiner.submit(own, is_alike, [&](std::span<Squaring* const> batch) {
          ++batches;
          std::this_thread::sleep_for(std::chrono::microseconds(200));
          for (Squaring* const one : batch) one->square += is_alike(*one) ? one->number * one->number : -1;
        });
        right += own.square == own.number * own.number ? 1 : 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(right, kThreads * kRequests);
  EXPECT_LT(batches, kThreads * kRequests);
}

TEST(Combiner, GoesOnAfterAFailure) {
  Combiner<Squaring> combiner;
  Squaring own{.number = 3};
  const auto admits = [](const Squaring& /*other*/) { return true; };
  EXPECT_THROW(combiner.submit(own, admits, [](auto& /*batch*/) { throw std::runtime_error("full"); }),
               std::runtime_error);
  combiner.submit(own, admits, [](auto& batch) { batch.at(0)->square = 9; });
  EXPECT_EQ(own.square, 9);
}

}  // namespace
}  // namespace minima
