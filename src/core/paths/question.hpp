// A path job's input and its result records.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/input.hpp"
#include "core/paths/edges.hpp"
#include "core/paths/format.hpp"
#include "core/paths/label.hpp"

namespace minima::paths {

// Records come by start and then by end, both ascending.
enum class Goal : std::uint8_t {
  costs,  // a CostRecord for each end
  paths,  // a StepRecord for each vertex on the path to each end
  trees,  // a StepRecord for each vertex within max_cost: the start, then the rest by cost and id
};

struct CostRecord {
  std::int64_t start;
  std::int64_t end;
  double agg_cost;

  bool operator==(const CostRecord&) const = default;
};

struct StepRecord {
  std::int64_t start;
  std::int64_t other;  // a path's end, or the predecessor in a tree
  std::int64_t node;
  std::int64_t edge;  // that leaves the node on a path, or enters it in a tree; -1 if there is none
  double cost;        // of that edge
  double agg_cost;    // up to the node
  std::int64_t depth;

  bool operator==(const StepRecord&) const = default;
};

struct Options {
  Goal goal = Goal::costs;
  bool directed = true;
  bool nearest_only = false;
  double max_cost = kInfinity;
  std::uint64_t vertex_count = 0;
  std::uint64_t edge_count = 0;
  std::optional<Digest> digest = std::nullopt;  // only a graph with a digest is cached
};

// A start and its ends, which are an ascending run of Question::ends. Starts may share a run.
struct Start {
  std::int64_t id;
  std::uint64_t first_end;
  std::uint64_t end_count;
};

struct Question {
  Options options;
  std::span<const Start> starts;  // ascending
  std::span<const std::int64_t> ends;
  std::optional<EdgeView> graph;  // left out in the hope that it is cached

  void write(InputBuffer& input) const;
  static Question read(Input input);
};

}  // namespace minima::paths
