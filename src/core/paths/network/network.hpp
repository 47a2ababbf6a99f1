// All of a prepared graph that does not depend on its costs.
#pragma once

#include <cstdint>
#include <optional>

#include "core/paths/hierarchy/hierarchy.hpp"
#include "core/paths/network/roads.hpp"
#include "core/paths/network/turns.hpp"

namespace minima::paths {

struct Network {
  Roads roads;
  std::optional<Turns> turns;
  std::optional<Hierarchy> hierarchy;  // of the states
  std::optional<std::uint32_t> depth;  // the levels of a breadth-first search; a GPU search needs a few rounds for each

  // The arcs between states.
  [[nodiscard]] const Arcs& arcs(Direction direction) const { return turns ? turns->arcs[direction] : roads.arcs; }
  [[nodiscard]] std::uint32_t state_count() const { return arcs(Direction::forward).state_count(); }

  [[nodiscard]] std::uint64_t open_arcs() const { return turns ? turns->penalties.size() : roads.open_arcs; }

  // The state at which a search in this direction starts from the vertex. A search in the opposite direction arrives at
  // the vertex in the same state.
  [[nodiscard]] State seed_at(Vertex vertex, Direction direction) const {
    return turns && direction == Direction::backward ? turns->destination(vertex) : vertex;
  }
  [[nodiscard]] Vertex vertex_at(State state) const {
    if (!turns) return state;
    const Arc road = turns->road_before(state);
    return road == kNoArc ? state % turns->vertex_count : roads.arcs.heads[road];
  }
  [[nodiscard]] std::int64_t id_at(State state) const { return roads.vertex_ids[vertex_at(state)]; }

  // Whether the arc between two states, given in either order, drives along a road. Only arcs into a destination state
  // do not.
  [[nodiscard]] bool is_road(State a, State b) const {
    return !turns || (!turns->is_destination(a) && !turns->is_destination(b));
  }
  // The arc of `roads` that a forward arc between states drives along. is_road() must hold for it.
  [[nodiscard]] Arc road_of(Arc arc) const { return turns ? turns->road_before(turns->arcs.forward.heads[arc]) : arc; }

  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Fills an empty Network, except for `depth`, which measure_depth() sets.
Steps prepare_network(GraphView source, Network& network);
Steps measure_depth(Network& network);

}  // namespace minima::paths
