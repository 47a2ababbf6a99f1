#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/job.hpp"
#include "core/paths/graph.hpp"
#include "core/paths/question.hpp"

namespace minima::paths {

// One run of a shortest-path method. It has several seeds only for nearest_only. It may stop once its targets have
// their costs, and has no targets if the goal is trees.
struct Search {
  std::uint32_t first_seed;
  std::uint32_t seed_count;
  std::uint64_t first_target;
  std::uint64_t target_count;
};

// A question in the terms of its prepared graph, without the vertices that the graph does not have.
struct Problem {
  Options options;
  std::shared_ptr<const Graph> graph;
  std::vector<Vertex> seeds;
  std::vector<Vertex> targets;
  std::vector<Search> searches;

  [[nodiscard]] std::span<const Vertex> seeds_of(const Search& search) const {
    return std::span(seeds).subspan(search.first_seed, search.seed_count);
  }
  [[nodiscard]] std::span<const Vertex> targets_of(const Search& search) const {
    return std::span(targets).subspan(search.first_target, search.target_count);
  }
};

// The key of a graph among the residents, in its form for that device.
std::string resident_key(const Digest& digest, bool directed, Device device);

// An Operation's `prepare`: takes the graph from the cache or prepares it, and leaves a Problem in the context.
Steps prepare_problem(Input input, Context& context);

inline const Problem& problem_in(const Context& context) {
  return *static_cast<const Problem*>(context.prepared.get());
}

}  // namespace minima::paths
