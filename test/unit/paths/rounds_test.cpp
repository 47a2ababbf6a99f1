// Routes and tours through stops, against a search over the edges driven; and lengths, against the reference.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>

#include "core/tours/operation.hpp"
#include "unit/paths/cases.hpp"
#include "unit/properties.hpp"

namespace minima::testing {
namespace {

// The forbidden U-turns, and then the cost.
using Price = std::pair<int, double>;
constexpr Price kNoRound{1 << 30, paths::kInfinity};

// Tries every way of driving through the stops. Each row has its index as its id.
class Driver {
 public:
  Driver(const paths::reference::Map& map, Ids stops) : map_(&map), stops_(std::move(stops)) {
    stops_.erase(std::ranges::unique(stops_).begin(), stops_.end());
  }

  Price least_price() {
    if (const paths::Point* const point = inner_point(stops_[0])) {
      for (const bool way : {true, false}) {
        if (may_stop(*point, way)) offer({.driven = {{point->edge_id, way}}, .fraction = point->fraction}, {0, 0});
      }
    } else {
      offer({.vertex = vertex_of(stops_[0])}, {0, 0});
    }
    Price least = kNoRound;
    for (; !queue_.empty(); queue_.pop_front()) {
      const Van van = queue_.front();
      if (van.stops == stops_.size()) {
        least = std::min(least, prices_[van]);
      } else {
        van.vertex ? leave_vertex(van) : follow_edge(van);
      }
    }
    return least;
  }

 private:
  struct Van {
    std::size_t stops = 1;
    bool has_just_stopped = false;
    std::vector<std::pair<std::int64_t, bool>> driven = {};  // the last two edges, and whether from the source
    std::optional<std::int64_t> vertex = std::nullopt;       // or else it is on the last of those
    double fraction = 0;

    auto operator<=>(const Van&) const = default;
  };

  [[nodiscard]] const paths::EdgeRow& row(std::int64_t id) const { return map_->rows.at(static_cast<std::size_t>(id)); }
  [[nodiscard]] double cost(std::int64_t id, bool way) const {
    const auto open = [](double own) { return own < 0 ? paths::kInfinity : own; };
    const double ahead = open(way ? row(id).cost : row(id).reverse_cost);
    return map_->directed ? ahead : std::min(open(row(id).cost), open(row(id).reverse_cost));
  }
  [[nodiscard]] const paths::Point* inner_point(std::int64_t id) const {
    const auto point = std::ranges::find(map_->points, id, &paths::Point::id);
    return point != map_->points.end() && point->fraction > 0 && point->fraction < 1 ? &*point : nullptr;
  }
  [[nodiscard]] std::int64_t vertex_of(std::int64_t id) const {
    const auto point = std::ranges::find(map_->points, id, &paths::Point::id);
    if (point == map_->points.end() || inner_point(id) != nullptr) return id;
    return point->fraction == 0 ? row(point->edge_id).source : row(point->edge_id).target;
  }
  [[nodiscard]] bool may_stop(const paths::Point& point, bool way) const {
    const bool is_across = point.kerb == (way ? paths::Kerb::from_target : paths::Kerb::from_source);
    return std::isfinite(cost(point.edge_id, way)) &&
           (!is_across || !map_->directed || std::isinf(cost(point.edge_id, !way)));
  }

  void offer(const Van& van, Price price) {
    if (std::isinf(price.second) || !(price < prices_.try_emplace(van, kNoRound).first->second)) return;
    prices_[van] = price;
    queue_.push_back(van);
  }

  void enter(Van van, std::int64_t edge, bool way, double fraction) {
    auto [turns, spent] = prices_[van];
    if (!van.driven.empty() && van.driven.back() == std::pair(edge, !way)) {
      const double u_turn_cost = map_->u_turn_cost.value_or(0);
      const bool is_tolerated = std::isinf(u_turn_cost) && van.has_just_stopped;
      turns += is_tolerated ? 1 : 0;
      spent += is_tolerated ? 0 : u_turn_cost;
    }
    van.driven.emplace_back(edge, way);
    for (const auto& [path, penalty] : map_->restrictions) {
      const auto is_same = [](std::int64_t id, const auto& own) { return id == own.first; };
      if (path.size() <= van.driven.size() && std::equal(path.rbegin(), path.rend(), van.driven.rbegin(), is_same))
        spent += penalty;
    }
    if (van.driven.size() > (map_->u_turn_cost ? 2 : 1)) van.driven.erase(van.driven.begin());
    if (std::isfinite(cost(edge, way)))
      offer({.stops = van.stops, .driven = van.driven, .fraction = fraction}, {turns, spent});
  }

  void leave_vertex(const Van& van) {
    if (van.vertex == vertex_of(stops_[van.stops]))
      offer({.stops = van.stops + 1, .has_just_stopped = true, .driven = van.driven, .vertex = van.vertex},
            prices_[van]);
    for (const paths::EdgeRow& own : map_->rows) {
      if (own.source == van.vertex) enter(van, own.id, true, 0);
      if (own.target == van.vertex) enter(van, own.id, false, 1);
    }
  }

  void follow_edge(const Van& van) {
    const auto [edge, way] = van.driven.back();
    const auto price_at = [&, whole = cost(edge, way)](double fraction) {
      return Price{prices_[van].first, prices_[van].second + (std::abs(fraction - van.fraction) * whole)};
    };
    offer({.stops = van.stops, .driven = van.driven, .vertex = way ? row(edge).target : row(edge).source},
          price_at(way ? 1 : 0));
    const paths::Point* const next = inner_point(stops_[van.stops]);
    if (next != nullptr && next->edge_id == edge && may_stop(*next, way) &&
        (way ? next->fraction >= van.fraction : next->fraction <= van.fraction)) {
      offer({.stops = van.stops + 1, .has_just_stopped = true, .driven = van.driven, .fraction = next->fraction},
            price_at(next->fraction));
    }
    if (van.has_just_stopped && may_stop(*inner_point(stops_[van.stops - 1]), !way))
      enter(van, edge, !way, van.fraction);
  }

  const paths::reference::Map* map_;
  Ids stops_;
  std::map<Van, Price> prices_;
  std::deque<Van> queue_;
};

// Some vertices and points that a route leads to from a first one, which comes first. Most cases have turns.
std::pair<PathCase, Ids> any_round(paths::Goal goal, std::uint32_t most_stops) {
  PathCase asked =
      any_case(goal, {.vertices = 8, .longest_restriction = 3, .kind = CostKind::few_whole, .favours_turns = true});
  asked.options.through_stops = true;
  RC_PRE(asked.stored.rows.size() >= 2U);
  if (asked.stored.u_turn_cost && pick(0, 1) == 0) asked.stored.u_turn_cost = paths::kInfinity;
  const std::vector<paths::Point>& points = asked.stored.points;
  const std::int64_t first = points.empty() || pick(0, 1) == 0 ? asked.stored.rows[0].source : points[0].id;
  paths::reference::Map map = asked.map();
  map.u_turn_cost.reset();
  Ids reached;
  for (const auto& [id, cost] : paths::reference::costs_from(map, Ids{first})) reached.push_back(id);
  RC_PRE(std::ranges::any_of(reached,
                             [&](std::int64_t id) { return std::ranges::count(points, id, &paths::Point::id) == 0; }));
  RC_PRE(reached.size() >= 2U);
  Ids stops{first};
  for (std::uint32_t count = pick(2, most_stops); stops.size() < count;)
    stops.push_back(reached[pick(0, static_cast<std::uint32_t>(reached.size() - 1))]);
  return {asked, stops};
}

// Whether each step follows its edge to the next node, for at least that edge's cost.
bool follows_edges(paths::reference::Map map, std::span<const paths::PathRecord> steps) {
  map.u_turn_cost.reset();
  for (std::size_t i = 0; i + 1 < steps.size(); ++i) {
    const auto is_it = [&](const paths::reference::Move& move) {
      return move.edge == steps[i].edge && move.next.node == steps[i + 1].node && move.cost <= steps[i].cost;
    };
    if (std::ranges::none_of(paths::reference::moves_from(map, {.node = steps[i].node}), is_it)) return false;
  }
  return true;
}

TEST_P(Paths, ThroughStopsCostWhatTryingEveryWayDoes) {
  check([&] {
    auto [asked, stops] = any_round(paths::Goal::paths, 6);
    asked.starts.clear();
    asked.ends.assign(stops.begin() + 1, stops.end());
    for (std::uint32_t leg = 0; leg < asked.ends.size(); ++leg) asked.starts.push_back({stops[leg], {leg, leg + 1}});
    const paths::reference::Map map = asked.map();
    const auto steps = solve<paths::PathRecord>(asked);
    const auto legs = paths_in(steps);
    const Price expected = Driver(map, stops).least_price();
    RC_TAG(expected == kNoRound ? "no route" : fmt::format("{} forbidden U-turns", expected.first));
    RC_ASSERT((legs.size() == asked.ends.size()) == (expected != kNoRound));
    if (expected == kNoRound) return;
    double total = 0;
    for (std::size_t leg = 0; leg < legs.size(); ++leg) {
      RC_ASSERT(legs[leg].front().node == stops[leg] && legs[leg].back().node == stops[leg + 1]);
      RC_ASSERT(follows_edges(map, legs[leg]));
      total += legs[leg].back().agg_cost;
    }
    RC_ASSERT(total == expected.second);
  });
}

// `records` are those of a question through stops.
std::vector<tours::Leg> best_legs(std::span<const double> records, std::size_t stops_between) {
  std::vector<std::uint32_t> first_stances{0};
  for (const double count : records.first(stops_between))
    first_stances.push_back(first_stances.back() + static_cast<std::uint32_t>(std::bit_cast<std::int64_t>(count)));
  if (std::ranges::adjacent_find(first_stances) != first_stances.end()) return {};
  InputBuffer input;
  input.add_array(records.subspan(stops_between + 2));
  input.add_array<std::uint32_t>(first_stances);
  Workers workers;
  return drain<tours::Leg>(*tours::kOperation.start_on_cpu(input.finish(), {.workers = &workers}), 30);
}

TEST_P(Paths, ToursCostWhatTryingEveryOrderAndWayDoes) {
  check([&] {
    auto [asked, stops] = any_round(paths::Goal::costs, 5);
    const std::int64_t first = stops.front();
    const std::int64_t last = pick(0, 1) == 0 ? first : stops.back();
    std::erase_if(stops, [&](std::int64_t id) { return id == first || id == last; });
    std::ranges::sort(stops);
    stops.erase(std::ranges::unique(stops).begin(), stops.end());
    const auto around = [](const Ids& before, Ids between, std::int64_t after) {
      between.insert(between.begin(), before.begin(), before.end());
      between.push_back(after);
      return between;
    };
    asked.ask_all(around({}, stops, first), around({}, stops, last));
    const std::vector<tours::Leg> legs = best_legs(solve<double>(asked), stops.size());

    const paths::reference::Map map = asked.map();
    Price least = kNoRound;
    for (bool more = true; more; more = std::ranges::next_permutation(stops).found)
      least = std::min(least, Driver(map, around({first}, stops, last)).least_price());
    RC_ASSERT(legs.empty() == (least == kNoRound));
    if (legs.empty()) return;
    Ids order{first};
    double total = 0;
    for (const tours::Leg& leg : legs) {
      order.push_back(leg.stop < stops.size() ? stops[leg.stop] : last);
      total += leg.cost;
    }
    RC_ASSERT(total == least.second && Driver(map, order).least_price() == least);
  });
}

// Costs are eighths, so the reference can carry a length in the lower digits of a cost.
TEST_P(Paths, LengthsAreTheLeastAmongTheCheapestRoutes) {
  check([&] {
    constexpr double kEighth = 1 << 20;
    PathCase asked = any_case(paths::Goal::lengths, {.kind = CostKind::few_whole});
    paths::reference::Map map = asked.map();
    for (paths::EdgeRow& row : map.rows) {
      const double length = asked.lengths.emplace_back(paths::Length{row.id, 1.0 * pick(0, 9)}).length;
      if (row.cost >= 0) row.cost = (row.cost * 8 * kEighth) + length;
      if (row.reverse_cost >= 0) row.reverse_cost = (row.reverse_cost * 8 * kEighth) + length;
    }
    for (auto& restriction : map.restrictions) restriction.second *= 8 * kEighth;
    if (map.u_turn_cost) *map.u_turn_cost *= 8 * kEighth;

    std::vector<double> expected;
    for (const paths::Start& start : asked.starts) {
      const auto both = paths::reference::costs_from(map, Ids{start.id});
      std::vector<double> lengths;
      for (const std::int64_t end : std::span(asked.ends).subspan(start.ends.begin, start.ends.size())) {
        const double sum = both.contains(end) ? both.at(end) : paths::kInfinity;
        expected.push_back(std::floor(sum / kEighth) / 8);
        lengths.push_back(std::fmin(sum, std::fmod(sum, kEighth)));
      }
      expected.insert(expected.end(), lengths.begin(), lengths.end());
    }
    RC_ASSERT(solve<double>(asked) == expected);
  });
}

}  // namespace
}  // namespace minima::testing
