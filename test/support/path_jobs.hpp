// Runs path jobs outside the server.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/paths/builder.hpp"
#include "core/paths/operation.hpp"
#include "core/paths/problem.hpp"
#include "core/steps.hpp"

namespace minima::testing {

inline paths::EdgeList edge_list(std::span<const paths::EdgeRow> rows) {
  paths::GraphBuilder builder;
  for (const paths::EdgeRow& row : rows) builder.add(row);
  return std::move(builder).finish();
}

// Leaves in the context the problem of all starts to all ends. Both are ascending.
inline void prepare_paths(const paths::EdgeList& graph, paths::Options options, std::span<const std::int64_t> starts,
                          std::span<const std::int64_t> ends, Context& context) {
  std::vector<paths::Start> runs;
  for (const std::int64_t id : starts) runs.push_back({.id = id, .first_end = 0, .end_count = ends.size()});
  options.vertex_count = graph.vertex_ids.size();
  options.edge_count = graph.edges.size();
  InputBuffer input;
  paths::Question{.options = options, .starts = runs, .ends = ends, .graph = graph.view()}.write(input);
  for (Steps steps = paths::kOperation.prepare(input.finish(), context); steps.advance();) {
  }
}

}  // namespace minima::testing
