#include "core/paths/stops/stop.hpp"

namespace minima::paths {

Stop::Stop(const Graph& graph, std::span<const Point> points, std::int64_t id)
    : graph_(&graph), turns_(graph.network->turns ? &*graph.network->turns : nullptr), points_(points), id_(id) {
  const Point* const point = find_point(points, id);
  if (point == nullptr) {
    vertex_ = graph.find_vertex(id);
    return;
  }
  edge_ = &edge_of(graph, *point);
  spot_ = spot_of(graph, *point);
  if (!spot_.is_inside_edge()) vertex_ = point->fraction == 0 ? edge_->tails.forward : edge_->tails.backward;
}

Stop::Stop(const Graph& graph, std::span<const Point> points, std::int64_t id, Vertex start) : Stop(graph, points, id) {
  has_states_ = turns_ != nullptr && is_known();
  if (!has_states_) return;
  if (vertex_ == kNoVertex) {
    for (const Direction way : kDirections) {
      if (spot_.costs[way] < kInfinity) add_stances_after(edge_->arcs[way], way);
    }
    return;
  }
  if (vertex_ == start) stances_.push_back({.state = vertex_, .way = Direction::forward});
  for (const State state : turns_->arcs.backward.heads_from(turns_->destination(vertex_))) {
    const Arc road = turns_->road_before(state);
    if (road != kNoArc && graph.weights->roads.forward.at(graph.network->roads.arcs.tail_of(road), road) < kInfinity)
      stances_.push_back({.state = state, .way = Direction::forward});
  }
}

void Stop::add_stances_after(Arc road, Direction way) {
  turns_->for_each_state_after(road, [&](State state) { stances_.push_back({.state = state, .way = way}); });
}

Spot Stop::spot_in(Stance stance) const {
  Spot spot = spot_;
  spot.costs[opposite(stance.way)] = kInfinity;
  spot.history = turns_->history_of(stance.state);
  return spot;
}

void Stop::add_arrival(std::uint32_t stance, Places& places) const {
  if (!has_states_) {
    places.add(*graph_, points_, id_, Direction::backward);
    return;
  }
  const Stance own = stances_[stance];
  std::vector<Access> accesses;
  if (vertex_ != kNoVertex) {
    accesses.push_back({.state = own.state, .cost = 0});
  } else {
    add_turns_into(*turns_, access_to(spot_, own.state, own.way, Direction::backward), accesses);
  }
  places.add(id_, spot_in(own), accesses);
}

// The route then stands at the start of the road back, so that it can reach a point on that road.
void Stop::turn_at_vertex(State state, Spot& spot, std::vector<Access>& accesses) const {
  const Roads& roads = graph_->network->roads;
  const Arc before = turns_->road_before(state);
  if (before == kNoArc || turns_->u_turn_cost < kInfinity) return;
  const Vertex tail = roads.arcs.tail_of(before);
  const Range back = roads.arcs.between(vertex_, tail);
  for (Arc road = back.begin; road < back.end; ++road) {
    const double cost = graph_->weights->roads.forward.at(vertex_, road);
    const auto [next, penalty] = turns_->turn_around(state, road);
    if (!roads.is_u_turn(tail, before, road) || penalty + cost == kInfinity) continue;
    accesses.push_back({.state = next, .cost = penalty + cost});
    const Direction way = roads.is_reversed(road) ? Direction::backward : Direction::forward;
    spot = spot_;
    spot.costs[way] = cost;
    spot.history = turns_->history_of(next);
    spot.penalty = penalty;
    spot.turned = {
        .edge_id = roads.edge_id(road), .vertex = vertex_, .fraction = way == Direction::forward ? 0.0 : 1.0};
  }
}

// A point with a side is left only in the direction in which it was reached.
void Stop::leave_edge(Stance stance, bool turns_around, Spot& spot, std::vector<Access>& accesses) const {
  double penalty = 0;
  if (turns_around) {
    const Direction way = opposite(stance.way);
    const Turns::Turn turn = turns_->turn_around(stance.state, edge_->arcs[way]);
    penalty = turn.penalty + (turns_->u_turn_cost < kInfinity ? turns_->u_turn_cost : 0);
    if (penalty == kInfinity || spot_.costs[way] == kInfinity) return;
    stance = {.state = turn.state, .way = way};
  }
  spot = spot_in(stance);
  spot.penalty = penalty;
  accesses.push_back(access_to(spot, stance.state, stance.way, Direction::forward));
  accesses.back().cost += penalty;
}

// Leaves `accesses` empty if there is no such departure.
void Stop::find_departure(Departure departure, Spot& spot, std::vector<Access>& accesses) const {
  const Stance stance = stances_[departure.stance];
  if (vertex_ == kNoVertex) {
    leave_edge(stance, departure.turns_around, spot, accesses);
  } else if (departure.turns_around) {
    turn_at_vertex(stance.state, spot, accesses);
  } else {
    spot = spot_;
    accesses.push_back({.state = stance.state, .cost = 0});
  }
}

std::vector<Departure> Stop::departures() const {
  std::vector<Departure> all;
  for (std::uint32_t stance = 0; stance < stance_count(); ++stance) {
    all.push_back({.stance = stance});
    const Departure turned{.stance = stance, .turns_around = true};
    Spot spot;
    std::vector<Access> accesses;
    if (has_states_) find_departure(turned, spot, accesses);
    if (!accesses.empty()) all.push_back(turned);
  }
  return all;
}

void Stop::add_departure(Departure departure, Places& places) const {
  if (!has_states_) {
    places.add(*graph_, points_, id_, Direction::forward);
    return;
  }
  Spot spot;
  std::vector<Access> accesses;
  find_departure(departure, spot, accesses);
  places.add(id_, spot, accesses);
}

}  // namespace minima::paths
