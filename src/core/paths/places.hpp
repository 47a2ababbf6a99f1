// Where routes start and end: at vertices, or at points on edges. A point is joined to the graph by a few *accesses*
// that only one call knows of, so no graph is ever rebuilt for it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/paths/network/graph.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

// A state at which a route leaves a place or comes to it, and the cost between the two. Also used on the GPU.
struct Access {
  State state;
  bool is_by_target = false;  // for a point: by the target of its edge, and not the source
  double cost;
};

// A place's position on an edge. One at either end of it stands at that vertex.
struct Spot {
  bool is_point = false;
  std::int64_t edge_id = 0;
  double fraction = 0;
  BothWays<double> costs = {kInfinity, kInfinity};  // of the whole edge

  [[nodiscard]] bool is_inside_edge() const { return fraction > 0 && fraction < 1; }
};

// From one point to another without leaving their edge. Infinite if that cannot be done.
double direct_cost(const Spot& from, const Spot& to);

// The accesses of consecutive places.
struct AccessLists {
  std::span<const std::uint32_t> first;  // one more than there are places, or none
  const Access* accesses = nullptr;

  [[nodiscard]] std::size_t size() const { return first.empty() ? 0 : first.size() - 1; }
  std::span<const Access> operator[](std::size_t i) const { return {accesses + first[i], accesses + first[i + 1]}; }
};

// Starts, with the accesses of a forward search from them, or ends, with those of a backward one. A vertex that the
// graph lacks has none.
class Places {
 public:
  void reserve(std::size_t count);
  // The points must have been checked.
  void add(const Graph& graph, std::span<const Point> points, std::int64_t id, Direction direction);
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

  // After the last place is added, this lets inside_edge() find them.
  Steps index_edges();
  // The places inside an edge, as pairs of its id and their number.
  [[nodiscard]] std::span<const std::pair<std::int64_t, std::uint32_t>> inside_edge(std::int64_t edge_id) const;

 private:
  void add_point(const Graph& graph, const Point& point, Direction direction);
  void add_way(const Graph& graph, const EdgeIndex::Entry& edge, Direction way, double cost, Direction direction);

  std::vector<std::int64_t> ids_;
  std::vector<std::uint32_t> first_{0};
  std::vector<Access> accesses_;
  std::vector<Spot> spots_;  // up to the last point
  std::vector<std::pair<std::int64_t, std::uint32_t>> by_edge_;
};

// Throws for a point that has a vertex's id, or whose edge is unknown or not unique.
void check_point(const Graph& graph, const Point& point);

// The best access under a search's labels; the first on a tie. Its cost is the whole one, and may be infinite.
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
