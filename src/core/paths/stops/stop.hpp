// A route goes on through a stop as it has arrived there: a restriction reaches across, and going back is a U-turn. So
// on a graph with turns a stop has a *stance* for each state in which a route can be there. Each stance is a place to
// arrive at and a place to leave from, which lets every router find the legs between them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/places.hpp"

namespace minima::paths {

// How a leg begins. Turning around is a departure of its own where the graph has no arc for it: inside an edge, or if
// U-turns are forbidden.
struct Departure {
  std::uint32_t stance = 0;
  bool turns_around = false;
};

class Stop {
 public:
  // The first or the last stop of a route. It has one stance, as all stops have without turns.
  Stop(const Graph& graph, std::span<const Point> points, std::int64_t id);
  // A stop in between. The route may not have moved yet if this is at `start`, the vertex where it began.
  Stop(const Graph& graph, std::span<const Point> points, std::int64_t id, Vertex start);

  [[nodiscard]] bool is_known() const { return vertex_ != kNoVertex || spot_.is_point; }
  // kNoVertex inside an edge.
  [[nodiscard]] Vertex vertex() const { return vertex_; }
  [[nodiscard]] std::uint32_t stance_count() const {
    return has_states_ ? static_cast<std::uint32_t>(stances_.size()) : 1;
  }
  // By stance, and going on before turning around.
  [[nodiscard]] std::vector<Departure> departures() const;

  void add_arrival(std::uint32_t stance, Places& places) const;
  void add_departure(Departure departure, Places& places) const;

 private:
  struct Stance {
    State state;
    Direction way;  // along a point's edge
  };

  void add_stances_after(Arc road, Direction way);
  [[nodiscard]] Spot spot_in(Stance stance) const;
  void turn_at_vertex(State state, Spot& spot, std::vector<Access>& accesses) const;
  void leave_edge(Stance stance, bool turns_around, Spot& spot, std::vector<Access>& accesses) const;
  void find_departure(Departure departure, Spot& spot, std::vector<Access>& accesses) const;

  const Graph* graph_;
  const Turns* turns_;  // null without
  std::span<const Point> points_;
  std::int64_t id_;
  Spot spot_;
  const EdgeIndex::Entry* edge_ = nullptr;  // of a point
  Vertex vertex_ = kNoVertex;
  bool has_states_ = false;
  std::vector<Stance> stances_;
};

}  // namespace minima::paths
