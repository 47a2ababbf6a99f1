// The k shortest paths and tours, against trying every way.
#include <algorithm>
#include <numeric>
#include <set>

#include "core/paths/tour.hpp"
#include "kernels/paths/operation.hpp"
#include "support/path_jobs.hpp"
#include "unit/paths/cases.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

// The same roads with the two places as vertices of their own. A piece has an id of its own, and a share of the costs.
paths::reference::Map split_at(paths::reference::Map map, const Ids& places) {
  std::vector<paths::Point> points = std::exchange(map.points, {});
  std::erase_if(points, [&](const paths::Point& point) { return std::ranges::find(places, point.id) == places.end(); });
  std::ranges::sort(points, {}, &paths::Point::fraction);
  for (const paths::EdgeRow& row : std::exchange(map.rows, {})) {
    std::int64_t last = row.source;
    double done = 0;
    const auto reach = [&](std::int64_t next, double fraction) {
      const auto share = [&](double cost) { return fraction == done ? 0 : cost * (fraction - done); };
      map.rows.push_back({std::ssize(map.rows), last, next, share(row.cost), share(row.reverse_cost)});
      last = next;
      done = fraction;
    };
    for (const paths::Point& point : points) {
      if (point.edge_id != row.id) continue;
      if (point.fraction > 0 && point.fraction < 1) {
        reach(point.id, point.fraction);
      } else {
        map.rows.push_back({std::ssize(map.rows), point.id, point.fraction == 0 ? row.source : row.target, 0, 0});
      }
    }
    reach(row.target, 1);
  }
  return map;
}

// Any way but the empty one is then a loop.
bool share_a_place(const paths::reference::Map& map, std::int64_t a, std::int64_t b) {
  const auto one = std::ranges::find(map.points, a, &paths::Point::id);
  const auto other = std::ranges::find(map.points, b, &paths::Point::id);
  return one != map.points.end() && other != map.points.end() && one->edge_id == other->edge_id &&
         one->fraction == other->fraction;
}

// The costs of all routes on from the last position. With turns of two edges a position is the last one, and its
// direction. NOLINTNEXTLINE(misc-no-recursion): as deep as a route is long
void try_all(const paths::reference::Map& map, std::vector<paths::reference::Position>& route, double cost,
             std::int64_t end, std::vector<double>& costs) {
  if (route.back().node == end) {
    costs.push_back(cost);
    return;
  }
  for (const auto& move : paths::reference::moves_from(map, route.back())) {
    if (move.next.node == route.front().node || std::ranges::count(route, move.next) > 0 ||
        cost + move.cost == paths::kInfinity)
      continue;
    route.push_back(move.next);
    try_all(map, route, cost + move.cost, end, costs);
    route.pop_back();
  }
}

TEST(Alternatives, AreTheCheapestOfAllPathsWithoutLoops) {
  check([&] {
    PathCase asked = any_case(paths::Goal::alternatives, {.vertices = 7, .longest_restriction = 2});
    if (asked.stored.u_turn_cost || !asked.has_exact_sums) asked.stored.points.clear();
    RC_PRE(!asked.stored.u_turn_cost || asked.stored.rows.size() <= 7U);
    RC_PRE(asked.starts[0].id != asked.ends[0]);
    asked.options.k = *rc::gen::element(pick(1, 6), 200U);
    const auto solve = [&] {
      Workers workers;
      Context context{.workers = &workers};
      prepare_case(asked, context);
      return drain<paths::PathRecord>(*start_by_method(paths::problem_in(context), workers, paths::Method::own));
    };
    const auto steps = solve();

    std::vector<double> expected;
    std::vector<paths::reference::Position> route{{.node = asked.starts[0].id}};
    const auto map = asked.map();
    try_all(map.points.empty() ? map : split_at(map, {asked.starts[0].id, asked.ends[0]}), route, 0, asked.ends[0],
            expected);
    std::ranges::sort(expected);
    if (share_a_place(map, asked.starts[0].id, asked.ends[0])) expected.resize(1);
    expected.resize(std::min<std::size_t>(expected.size(), asked.options.k));

    std::vector<double> found;
    for (const auto path : paths_in(steps)) {
      RC_ASSERT(is_walk(map, path));
      found.push_back(path.back().agg_cost);
    }
    RC_ASSERT(found == expected);
    if (!asked.stored.u_turn_cost) std::ranges::reverse(asked.stored.rows);
    RC_ASSERT(solve() == steps);
  });
}

double cost_of_order(const tours::Tour& tour, std::span<const std::uint32_t> stops) {
  double cost = 0;
  std::uint32_t last = tour.others;
  for (const std::uint32_t stop : stops) cost += tour.costs.at(std::exchange(last, stop)).at(stop);
  return tour.round_trip ? cost + tour.costs.at(last).at(tour.others) : cost;
}

class Tours : public OnRunner {
 protected:
  tours::Order solve(const tours::Tour& tour, bool on_device) {
    InputBuffer buffer;
    buffer.add_value(tour);
    const Input input = buffer.finish();
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_device) return drain<tours::Order>(*tours::start_on_gpu(input, context()), 1).at(0);
    }
    return drain<tours::Order>(*tours::kOperation.start_on_cpu(input, context()), 1).at(0);
  }
};

TEST_P(Tours, AgreeWithTryingEveryOrder) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const auto kind = static_cast<CostKind>(pick(0, 3));
    tours::Tour tour{.others = pick(1, 6), .round_trip = *rc::gen::arbitrary<bool>()};
    for (auto& row : tour.costs) {
      for (double& cost : row) cost = std::abs(any_cost(random, kind));
    }
    std::vector<std::uint32_t> stops(tour.others);
    std::iota(stops.begin(), stops.end(), 0);
    double least = paths::kInfinity;
    do {
      least = std::min(least, cost_of_order(tour, stops));
    } while (std::ranges::next_permutation(stops).found);

    const tours::Order order = solve(tour, on_gpu());
    const auto found = std::span(order.stops).first(tour.others);
    RC_ASSERT(order.cost == least && order.stops == solve(tour, false).stops);
    RC_ASSERT(least == paths::kInfinity ||
              (std::ranges::is_permutation(found, stops) && cost_of_order(tour, found) == least));
  });
}

// Only the steps from each stop to the one that is five further cost 1.
TEST_P(Tours, TheLargestFindsAHiddenRing) {
  tours::Tour tour{.others = tours::kMostStops - 1};
  for (std::uint32_t from = 0; from < tours::kMostStops; ++from) {
    tour.costs.at(from).fill(2);
    tour.costs.at(from).at((from + 5) % tours::kMostStops) = 1;
  }
  const tours::Order order = solve(tour, on_gpu());
  EXPECT_EQ(order.cost, 22);
  for (std::uint32_t i = 0; i < tour.others; ++i)
    EXPECT_EQ(order.stops.at(i), (tour.others + (5 * (i + 1))) % tours::kMostStops);
}

INSTANTIATE_ON_RUNNERS(Tours, fastest_runners());

}  // namespace
}  // namespace minima::testing
