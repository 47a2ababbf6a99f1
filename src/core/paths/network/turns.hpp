// The edge-based graph that is searched instead of the roads when a graph has turn rules. Its states are, in this
// order:
//
//   an *origin* for each vertex       where routes from the vertex start
//   a *destination* for each vertex   where routes to the vertex end
//   one for each arc of the roads     the route has just driven that arc
//   *extra* states                    it has just driven an arc, and is two or more edges into a longer restriction
//
// An arc into a state of the last two kinds costs the turn's penalty plus the cost of that state's road. An arc into a
// destination costs nothing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "core/paths/network/roads.hpp"

namespace minima::paths {

struct Turns {
  struct Turn {
    State state;
    double penalty;
  };

  double u_turn_cost = kInfinity;
  std::uint32_t vertex_count = 0;
  std::uint32_t road_count = 0;
  BothWays<Arcs> arcs;
  std::vector<double> penalties;  // of each backward arc
  CostSummary summary;            // of the penalties
  std::vector<Arc> extra_roads;
  std::vector<std::pair<Arc, State>> extras_by_road;  // ascending
  // The U-turns that are part of a restriction, by the state before and the road back; ascending.
  std::vector<std::pair<std::pair<State, Arc>, Turn>> restricted_u_turns;

  [[nodiscard]] State destination(Vertex vertex) const { return vertex_count + vertex; }
  [[nodiscard]] bool is_destination(State state) const { return state - vertex_count < vertex_count; }
  // The state after driving this road as the first of a route.
  [[nodiscard]] State after(Arc road) const { return (2 * vertex_count) + road; }

  // The road that a route in this state has just driven; kNoArc for an origin or a destination.
  [[nodiscard]] Arc road_before(State state) const {
    if (state < after(0)) return kNoArc;
    return state < after(road_count) ? state - after(0) : extra_roads[state - after(road_count)];
  }

  // Tells apart the states after one road. It is 0 for the one that is not an extra state.
  [[nodiscard]] State history_of(State state) const { return state < after(road_count) ? 0 : state; }

  // Where a U-turn onto that road leads, even a forbidden one. Its penalty is that of the restrictions alone.
  [[nodiscard]] Turn turn_around(State state, Arc road) const;

  template <class Visit>
  void for_each_state_after(Arc road, const Visit& visit) const {
    visit(after(road));
    for (auto extra = std::ranges::lower_bound(extras_by_road, std::pair(road, State{0}));
         extra != extras_by_road.end() && extra->first == road; ++extra) {
      visit(extra->second);
    }
  }

  [[nodiscard]] std::uint64_t size_bytes() const {
    return arcs.forward.size_bytes() + arcs.backward.size_bytes() +
           held_bytes(penalties, extra_roads, extras_by_road, restricted_u_turns);
  }
};

// Throws if a graph has too many turns. `count` is the number of ways from one edge into the next, which is the sum of
// the vertices' squared degrees.
void require_few_turns(std::uint64_t count);

// Fills an empty Turns.
Steps prepare_turns(const Roads& roads, TurnRules rules, Turns& turns);

// Computes the cost of every arc between states, from the turns' penalties and the roads' costs.
Steps weigh_turns(const Turns& turns, const ArcCosts& roads, BothWays<ArcCosts>& costs);

}  // namespace minima::paths
