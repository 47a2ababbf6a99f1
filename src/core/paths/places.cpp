#include "core/paths/places.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {

// Two points at one place are one stop, unless they are on opposite sides of the road.
double direct_cost(const Spot& from, const Spot& to) {
  if (!to.is_inside_edge() || from.edge_ahead() != to.edge_id) return kInfinity;
  if (to.history != Spot::kAnyHistory && to.history != from.history) return kInfinity;
  const auto cost_along = [&](Direction way) { return to.costs[way] < kInfinity ? from.costs[way] : kInfinity; };
  const double fraction = from.turned ? from.turned->fraction : from.fraction;
  if (fraction < to.fraction) return from.penalty + ((to.fraction - fraction) * cost_along(Direction::forward));
  if (fraction > to.fraction) return from.penalty + ((fraction - to.fraction) * cost_along(Direction::backward));
  const bool is_closed = from.costs == BothWays<double>{kInfinity, kInfinity};
  return is_closed || std::min(cost_along(Direction::forward), cost_along(Direction::backward)) < kInfinity
             ? from.penalty
             : kInfinity;
}

const Point* find_point(std::span<const Point> points, std::int64_t id) {
  const auto point = std::ranges::lower_bound(points, id, {}, &Point::id);
  return point != points.end() && point->id == id ? &*point : nullptr;
}

const EdgeIndex::Entry& edge_of(const Graph& graph, const Point& point) {
  return graph.present(graph.edges->find(point.edge_id)).front();
}

// On a one-way street either side will do.
Spot spot_of(const Graph& graph, const Point& point) {
  Spot spot{.is_point = true, .edge_id = point.edge_id, .fraction = point.fraction};
  if (!spot.is_inside_edge()) return spot;
  const EdgeIndex::Entry& edge = edge_of(graph, point);
  for (const Direction way : kDirections)
    spot.costs[way] = graph.weights->roads.forward.at(edge.tails[way], edge.arcs[way]);
  if (point.kerb != Kerb::either && graph.weights->directed &&
      std::max(spot.costs.forward, spot.costs.backward) < kInfinity)
    spot.costs[point.kerb == Kerb::from_source ? Direction::backward : Direction::forward] = kInfinity;
  if (graph.lengths) spot.length = graph.lengths->of_edge(point.edge_id);
  return spot;
}

Access access_to(const Spot& spot, State state, Direction way, Direction direction) {
  const bool is_by_target = way == direction;
  return {.state = state,
          .is_by_target = is_by_target,
          .cost = (is_by_target ? 1 - spot.fraction : spot.fraction) * spot.costs[way]};
}

void add_turns_into(const Turns& turns, Access entered, std::vector<Access>& accesses) {
  const Range row = turns.arcs.backward.from(entered.state);
  for (Arc arc = row.begin; arc < row.end; ++arc) {
    accesses.push_back({.state = turns.arcs.backward.heads[arc],
                        .is_by_target = entered.is_by_target,
                        .cost = turns.penalties[arc] + entered.cost});
  }
}

void check_point(const Graph& graph, const Point& point) {
  if (graph.find_vertex(point.id) != kNoVertex) {
    throw Error(Failure::bad_data,
                fmt::format("point {} would be vertex {}, which the graph has already", -point.id, point.id),
                "Point pid is vertex -pid. Give it another pid.");
  }
  const auto count = std::ranges::distance(graph.present(graph.edges->find(point.edge_id)));
  if (count == 1) return;
  throw Error(Failure::bad_data,
              fmt::format("point {} is on edge {}, which is {} the graph", -point.id, point.edge_id,
                          count == 0 ? "not in" : "more than once in"),
              count == 0 ? kUnknownEdgeHint : "A point needs an edge with an id of its own.");
}

void Places::reserve(std::size_t count) {
  ids_.reserve(count);
  first_.reserve(count + 1);
  accesses_.reserve(count);
}

void Places::add(const Graph& graph, std::span<const Point> points, std::int64_t id, Direction direction) {
  if (const Point* const point = find_point(points, id)) {
    add_point(graph, *point, direction);
  } else if (const Vertex vertex = graph.find_vertex(id); vertex != kNoVertex) {
    accesses_.push_back({.state = graph.network->seed_at(vertex, direction), .cost = 0});
  }
  ids_.push_back(id);
  first_.push_back(static_cast<std::uint32_t>(accesses_.size()));
}

void Places::add(std::int64_t id, const Spot& spot, std::span<const Access> accesses) {
  if (spot.is_point || spot.turned) {
    spots_.resize(size());
    spots_.push_back(spot);
  }
  accesses_.insert(accesses_.end(), accesses.begin(), accesses.end());
  ids_.push_back(id);
  first_.push_back(static_cast<std::uint32_t>(accesses_.size()));
}

void Places::add_copy(const Places& other, std::uint32_t place) {
  add(other.id(place), other.spot(place), other.accesses(place));
}

void Places::add_point(const Graph& graph, const Point& point, Direction direction) {
  const EdgeIndex::Entry& edge = edge_of(graph, point);
  spots_.resize(size());
  Spot& spot = spots_.emplace_back(spot_of(graph, point));
  if (direction == Direction::backward) spot.history = Spot::kAnyHistory;
  if (!spot.is_inside_edge()) {
    const Vertex vertex = point.fraction == 0 ? edge.tails.forward : edge.tails.backward;
    accesses_.push_back({.state = graph.network->seed_at(vertex, direction), .cost = 0});
    return;
  }
  const std::optional<Turns>& turns = graph.network->turns;
  for (const Direction way : kDirections) {
    const auto through = [&](State state) { return access_to(spot, state, way, direction); };
    if (spot.costs[way] == kInfinity) continue;
    if (direction == Direction::forward) {
      accesses_.push_back(through(turns ? turns->after(edge.arcs[way]) : edge.tails[opposite(way)]));
    } else if (!turns) {
      accesses_.push_back(through(edge.tails[way]));
    } else {
      turns->for_each_state_after(edge.arcs[way],
                                  [&](State state) { add_turns_into(*turns, through(state), accesses_); });
    }
  }
}

Steps Places::index_edges() {
  co_await in_steps(spots_.size(), [&](std::size_t place) {
    if (spots_[place].is_inside_edge()) by_edge_.emplace_back(spots_[place].edge_id, place);
  });
  co_await sort_in_steps(by_edge_);
}

std::span<const std::pair<std::int64_t, std::uint32_t>> Places::inside_edge(std::int64_t edge_id) const {
  return std::ranges::equal_range(by_edge_, edge_id, {}, &std::pair<std::int64_t, std::uint32_t>::first);
}

}  // namespace minima::paths
