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

// Leaves the problem in the context. The question must have its graph.
inline void prepare_paths(paths::Question question, Context& context) {
  question.options.edge_count = question.graph ? question.graph->edges.size() : 0;
  InputBuffer input;
  question.write(input);
  paths::kOperation.prepare(input.finish(), context).finish();
}

// Starts that share all of that many ends.
inline std::vector<paths::Start> starts_to_all(std::span<const std::int64_t> ids, std::size_t end_count) {
  std::vector<paths::Start> starts;
  for (const std::int64_t id : ids) starts.push_back({.id = id, .ends = {0, static_cast<std::uint32_t>(end_count)}});
  return starts;
}

}  // namespace minima::testing
