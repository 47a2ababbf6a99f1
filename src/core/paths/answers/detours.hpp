// The spur searches behind the k shortest paths. Each finds the cheapest way to the end from a spur node on a known
// path, without returning to the part of that path before the spur node.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/problem.hpp"
#include "core/paths/routers/dijkstra.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// One step of a path from the start to the end. The start and the end count as extra states here. So a hop is an
// access, an arc, or the direct way between two points on one edge.
struct Hop {
  State head;
  std::uint32_t number;  // of the arc or the access
  double cost;

  bool operator==(const Hop&) const = default;
};

using HopPath = std::vector<Hop>;

class Detours {
 public:
  // For a problem of one start and one end.
  explicit Detours(const Problem& problem);
  Steps prepare();

  // The paths that share the first `shared` hops with the path given to follow(), and whose next hop is not in
  // `banned`.
  struct Branch {
    std::uint32_t shared;
    std::span<const Hop> banned;
  };

  void follow(const HopPath& path);
  // A lower bound on the cost of the branch's paths. Infinite only if it has none.
  [[nodiscard]] double lower_bound(Branch branch) const;
  // If the branch's cheapest path costs at most `limit`, sets `found` to its hops from the spur node on, and `cost` to
  // the cost of the whole path. Otherwise `found` is empty, and `cost` is a new lower bound above the limit.
  Steps search(Branch branch, double limit, HopPath& found, double& cost);

  // The relative amount by which a lower bound may be too low because of rounding alone.
  [[nodiscard]] double rounding() const { return rounding_; }

 private:
  struct Visit {
    Label label;
    State tail;
    Hop hop;
  };

  template <class Take>
  void for_each_hop(State tail, Branch branch, const Take& take) const;
  template <class Take>
  void for_each_arc(State tail, Branch branch, const Take& take) const;
  [[nodiscard]] bool is_allowed(State tail, Branch branch, const Hop& hop) const;
  [[nodiscard]] bool may_take(State tail, Arc arc) const;
  [[nodiscard]] bool passes_other_point(Direction direction, const Access& access) const;
  [[nodiscard]] double bound_via(State state, double cost) const;
  [[nodiscard]] State spur_of(Branch branch) const {
    return branch.shared == 0 ? start_ : followed_[branch.shared - 1].head;
  }

  const Problem* problem_;
  const Network* network_;
  State start_;
  State end_;
  BothWays<Spot> spots_;       // of the start and the end
  BothWays<Vertex> vertices_;  // the vertices of the start and the end; kNoVertex for a point inside an edge
  double rounding_;
  Dijkstra backward_;
  Guide guide_;

  HopPath followed_;
  std::vector<double> followed_costs_;    // the cost of the followed path before each hop
  ZeroedArray<std::uint32_t> positions_;  // by state: the hops of the followed path up to it; 0 if it is not on it
  ZeroedArray<Visit> visits_;
  std::vector<State> visited_;
};

}  // namespace minima::paths
