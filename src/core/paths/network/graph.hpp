// A network with the weights of one call, and how the engine keeps both between calls.
#pragma once

#include <memory>
#include <string>

#include "core/job.hpp"
#include "core/paths/network/network.hpp"
#include "core/paths/network/weights.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

struct Graph {
  std::shared_ptr<const Network> network;
  std::shared_ptr<const Weights> weights;
  std::shared_ptr<const EdgeIndex> edges;  // only for a question with changes or points, or for stretches

  [[nodiscard]] Digraph along(Direction direction) const { return weights->along(*network, direction); }

  // The cheapest forward arc from one state to another. On a tie it is the one with the smallest edge id.
  [[nodiscard]] Arc best_arc(State tail, State head) const;

  // Whether no sum along a shortest path is rounded, so that the order of its terms does not matter.
  [[nodiscard]] bool has_exact_sums() const;
  // A bound, with a margin, on the relative difference between two orders of adding up a path's costs. Infinite if a
  // sum can overflow.
  [[nodiscard]] double rounding() const;
};

// The key of a stored graph in Residents. The keys of its copies on a device have this one as their prefix.
std::string resident_key(const Digest& digest);

// Takes what it can from the context's residents, and prepares the rest.
Steps find_or_prepare_graph(const Question& question, Context& context, Graph& graph);

}  // namespace minima::paths
