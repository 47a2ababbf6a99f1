// How the edges that one call has differ from those of a prepared network. An index of roads keeps its network while
// the table changes, and gives each snapshot an *overlay* on it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/paths/network/roads.hpp"

namespace minima::paths {

// An edge's costs from its source and from its target, in place of the network's. Both are infinite for an edge that
// the call does not have.
struct Override {
  std::uint32_t entry;  // of the EdgeIndex
  BothWays<double> costs;

  bool operator==(const Override&) const = default;
};

struct Overlay {
  std::uint64_t serial = 0;             // tells it from the other overlays of its network
  std::vector<Override> overrides;      // by ascending entry
  std::vector<Vertex> absent_vertices;  // ascending
};

}  // namespace minima::paths
