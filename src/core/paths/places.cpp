#include "core/paths/places.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {

double direct_cost(const Spot& from, const Spot& to) {
  if (!from.is_inside_edge() || !to.is_inside_edge() || from.edge_id != to.edge_id) return kInfinity;
  if (from.fraction == to.fraction) return 0;
  return from.fraction < to.fraction ? (to.fraction - from.fraction) * from.costs.forward
                                     : (from.fraction - to.fraction) * from.costs.backward;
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
  if (const auto point = std::ranges::lower_bound(points, id, {}, &Point::id);
      point != points.end() && point->id == id) {
    add_point(graph, *point, direction);
  } else if (const Vertex vertex = graph.find_vertex(id); vertex != kNoVertex) {
    accesses_.push_back({.state = graph.network->seed_at(vertex, direction), .cost = 0});
  }
  ids_.push_back(id);
  first_.push_back(static_cast<std::uint32_t>(accesses_.size()));
}

void Places::add_copy(const Places& other, std::uint32_t place) {
  if (other.spot(place).is_point) {
    spots_.resize(size());
    spots_.push_back(other.spot(place));
  }
  accesses_.insert(accesses_.end(), other.accesses(place).begin(), other.accesses(place).end());
  ids_.push_back(other.id(place));
  first_.push_back(static_cast<std::uint32_t>(accesses_.size()));
}

void Places::add_point(const Graph& graph, const Point& point, Direction direction) {
  const EdgeIndex::Entry& edge = graph.present(graph.edges->find(point.edge_id)).front();
  spots_.resize(size());
  Spot& spot = spots_.emplace_back(Spot{.is_point = true, .edge_id = point.edge_id, .fraction = point.fraction});
  if (!spot.is_inside_edge()) {
    const Vertex vertex = point.fraction == 0 ? edge.tails.forward : edge.tails.backward;
    accesses_.push_back({.state = graph.network->seed_at(vertex, direction), .cost = 0});
    return;
  }
  for (const Direction way : kDirections) {
    spot.costs[way] = graph.weights->roads.forward.at(edge.tails[way], edge.arcs[way]);
    const double share = way == direction ? 1 - point.fraction : point.fraction;
    if (spot.costs[way] < kInfinity) add_way(graph, edge, way, share * spot.costs[way], direction);
  }
}

// Adds the accesses for driving a point's edge in the direction `way`. A route leaves the point by driving the rest of
// that arc. It arrives by turning into the arc, so with turns each state that it can turn from is an access, which
// includes the turn's penalty.
void Places::add_way(const Graph& graph, const EdgeIndex::Entry& edge, Direction way, double cost,
                     Direction direction) {
  const std::optional<Turns>& turns = graph.network->turns;
  const auto add_access = [&](State state, double penalty) {
    accesses_.push_back({.state = state, .is_by_target = way == direction, .cost = penalty + cost});
  };
  if (direction == Direction::forward) {
    add_access(turns ? turns->after(edge.arcs[way]) : edge.tails[opposite(way)], 0);
  } else if (!turns) {
    add_access(edge.tails[way], 0);
  } else {
    turns->for_each_state_after(edge.arcs[way], [&](State state) {
      const Range row = turns->arcs.backward.from(state);
      for (Arc arc = row.begin; arc < row.end; ++arc)
        add_access(turns->arcs.backward.heads[arc], turns->penalties[arc]);
    });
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
