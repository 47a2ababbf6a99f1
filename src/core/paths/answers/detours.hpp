// The searches behind the k shortest paths: the cheapest way on from some place of a known path, without going back to
// it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/problem.hpp"
#include "core/paths/routers/dijkstra.hpp"
#include "core/zeroed_array.hpp"

namespace minima::paths {

// A step of a path from the start to the end. Those two count as states of their own here, so it is an access, an arc,
// or the way along the edge of two points.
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

  // The paths that share the first `shared` hops of the one followed, and then take none of `banned`.
  struct Branch {
    std::uint32_t shared;
    std::span<const Hop> banned;
  };

  void follow(const HopPath& path);
  // No path of the branch costs less. Infinite if it has none.
  [[nodiscard]] double lower_bound(Branch branch) const;
  // Finds the branch's cheapest path, if that costs at most `limit`, and sets `cost`. If not, `found` is empty and
  // `cost` a new lower bound, above the limit.
  Steps search(Branch branch, double limit, HopPath& found, double& cost);

  // By how much, relatively, a lower bound may fall short for rounding alone.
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
  BothWays<Vertex> vertices_;  // where they stand at one
  double rounding_;
  Dijkstra backward_;
  Guide guide_;

  HopPath followed_;
  std::vector<double> followed_costs_;    // before each hop
  ZeroedArray<std::uint32_t> positions_;  // of the states on it: the number of hops up to there
  ZeroedArray<Visit> visits_;
  std::vector<State> visited_;
};

}  // namespace minima::paths
