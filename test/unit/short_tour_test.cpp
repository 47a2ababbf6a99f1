// Short tours against Held and Karp's recurrence, and on large tasks whose optimum is known by construction.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <thread>
#include <utility>
#include <vector>

#include "core/tours/search.hpp"

namespace minima::testing::short_tours {
namespace {

using Stances = std::vector<std::uint32_t>;
using Length = std::pair<double, double>;  // U-turns and cost

constexpr double kNoRoute = std::numeric_limits<double>::infinity();
constexpr Length kNoTour{kNoRoute, kNoRoute};

struct Task {
  Stances first_stances{0};
  std::vector<double> costs;

  // cost(from, to) is given stances, of which home is the last.
  template <class Cost>
  Task(const Stances& counts, Cost cost) {
    for (const std::uint32_t count : counts) first_stances.push_back(first_stances.back() + count);
    for (std::uint32_t from = 0; from <= first_stances.back(); ++from) {
      for (std::uint32_t to = 0; to <= first_stances.back(); ++to) costs.push_back(cost(from, to));
    }
  }

  [[nodiscard]] tours::Tour tour() const { return {.first_stances = first_stances, .costs = costs}; }
  [[nodiscard]] std::size_t stop_of(std::uint32_t stance) const {
    return static_cast<std::size_t>(std::ranges::upper_bound(first_stances, stance) - first_stances.begin() - 1);
  }
};

Length extended(Length length, double cost) {
  if (std::isinf(cost)) return kNoTour;
  return {length.first + (std::signbit(cost) ? 1 : 0), length.second + std::abs(cost)};
}

Length held_karp(const Task& task) {
  const tours::Tour tour = task.tour();
  std::vector best(std::size_t{1} << tour.stops(), std::vector(tour.home() + 1, kNoTour));
  best[0][tour.home()] = {0, 0};
  for (std::size_t visited = 0; visited < best.size(); ++visited) {
    for (std::uint32_t to = 0; to < tour.home(); ++to) {
      const std::size_t more = visited | (std::size_t{1} << task.stop_of(to));
      for (std::uint32_t from = 0; from <= tour.home() && more != visited; ++from) {
        best[more][to] = std::min(best[more][to], extended(best[visited][from], tour.cost(from, to)));
      }
    }
  }
  Length least = kNoTour;
  for (std::uint32_t last = 0; last < tour.home(); ++last) {
    least = std::min(least, extended(best.back()[last], tour.cost(last, tour.home())));
  }
  return least;
}

// Also checks that the tour has each stop once.
Stances order_of(const Task& task, Workers&& workers = {}) {
  Stances stances{7, 7, 7};
  tours::find_short_order(task.tour(), workers, stances).finish();
  std::vector<std::size_t> stops;
  for (const std::uint32_t stance : stances) stops.push_back(task.stop_of(stance));
  std::vector<std::size_t> all(task.tour().stops());
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(stops);
  EXPECT_EQ(stops, all);
  return stances;
}

Length found_length(const Task& task) {
  const tours::Tour tour = task.tour();
  Length length{0, 0};
  std::uint32_t from = tour.home();
  for (const std::uint32_t to : order_of(task)) length = extended(length, tour.cost(std::exchange(from, to), to));
  return extended(length, tour.cost(from, tour.home()));
}

class Dice {
 public:
  std::uint32_t below(std::uint32_t limit) { return static_cast<std::uint32_t>(engine_() % limit); }

  Stances permutation(std::uint32_t size) {
    Stances numbers(size);
    std::iota(numbers.begin(), numbers.end(), 0);
    for (std::uint32_t i = 1; i < size; ++i) std::swap(numbers[i], numbers[below(i + 1)]);
    return numbers;
  }

 private:
  std::mt19937_64 engine_{1};  // NOLINT(bugprone-random-generator-seed): tests must repeat
};

Task any_task(Dice& dice, std::uint32_t stops, std::uint32_t most_stances) {
  Stances counts(stops);
  for (std::uint32_t& count : counts) count = 1 + dice.below(most_stances);
  return {counts, [&](std::uint32_t /*from*/, std::uint32_t /*to*/) {
            const double cost = dice.below(30);
            if (dice.below(8) == 0) return kNoRoute;
            return dice.below(3) == 0 ? -cost : cost;
          }};
}

// Blocks of a square grid with an even side. A tour with steps of one block exists, and none can be shorter.
Task grid(std::uint32_t side, std::uint32_t stops_per_place, const std::function<double(double)>& cost_of_blocks) {
  const Stances places = Dice().permutation(side * side * stops_per_place);
  const auto apart = [&](std::uint32_t a, std::uint32_t b) {
    return std::abs(static_cast<double>(a % side) - (b % side));
  };
  return {Stances(places.size() - 1, 1), [&](std::uint32_t from, std::uint32_t to) {
            return cost_of_blocks(apart(places[from], places[to]) + apart(places[from] / side, places[to] / side));
          }};
}

TEST(ShortTour, IsNearlyAlwaysOptimalForFewStops) {
  Dice dice;
  std::uint32_t misses = 0;
  for (std::uint32_t i = 0; i < 120; ++i) {
    const Task task = any_task(dice, 1 + (i % 10), 1 + (i / 30));
    const Length found = found_length(task);
    const Length least = held_karp(task);
    EXPECT_EQ(found.first, least.first) << "task " << i;
    if (found != least) ++misses;
  }
  EXPECT_LE(misses, 2U);
}

TEST(ShortTour, TakesTheBestStancesForItsOrder) {
  Dice dice;
  const Task task = any_task(dice, 60, 5);
  const tours::Tour tour = task.tour();
  std::vector<std::pair<std::uint32_t, Length>> ends{{tour.home(), {0, 0}}};
  const auto best_to = [&](std::uint32_t to) {
    Length best = kNoTour;
    for (const auto& [from, length] : ends) best = std::min(best, extended(length, tour.cost(from, to)));
    return best;
  };
  for (const std::uint32_t stance : order_of(task)) {
    const Range own = tour.stances_of(static_cast<std::uint32_t>(task.stop_of(stance)));
    decltype(ends) next;
    for (std::uint32_t to = own.begin; to < own.end; ++to) next.emplace_back(to, best_to(to));
    ends = next;
  }
  EXPECT_EQ(found_length(task), best_to(tour.home()));
}

TEST(ShortTour, IsNearTheOptimumOfAGrid) { EXPECT_LE(found_length(grid(16, 1, std::identity())).second, 256 * 1.01); }

TEST(ShortTour, KeepsStopsAtOnePlaceTogether) { EXPECT_EQ(found_length(grid(4, 12, std::identity())), Length(0, 16)); }

// Each leg costs a fee for leaving, a fee for arriving and a surcharge. All tours pay the same fees, and a hidden one
// pays no surcharge.
TEST(ShortTour, FindsAHiddenOneWayTour) {
  constexpr std::uint32_t kPlaces = 200;
  Dice dice;
  const Stances ranks = dice.permutation(kPlaces);
  const Stances leaving = dice.permutation(kPlaces);
  const Stances arriving = dice.permutation(kPlaces);
  const Task task(Stances(kPlaces - 1, 1), [&](std::uint32_t from, std::uint32_t to) {
    const bool is_hidden = (ranks[from] + 1) % kPlaces == ranks[to];
    return 0.0 + leaving[from] + arriving[to] + (is_hidden ? 0 : 1 + dice.below(5'000));
  });
  EXPECT_LE(found_length(task).second, kPlaces * (kPlaces - 1) * 1.01);
}

// The stops lie on a circular road, with a stance for each direction. Only going round once needs no U-turn.
TEST(ShortTour, FollowsARoadInOneDirection) {
  constexpr std::uint32_t kPlaces = 80;
  const Stances places = Dice().permutation(kPlaces);
  const Task task(Stances(kPlaces - 1, 2), [&](std::uint32_t from, std::uint32_t to) {
    const auto is_clockwise = [&](std::uint32_t stance) { return (stance + places[stance / 2]) % 2 == 0; };
    const double ahead = (places[to / 2] + kPlaces - places[from / 2]) % kPlaces;
    const double cost = is_clockwise(to) ? ahead : kPlaces - ahead;
    return is_clockwise(from) == is_clockwise(to) ? cost : -cost;
  });
  EXPECT_EQ(found_length(task), Length(0, kPlaces));
}

TEST(ShortTour, CopesWithCostsOfAnySize) {
  for (const double unit : {0.0, 0x1p-900, 0x1p1000}) {
    EXPECT_EQ(found_length(grid(6, 1, [&](double blocks) { return blocks * unit; })), Length(0, 36 * unit));
  }
  for (const double closed : {1e15, 1e300, kNoRoute}) {
    EXPECT_EQ(found_length(grid(6, 1, [&](double blocks) { return blocks > 2 ? closed : blocks; })), Length(0, 36));
  }
}

TEST(ShortTour, MindsOrdinaryLegsBesideAnUnavoidableHugeOne) {
  for (const double huge : {1e15, 1e300}) {
    Task task = grid(8, 1, std::identity());
    for (std::uint32_t from = 0; from < 64; ++from) task.costs[(from * 64) + 63] = huge;
    const Stances stances = order_of(task);
    double length = 0;
    std::uint32_t from = 63;
    for (const std::uint32_t to : stances) length += task.tour().cost(std::exchange(from, to), to);
    EXPECT_EQ(length, 63);
  }
}

// The stops lie in districts along a one-way road, and skipping a district is tempting.
TEST(ShortTour, LeavesNoStopBehind) {
  constexpr std::uint32_t kStops = 60;
  for (const std::uint32_t per_district : {1U, 4U}) {
    Dice dice;
    const Stances ranks = dice.permutation(kStops);
    const Task task(Stances(kStops, 1), [&](std::uint32_t from, std::uint32_t to) {
      if (to == kStops) return 0.0;
      if (from < kStops && ranks[to] / per_district < ranks[from] / per_district) return kNoRoute;
      return 100.0 - ranks[to] + dice.below(10);
    });
    EXPECT_LT(found_length(task), kNoTour);
  }
}

TEST(ShortTour, GivesSomeOrderIfThereIsNoRoute) {
  EXPECT_EQ(found_length(grid(6, 1, [](double /*blocks*/) { return kNoRoute; })), kNoTour);
}

TEST(ShortTour, DoesNotDependOnThreads) {
  struct ThreeThreads final : Workers {
    [[nodiscard]] std::uint32_t count() const override { return 3; }
    void run(std::size_t tasks, const std::function<void(std::size_t)>& task) override {
      std::vector<std::jthread> threads;
      threads.reserve(tasks);
      for (std::size_t i = 0; i < tasks; ++i) threads.emplace_back(task, i);
    }
  };
  Dice dice;
  const Task task = any_task(dice, 80, 3);
  EXPECT_EQ(order_of(task, ThreeThreads()), order_of(task));
}

}  // namespace
}  // namespace minima::testing::short_tours
