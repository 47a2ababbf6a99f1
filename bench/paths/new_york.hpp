// The roads of New York in the benchmark's cluster, and pairs of their vertices with known costs.
#pragma once

#include <functional>
#include <string>

#include "harness.hpp"
#include "support/session.hpp"

namespace minima::bench {

inline constexpr int kRoutes = 200;
// pgRouting takes a second for each, nearly all of it to read the edges.
inline constexpr int kPeerRoutes = 20;
inline constexpr int kNewYorkVertices = 264'346;
inline constexpr const char* kEdges = "'SELECT id, source, target, cost, reverse_cost FROM roads'";

// Source, target and cost.
const testing::Rows& routes();

// It has the tables roads and routes, and the plain graph in `stored`. Its settings are the defaults again.
testing::Session& new_york();
// The same, once it has run this statement.
testing::Session& new_york_with(const std::string& statement);

// The same with the contracted graph in `contracted`.
testing::Session& contracted_new_york();

// Installs it if it can.
bool has_pgrouting();

// An array of that many vertices: the routes' sources or targets, and then scattered others.
std::string some_sources(int count);
std::string some_targets(int count);

// Adds the case paths/NAME. Each repetition gets the next number, and its check 0.
void add_numbered(const std::string& name, int repetitions, const std::function<Sample(std::size_t)>& measure);

// The costs between some sources and targets. All that compute one matrix must agree on its sum.
void add_matrix_case(const std::string& name, int size, const std::string& function, const std::string& graph,
                     const std::string& settings);

}  // namespace minima::bench
