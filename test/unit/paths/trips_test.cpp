// The k shortest paths and tours, against trying every way.
#include <algorithm>
#include <numeric>
#include <set>

#include "core/tours/operation.hpp"
#include "kernels/tours/operation.hpp"
#include "support/path_jobs.hpp"
#include "unit/paths/cases.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

bool has_two_kerbs(const paths::reference::Map& map, const paths::EdgeRow& row) {
  return map.directed && std::min(row.cost, row.reverse_cost) >= 0 && std::isfinite(row.cost + row.reverse_cost);
}

// Adds the pieces of a row between the points on it that are not on the side `across`.
void add_pieces(paths::reference::Map& map, const paths::EdgeRow& row, std::span<const paths::Point> points,
                std::optional<paths::Kerb> across) {
  std::int64_t last = row.source;
  double done = 0;
  const auto reach = [&](std::int64_t next, double fraction) {
    const auto share = [&](double cost, paths::Kerb way) {
      if (way == across) return -1.0;
      return fraction == done ? 0 : cost * (fraction - done);
    };
    map.rows.push_back({std::ssize(map.rows), last, next, share(row.cost, paths::Kerb::from_source),
                        share(row.reverse_cost, paths::Kerb::from_target)});
    last = next;
    done = fraction;
  };
  for (const paths::Point& point : points) {
    if (point.edge_id == row.id && point.fraction > 0 && point.fraction < 1 && point.kerb != across)
      reach(point.id, point.fraction);
  }
  reach(row.target, 1);
}

// The same roads with the two places as vertices of their own. A piece has an id of its own, and a share of the costs.
paths::reference::Map split_at(paths::reference::Map map, const Ids& places) {
  std::vector<paths::Point> points = std::exchange(map.points, {});
  std::erase_if(points, [&](const paths::Point& point) { return std::ranges::find(places, point.id) == places.end(); });
  std::ranges::sort(points, {}, &paths::Point::fraction);
  for (const paths::EdgeRow& row : std::exchange(map.rows, {})) {
    if (has_two_kerbs(map, row)) add_pieces(map, row, points, paths::Kerb::from_source);
    add_pieces(map, row, points, has_two_kerbs(map, row) ? std::optional(paths::Kerb::from_target) : std::nullopt);
    for (const paths::Point& point : points) {
      if (point.edge_id == row.id && (point.fraction == 0 || point.fraction == 1))
        map.rows.push_back({std::ssize(map.rows), point.id, point.fraction == 0 ? row.source : row.target, 0, 0});
    }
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
    if (share_a_place(asked.stored, asked.starts[0].id, asked.ends[0])) {
      for (paths::Point& point : asked.stored.points) point.kerb = paths::Kerb::either;
    }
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

struct TourCase {
  std::vector<std::uint32_t> first_stances{0};
  std::vector<double> costs;

  [[nodiscard]] tours::Tour tour() const { return {.first_stances = first_stances, .costs = costs}; }
};

// The legs with a forbidden U-turn, and the cost, of the best way on from a stance through the stops that are left.
// NOLINTNEXTLINE(misc-no-recursion): as deep as there are stops
std::pair<int, double> best_rest(const tours::Tour& tour, std::uint32_t from, std::uint32_t left,
                                 std::pair<int, double> so_far) {
  constexpr std::pair kNone(100, paths::kInfinity);
  const auto after_leg_to = [&](std::uint32_t to) {
    const double sum = so_far.second + std::abs(tour.cost(from, to));
    return std::isinf(sum) ? kNone : std::pair(so_far.first + (std::signbit(tour.cost(from, to)) ? 1 : 0), sum);
  };
  if (left == 0) return after_leg_to(tour.home());
  auto best = kNone;
  for (std::uint32_t stop = 0; stop < tour.stops(); ++stop) {
    for (std::uint32_t to = tour.stances_of(stop).begin; (left >> stop & 1) == 1 && to < tour.stances_of(stop).end;
         ++to)
      best = std::min(best, best_rest(tour, to, left ^ (1U << stop), after_leg_to(to)));
  }
  return best;
}

class Tours : public OnRunner {
 protected:
  std::vector<tours::Leg> solve(const TourCase& asked, bool on_device) {
    InputBuffer buffer;
    buffer.add_array<double>(asked.costs);
    buffer.add_array<std::uint32_t>(asked.first_stances);
    const Input input = buffer.finish();
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_device) return drain<tours::Leg>(*tours::start_on_gpu(input, context()), 5);
    }
    return drain<tours::Leg>(*tours::kOperation.start_on_cpu(input, context()), 5);
  }
};

// With U-turns the costs are whole, but for a huge one that no tour takes.
TEST_P(Tours, AgreeWithTryingEveryOrder) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const bool has_u_turns = pick(0, 1) == 0;
    const auto kind = has_u_turns ? CostKind::few_whole : static_cast<CostKind>(pick(0, 3));
    TourCase asked;
    const std::uint32_t stops = pick(1, 6);
    for (std::uint32_t stop = 0; stop < stops; ++stop)
      asked.first_stances.push_back(asked.first_stances.back() + pick(1, stops <= 3 ? 20 : 2));
    asked.costs.resize((asked.first_stances.back() + 1UL) * (asked.first_stances.back() + 1));
    for (double& cost : asked.costs)
      cost = std::abs(any_cost(random, kind)) * (has_u_turns && random.between(0, 3) > 0 ? -1 : 1);
    if (has_u_turns) asked.costs.front() = 1e200;

    const double least = best_rest(asked.tour(), asked.tour().home(), (1U << stops) - 1, {0, 0}).second;
    const std::vector<tours::Leg> legs = solve(asked, on_gpu());
    RC_ASSERT(legs == solve(asked, false) && legs.size() == (least < paths::kInfinity ? stops + 1 : 0));
    std::set<std::uint64_t> visited;
    double total = 0;
    for (const tours::Leg& leg : legs) {
      RC_ASSERT(leg.stop <= stops && visited.insert(leg.stop).second);
      total += leg.cost;
    }
    RC_ASSERT(legs.empty() || (total == least && legs.back().stop == stops));
  });
}

// Only the steps from each stop to the one that is five further cost 1.
TEST_P(Tours, TheLargestFindsAHiddenRing) {
  constexpr std::uint32_t kCount = tours::kMostExactStops;
  TourCase asked{.first_stances = std::vector<std::uint32_t>(kCount),
                 .costs = std::vector<double>(std::size_t{kCount} * kCount, 2)};
  std::iota(asked.first_stances.begin(), asked.first_stances.end(), 0);
  std::vector<tours::Leg> ring;
  for (std::uint32_t from = 0; from < kCount; ++from) {
    asked.costs.at((from * kCount) + ((from + 5) % kCount)) = 1;
    ring.push_back({.stop = (kCount - 1 + (5 * (from + 1))) % kCount, .cost = 1});
  }
  EXPECT_EQ(solve(asked, on_gpu()), ring);
}

INSTANTIATE_ON_RUNNERS(Tours, fastest_runners());

}  // namespace
}  // namespace minima::testing
