// A path job's input and its result records.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/input.hpp"
#include "core/paths/edges.hpp"
#include "core/paths/format.hpp"
#include "core/paths/label.hpp"
#include "core/range.hpp"

namespace minima::paths {

// Records come start by start, and then end by end, in the question's order.
enum class Goal : std::uint8_t {
  costs,            // a double for each end, infinite if there is no route
  lengths,          // the same, and then a double for each end's length
  paths,            // a PathRecord for each vertex on the path to each end; one alone if the end is the start
  trees,            // a PathRecord for each vertex and point within max_cost: the start, then the rest by cost and id
  edge_stretches,   // an EdgeStretch for each part of an edge within max_cost, by edge and fraction
  alternatives,     // the PathRecords of the k cheapest paths from one start to one end
  weak_components,  // a ComponentRecord for each vertex
  strong_components,
};

constexpr bool is_matrix_goal(Goal goal) { return goal == Goal::costs || goal == Goal::lengths; }
constexpr bool has_ends(Goal goal) { return is_matrix_goal(goal) || goal == Goal::paths || goal == Goal::alternatives; }

struct PathRecord {
  std::int64_t start;
  std::int64_t other;  // a path's end, or the predecessor in a tree
  std::int64_t node;
  std::int64_t edge;  // the edge that leaves the node on a path, or enters it in a tree; -1 if there is none
  double cost;        // of that edge, plus the penalty of the turn into it
  double agg_cost;    // up to the node
  std::int64_t depth;

  bool operator==(const PathRecord&) const = default;
};

struct EdgeStretch {
  std::int64_t start;
  std::int64_t edge;
  double from_fraction;
  double to_fraction;

  auto operator<=>(const EdgeStretch&) const = default;
};

struct ComponentRecord {
  std::int64_t node;
  std::int64_t component;

  bool operator==(const ComponentRecord&) const = default;
};

struct Options {
  Goal goal = Goal::costs;
  bool directed = true;
  bool nearest_only = false;
  bool inward = false;
  // With the goal paths, each start has one end, and the paths are the legs of one route.
  //
  // With the goal costs, the starts are a tour's stops between its ends and then its first, and the ends are the same
  // and then its last. The records are an int64 for each of those stops, the first and the last: its number of stances,
  // or kUnknownStop. Then come the costs of a tours::Tour.
  bool through_stops = false;
  std::uint32_t k = 1;
  double max_cost = kInfinity;

  // These describe the graph, also when the Question does not carry it.
  std::uint64_t vertex_count = 0;
  std::uint64_t edge_count = 0;
  bool is_plain = true;                         // neither contracted nor with turns
  std::optional<Digest> digest = std::nullopt;  // only a graph with a digest is cached
};

inline constexpr std::int64_t kUnknownStop = -1;

// A start and its ends, which are a range of Question::ends. Several starts may share a range.
struct Start {
  std::int64_t id;
  Range ends;
};

// As a Change's reverse_cost: its cost replaces each direction that the stored edge has open, and opens none.
inline constexpr double kWhereOpen = -2;

// New costs, for one call, of all edges with this id. They are encoded as in an Edge.
struct Change {
  std::int64_t id;
  double cost;
  double reverse_cost;

  bool operator==(const Change&) const = default;
};

struct Length {
  std::int64_t id;  // of all edges that have it
  double length;

  auto operator<=>(const Length&) const = default;
};

// The direction of driving that has a point at the kerb.
enum class Kerb : std::uint8_t { either, from_source, from_target };

// A position on an edge that acts as a vertex for one call.
struct Point {
  std::int64_t id = 0;  // its vertex id, which is the user's pid negated
  std::int64_t edge_id = 0;
  double fraction = 0;  // from the edge's source
  Kerb kerb = Kerb::either;

  auto operator<=>(const Point&) const = default;
};

struct Question {
  Options options;
  std::span<const Start> starts = {};  // ascending for nearest_only
  std::span<const std::int64_t> ends = {};
  std::span<const Change> changes = {};           // by ascending id
  std::span<const Point> points = {};             // by ascending id
  std::span<const Length> lengths = {};           // by ascending id
  std::optional<GraphView> graph = std::nullopt;  // left out if the engine may have it cached

  void write(InputBuffer& input) const;
  static Question read(Input input);
};

}  // namespace minima::paths
