// A *place* is where a route starts or ends: a vertex, or a point on an edge. A point is joined to the graph by a few
// *accesses* that exist only for one call, so no graph is ever rebuilt for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/paths/network/graph.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

// A state through which routes leave a place or arrive at it, and the cost between the state and the place. Also used
// on the GPU.
struct Access {
  State state;
  bool is_by_target = false;  // for a point: whether the access is via its edge's target rather than its source
  double cost;
};

// Where a point lies on its edge. A point at fraction 0 or 1 stands at that vertex. A vertex has the default Spot.
struct Spot {
  static constexpr State kAnyHistory = 0xffffffff;

  // A route that has turned around at a vertex stands at the start of the road back.
  struct Turned {
    std::int64_t edge_id;
    Vertex vertex;
    double fraction;
  };

  bool is_point = false;
  std::int64_t edge_id = 0;
  double fraction = 0;
  // Of the whole edge; infinite in a direction in which the place is neither reached nor left.
  BothWays<double> costs = {kInfinity, kInfinity};
  double length = 0;  // of the whole edge, for the goal lengths
  State history = 0;  // as Turns::history_of() gives it

  // These two are for leaving a stop by a U-turn.
  double penalty = 0;
  std::optional<Turned> turned = std::nullopt;

  [[nodiscard]] bool is_inside_edge() const { return fraction > 0 && fraction < 1; }
  // The edge along which a route can go from here straight to a point, if any.
  [[nodiscard]] std::optional<std::int64_t> edge_ahead() const {
    if (turned) return turned->edge_id;
    return is_inside_edge() ? std::optional(edge_id) : std::nullopt;
  }
  [[nodiscard]] double length_to(const Access& access) const {
    return is_inside_edge() ? (access.is_by_target ? 1 - fraction : fraction) * length : 0;
  }
};

// The cost from a place to a point without leaving their edge. Infinite unless a route can drive straight there.
double direct_cost(const Spot& from, const Spot& to);

// Null if the id is not a point's. `points` must be sorted by id.
const Point* find_point(std::span<const Point> points, std::int64_t id);
// These two need a point that has passed check_point().
const EdgeIndex::Entry& edge_of(const Graph& graph, const Point& point);
Spot spot_of(const Graph& graph, const Point& point);

// The access of a point inside an edge, for driving that edge in the direction `way`. A forward search leaves the point
// by it, and a backward one arrives.
Access access_to(const Spot& spot, State state, Direction way, Direction direction);
// A route arrives at a point by turning into its arc. So with turns, this adds an access for each state from which it
// can turn into that of `entered`, with the turn's penalty.
void add_turns_into(const Turns& turns, Access entered, std::vector<Access>& accesses);

// The accesses of consecutive places.
struct AccessLists {
  std::span<const std::uint32_t> first;  // offsets into `accesses`, one for each place and one more; may be empty
  const Access* accesses = nullptr;

  [[nodiscard]] std::size_t size() const { return first.empty() ? 0 : first.size() - 1; }
  std::span<const Access> operator[](std::size_t i) const { return {accesses + first[i], accesses + first[i + 1]}; }
};

// A list of starts with the accesses for a forward search, or of ends with the accesses for a backward search. A vertex
// that is not in the graph has no accesses.
class Places {
 public:
  void reserve(std::size_t count);
  // Adds the vertex or point with this id. `points` must be sorted by id, and must have passed check_point().
  void add(const Graph& graph, std::span<const Point> points, std::int64_t id, Direction direction);
  void add(std::int64_t id, const Spot& spot, std::span<const Access> accesses);
  void add_copy(const Places& other, std::uint32_t place);

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ids_.size()); }
  [[nodiscard]] Range all() const { return {.begin = 0, .end = size()}; }
  [[nodiscard]] std::int64_t id(std::uint32_t place) const { return ids_[place]; }
  [[nodiscard]] Spot spot(std::uint32_t place) const { return place < spots_.size() ? spots_[place] : Spot(); }
  [[nodiscard]] bool is_known(std::uint32_t place) const { return !accesses(place).empty() || spot(place).is_point; }
  [[nodiscard]] bool has_points() const { return !spots_.empty(); }

  [[nodiscard]] std::span<const Access> accesses(Range places) const {
    return {accesses_.data() + first_[places.begin], accesses_.data() + first_[places.end]};
  }
  [[nodiscard]] std::span<const Access> accesses(std::uint32_t place) const { return accesses({place, place + 1}); }
  [[nodiscard]] AccessLists lists(Range places) const {
    return {.first = std::span(first_).subspan(places.begin, places.size() + 1), .accesses = accesses_.data()};
  }

  // Builds the index that inside_edge() uses. Call it after the last place has been added.
  Steps index_edges();
  // The places inside an edge, as pairs of the edge's id and the place's number.
  [[nodiscard]] std::span<const std::pair<std::int64_t, std::uint32_t>> inside_edge(std::int64_t edge_id) const;

 private:
  void add_point(const Graph& graph, const Point& point, Direction direction);

  std::vector<std::int64_t> ids_;
  std::vector<std::uint32_t> first_{0};
  std::vector<Access> accesses_;
  std::vector<Spot> spots_;  // by place, but only up to the last place that has one
  std::vector<std::pair<std::int64_t, std::uint32_t>> by_edge_;
};

// Throws for a point that has a vertex's id, or whose edge is unknown or not unique.
void check_point(const Graph& graph, const Point& point);

// The access with the least sum of its state's label and its own cost; the first on a tie. The result's `cost` is that
// sum, and may be infinite.
inline Access best_access(std::span<const Label> labels, std::span<const Access> accesses) {
  Access best{.state = 0, .cost = kInfinity};
  for (const Access& access : accesses) {
    const double total = cost_of(labels[access.state]) + access.cost;
    if (total < best.cost) best = {.state = access.state, .cost = total};
  }
  return best;
}

// The cost of the cheapest access at that state.
inline double access_cost(std::span<const Access> accesses, State state) {
  double least = kInfinity;
  for (const Access& access : accesses) least = access.state == state ? std::min(least, access.cost) : least;
  return least;
}

}  // namespace minima::paths
