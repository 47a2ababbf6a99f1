#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/paths/network/graph.hpp"
#include "core/paths/places.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

// One start and its ends. It has several starts only for nearest_only, and no ends if it is to find all within reach.
struct Search {
  Range starts;
  Range ends;
};

// A question in the terms of its prepared graph.
struct Problem {
  Options options;
  Graph graph;
  Places starts;
  Places ends;  // for trees, all points
  std::vector<Search> searches;
  std::uint64_t pair_count = 0;

  // For trees: the accesses of all points, as pairs of a state and the point's place, ascending.
  std::vector<std::pair<State, std::uint32_t>> points_by_state;

  // Where the ends are far fewer than the starts: a place for each that differs, and for each place its number there.
  std::vector<std::uint32_t> distinct_ends;
  std::vector<std::uint32_t> end_numbers;

  // With `inward` the "starts" are where routes end, and searches go backward from them.
  [[nodiscard]] Direction direction() const { return options.inward ? Direction::backward : Direction::forward; }
  [[nodiscard]] std::uint32_t state_count() const { return graph.network->state_count(); }
  [[nodiscard]] bool is_matrix() const { return pair_count == searches.size() * std::uint64_t{ends.size()}; }
  [[nodiscard]] bool has_exact_sums() const {
    return graph.has_exact_sums() && !starts.has_points() && !ends.has_points();
  }

  // Lowers the costs from a start to these ends where a way along the start's own edge is cheaper.
  void take_direct_ways(std::uint32_t start, Range some_ends, std::span<double> costs) const;
};

// An Operation's `prepare`: takes the graph from the cache or prepares it, and leaves a Problem in the context.
Steps prepare_problem(Input input, Context& context);

inline const Problem& problem_in(const Context& context) {
  return *static_cast<const Problem*>(context.prepared.get());
}

}  // namespace minima::paths
