#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"
#include "core/paths/question.hpp"
#include "core/paths/stops/stop.hpp"

namespace minima::paths {

// One start and its ends. With nearest_only it has several starts. It has no ends if it is to find everything within
// reach.
struct Search {
  Range starts;
  Range ends;
};

// A Question with its graph prepared and its ids resolved to places.
struct Problem {
  Options options;
  Graph graph;
  Places starts;
  Places ends;  // for the goal trees, all of the question's points
  std::vector<Search> searches;
  std::uint64_t pair_count = 0;

  // For the goal trees: the accesses of all points, as sorted pairs of a state and the point's index in `ends`.
  std::vector<std::pair<State, std::uint32_t>> points_by_state;

  // Both are empty unless the distinct ends are far fewer than the starts. `distinct_ends` has one place for each
  // distinct id, and `end_numbers` has each end's index in `distinct_ends`.
  std::vector<std::uint32_t> distinct_ends;
  std::vector<std::uint32_t> end_numbers;

  // For the costs of a tour: how each search begins, and the records that come before the costs.
  std::vector<Departure> departures;
  std::vector<std::int64_t> stance_counts;

  // With `inward` the "starts" are where routes end, and searches go backward from them.
  [[nodiscard]] Direction direction() const { return options.inward ? Direction::backward : Direction::forward; }
  [[nodiscard]] std::uint32_t state_count() const { return graph.network->state_count(); }
  [[nodiscard]] bool is_matrix() const { return pair_count == searches.size() * std::uint64_t{ends.size()}; }
  [[nodiscard]] bool has_exact_sums() const {
    return graph.has_exact_sums() && !starts.has_points() && !ends.has_points();
  }

  // Lowers the cost to each of these ends that lies on the start's own edge, if driving straight to it is cheaper.
  // `lengths` is empty, or has the lengths of those routes.
  void take_direct_ways(std::uint32_t start, Range some_ends, std::span<double> costs,
                        std::span<double> lengths = {}) const;
};

// An Operation's `prepare`: takes the graph from the cache or prepares it, and leaves a Problem in the context.
Steps prepare_problem(Input input, Context& context);
// The same for a graph that has been found already.
Steps pose_problem(const Question& question, Graph graph, Context& context);

inline const Problem& problem_in(const Context& context) {
  return *static_cast<const Problem*>(context.prepared.get());
}

}  // namespace minima::paths
