// An Aho-Corasick automaton over edge ids. It follows a route edge by edge, and gives the penalty of the restrictions
// that each edge completes.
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
  // A state of the automaton: the longest prefix of a restriction that is also a suffix of the route so far.
  using Prefix = std::uint32_t;
  static constexpr Prefix kNone = 0;

  struct Move {
    Prefix prefix;
    double penalty;
  };

  Steps build(TurnRules rules);

  [[nodiscard]] Move take(Prefix before, std::int64_t edge_id) const;
  // Whether the prefix has more than one edge, so that the route's last edge alone does not determine it.
  [[nodiscard]] bool is_long(Prefix prefix) const { return nodes_[prefix].length > 1; }

 private:
  struct Node {
    Prefix parent = kNone;
    std::int64_t edge_id = 0;
    std::uint64_t length = 0;
    bool goes_on = false;
    Prefix suffix = kNone;  // the failure link: its longest proper suffix that is a node too
    Prefix open = kNone;    // its longest suffix, perhaps itself, that a restriction continues from
    double penalty = 0;     // the sum over all restrictions that are suffixes of it
  };

  [[nodiscard]] Prefix longest_after(Prefix before, std::int64_t edge_id) const;

  std::vector<Node> nodes_{1};
  std::map<std::pair<Prefix, std::int64_t>, Prefix> children_;
};

}  // namespace minima::paths
