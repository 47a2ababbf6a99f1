// What all SQL functions that search a graph share: reading the graph, which is an edge query or a stored value,
// reading the options, and starting the job.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/question.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/rows.hpp"

namespace minima::pg {

inline constexpr const char* kNoRouteHint =
    "graph_components() with strong => true shows which vertices can reach each other. A stop on an edge also needs "
    "the argument points. With turns, one that has a side and lies in a dead end needs a finite u_turn_cost.";

struct Endpoints {
  std::vector<paths::Start> starts;
  std::vector<std::int64_t> ends;
  bool are_stops = false;  // see paths::Options::through_stops

  // Pairs every start with every end.
  static Endpoints of_all(std::span<const std::int64_t> start_ids, std::vector<std::int64_t> end_ids);
};

void start_search(Call& call, const Arguments& arguments, paths::Goal goal, const Endpoints& endpoints);

// Increments and returns `seq`, the row number of a result. Throws if it would overflow an int.
std::int32_t next_seq(std::int32_t& seq);

}  // namespace minima::pg
