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
  std::optional<std::uint32_t> depth;  // the levels of a breadth-first search; a GPU needs some rounds for each

  // The arcs between states.
  [[nodiscard]] const Arcs& arcs(Direction direction) const { return turns ? turns->arcs[direction] : roads.arcs; }
  [[nodiscard]] std::uint32_t state_count() const { return arcs(Direction::forward).state_count(); }

  [[nodiscard]] std::uint64_t open_arcs() const { return turns ? turns->penalties.size() : roads.open_arcs; }

  // Where a search in that direction starts from the vertex. One in the other direction finds the vertex there.
  [[nodiscard]] State seed_at(Vertex vertex, Direction direction) const {
    return turns && direction == Direction::backward ? turns->destination(vertex) : vertex;
  }
  [[nodiscard]] Vertex vertex_at(State state) const {
    if (!turns) return state;
    const Arc road = turns->road_before(state);
    return road == kNoArc ? state % turns->vertex_count : roads.arcs.heads[road];
  }
  [[nodiscard]] std::int64_t id_at(State state) const { return roads.vertex_ids[vertex_at(state)]; }

  // Whether the arc between two states, in either order, drives along a road.
  [[nodiscard]] bool is_road(State a, State b) const {
    return !turns || (!turns->is_destination(a) && !turns->is_destination(b));
  }
  // The road of a forward arc that drives along one.
  [[nodiscard]] Arc road_of(Arc arc) const { return turns ? turns->road_before(turns->arcs.forward.heads[arc]) : arc; }

  [[nodiscard]] std::uint64_t size_bytes() const;
};

// Fills an empty network, but for its depth.
Steps prepare_network(GraphView source, Network& network);
Steps measure_depth(Network& network);

}  // namespace minima::paths
