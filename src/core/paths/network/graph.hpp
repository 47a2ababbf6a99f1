// A network with the weights of one call.
#pragma once

#include <memory>
#include <ranges>
#include <string>

#include "core/paths/network/lengths.hpp"
#include "core/paths/network/network.hpp"
#include "core/paths/network/overlay.hpp"
#include "core/paths/network/weights.hpp"

namespace minima::paths {

struct Graph {
  std::shared_ptr<const Network> network;
  std::shared_ptr<const Weights> weights;
  std::shared_ptr<const EdgeIndex> edges;  // only if the question names edges, or the overlay has overrides
  std::shared_ptr<const Lengths> lengths;  // only for the goal lengths
  std::shared_ptr<const Overlay> overlay;  // only for an index of roads
  // The prefix of the keys under which a device keeps its copies of the graph. Empty if it should keep none.
  std::string resident_key;

  [[nodiscard]] Digraph along(Direction direction) const { return weights->along(*network, direction); }

  [[nodiscard]] std::span<const Vertex> absent_vertices() const {
    return overlay ? overlay->absent_vertices : std::span<const Vertex>();
  }
  // The vertex with this id, or kNoVertex if the call has none.
  [[nodiscard]] Vertex find_vertex(std::int64_t id) const;
  // An edge's costs before the call's changes.
  [[nodiscard]] BothWays<double> own_costs(const EdgeIndex::Entry& edge) const;
  // Those of the edges that the call has. A row without a usable direction is no edge.
  [[nodiscard]] auto present(std::span<const EdgeIndex::Entry> some) const {
    return some | std::views::filter([this](const EdgeIndex::Entry& edge) {
             return !overlay || own_costs(edge) != BothWays<double>{kInfinity, kInfinity};
           });
  }

  // The cheapest forward arc from one state to another. On a tie it is the one with the smallest edge id.
  [[nodiscard]] Arc best_arc(State tail, State head) const;

  // Whether no sum along a shortest path is rounded, so that the order of its terms does not matter.
  [[nodiscard]] bool has_exact_sums() const;
  // A bound, with a margin, on the relative difference between two orders of adding up a path's costs. Infinite if a
  // sum can overflow.
  [[nodiscard]] double rounding() const;
};

}  // namespace minima::paths
