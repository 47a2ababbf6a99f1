// best_permutation, best_triangle and walk_range against brute force and published values.
#include <numeric>

#include "support/vectors.hpp"
#include "support/workloads.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

using permutations::Order;
using triangles::Point;
using triangles::Triangle;

class Workloads : public OnRunner {
 protected:
  template <class Record, class Question>
  std::vector<Record> answer(const Question& question) {
    return records_of<Record>(*start_workload(question, GetParam().device, workers()));
  }

  template <class Record, class Question>
  static std::vector<Record> answer_of_one_thread(const Question& question) {
    Workers this_thread;
    return drain<Record>(*start_workload(question, Device::cpu, this_thread));
  }
};

// Few values make ties, and unlike sizes make the order of adding matter.
TEST_P(Workloads, PermutationsAgreeWithBruteForce) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t kind = pick(0, 2);
    const auto cost = [&]() -> double {
      if (kind == 0) return random.between(0, 2);
      return random.real() * (kind == 1 ? 0.1 : std::pow(10, random.between(0, 20)));
    };
    permutations::Problem problem{
        .size = *rc::gen::element(pick(1, 7), 8U, 8U, 9U), .has_target = pick(0, 1) == 1, .target = 3 * cost()};
    for (auto& row : problem.costs) std::ranges::generate(row, cost);
    Order first;
    std::iota(first.items.begin(), first.items.begin() + problem.size, 0);
    RC_ASSERT(answer<Order>(problem) == std::vector{search_plainly(problem, first, 0)});
  });
}

TEST_P(Workloads, APlantedOrderIsFoundInTheLastStep) {
  permutations::Problem problem{.size = on_gpu() ? 14U : 11U};
  Order reversed{.total = -1.0 * problem.size};
  for (std::uint32_t position = 0; position < problem.size; ++position) {
    reversed.items[position] = static_cast<std::uint8_t>(problem.size - 1 - position);
    problem.costs[position][reversed.items[position]] = -1;
  }
  EXPECT_TRUE(answer<Order>(problem) == std::vector{reversed});
}

TEST_P(Workloads, ThePublishedLargeOrderOfThirteen) {
  const permutations::Problem problem = weighted_values(13, 8030.513);
  const Order found = answer<Order>(problem).at(0);
  EXPECT_EQ(found.items, (decltype(found.items){4, 8, 1, 6, 12, 11, 9, 5, 10, 7, 2, 3, 0}));
  EXPECT_NEAR(problem.score(found.total), 8783.86303107013, 1e-11);
}

TEST(Permutations, TheLastBranchOfSixteenItemsIsReached) {
  const permutations::Problem problem{.size = 16};
  EXPECT_EQ(problem.branches(), 20'922'789'888'000 / 5040);
  std::vector<std::uint32_t> items;
  const auto left = walk_to_branch(problem, problem.branches() - 1,
                                   [&](std::uint32_t, std::uint32_t item) { items.push_back(item); });
  EXPECT_EQ(items, (std::vector<std::uint32_t>{15, 14, 13, 12, 11, 10, 9, 8, 7}));
  EXPECT_EQ(left.at(6), 6);
}

// A small lattice has many collinear and repeated points; its corners may lie at the limit.
TEST_P(Workloads, TrianglesAgreeWithBruteForce) {
  check([&] {
    const std::uint32_t reach = *rc::gen::element(1U, 2U, 4U, 1024U);
    const std::int64_t scale = *rc::gen::element(1U, triangles::kLargestCoordinate / reach);
    const std::uint32_t jitter = pick(0, 1);
    const auto coordinate = [&] {
      const std::int64_t value = ((std::int64_t{pick(0, 2 * reach)} - reach) * scale) + pick(0, jitter);
      return static_cast<std::int32_t>(std::min<std::int64_t>(value, triangles::kLargestCoordinate));
    };
    const bool on_a_line = pick(0, 9) == 0;
    std::vector<Point> points(pick(0, 28));
    for (Point& point : points) {
      point.x = coordinate();
      point.y = on_a_line ? point.x : coordinate();
    }
    RC_ASSERT(answer<Triangle>(points) == count_plainly(points));
  });
}

TEST_P(Workloads, LargeSetsOfPointsInManySteps) {
  Random random(3);
  std::vector<Point> points(on_gpu() ? 10'000 : 700);
  for (Point& point : points)
    point = {static_cast<std::int32_t>(random.between(0, 9999)), static_cast<std::int32_t>(random.between(0, 9999))};
  const std::vector some(points.begin(), points.begin() + 700);
  EXPECT_TRUE(answer<Triangle>(some) == answer_of_one_thread<Triangle>(some));

  const auto last = static_cast<std::uint32_t>(points.size() - 1);
  points[5] = {-1, -1};
  points[last] = {30'000, -1};
  points[77] = {-1, 30'000};
  EXPECT_TRUE(answer<Triangle>(points) ==
              (std::vector<Triangle>{{{5, 77, last}, static_cast<std::int32_t>(last - 2)}}));
}

TEST_P(Workloads, WalksAgreeWithBruteForce) {
  check([&] {
    const walks::RandomWalk walk{.steps = pick(0, 11), .p = pick(0, 10) / 10.0};
    std::vector<double> expected(walk.steps + 1);
    for (std::uint32_t ups = 0; ups < 1U << walk.steps; ++ups) {
      double chance = 1;
      int place = 0;
      int least = 0;
      int most = 0;
      for (std::uint32_t step = 0; step < walk.steps; ++step) {
        const bool up = ((ups >> step) & 1) != 0;
        chance *= up ? walk.p : 1 - walk.p;
        place += up ? 1 : -1;
        least = std::min(least, place);
        most = std::max(most, place);
      }
      expected.at(static_cast<std::size_t>(most - least)) += chance;
    }
    const std::vector<double> found = answer<double>(walk);
    RC_ASSERT(found.size() == expected.size());
    for (std::size_t i = 0; i < found.size(); ++i) RC_ASSERT(std::abs(found[i] - expected[i]) <= 1e-13 * expected[i]);
  });
}

TEST_P(Workloads, ThePublishedLargeWalkAndItsTails) {
  const std::vector<double> found = answer<double>(walks::RandomWalk{.steps = 2000});
  double mean = 0;
  double squares = 0;
  for (double sites = 1; const double probability : found) {
    mean += sites * probability;
    squares += sites * sites * probability;
    ++sites;
  }
  EXPECT_NEAR(mean, 71.37388359456314, 1e-11);
  EXPECT_NEAR(squares - (mean * mean), 452.03692303757, 1e-9);

  // Two walks never turn, and two always do.
  const std::vector<double> tails = answer<double>(walks::RandomWalk{.steps = 1070});
  EXPECT_EQ(tails.back(), 0x1p-1069);
  EXPECT_EQ(tails.at(1), 0x1p-1069);

  const walks::RandomWalk uneven{.steps = 1100, .p = 0.7};
  EXPECT_TRUE(answer<double>(uneven) == answer_of_one_thread<double>(uneven));
}

INSTANTIATE_ON_RUNNERS(Workloads, fastest_runners());

}  // namespace
}  // namespace minima::testing
