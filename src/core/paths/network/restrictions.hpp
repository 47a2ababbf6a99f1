// Follows the edges of a route, and tells which restrictions each completes: the automaton of Aho and Corasick.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "core/paths/edges.hpp"
#include "core/steps.hpp"

namespace minima::paths {

class RestrictionMatcher {
 public:
  // The longest beginning of a restriction that the route so far ends with.
  using Prefix = std::uint32_t;
  static constexpr Prefix kNone = 0;

  struct Move {
    Prefix prefix;
    double penalty;
  };

  Steps build(TurnRules rules);

  [[nodiscard]] Move take(Prefix before, std::int64_t edge_id) const;
  // Whether it tells more than the last edge does.
  [[nodiscard]] bool is_long(Prefix prefix) const { return nodes_[prefix].length > 1; }

 private:
  struct Node {
    Prefix parent = kNone;
    std::int64_t edge_id = 0;
    std::uint64_t length = 0;
    bool goes_on = false;
    Prefix suffix = kNone;  // the longest shorter one that it ends with
    Prefix open = kNone;    // the longest that it ends with and that goes on; perhaps itself
    double penalty = 0;     // of all restrictions that it ends with
  };

  [[nodiscard]] Prefix longest_after(Prefix before, std::int64_t edge_id) const;

  std::vector<Node> nodes_{1};
  std::map<std::pair<Prefix, std::int64_t>, Prefix> children_;
};

}  // namespace minima::paths
