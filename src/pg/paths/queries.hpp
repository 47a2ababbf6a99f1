// Reads the graph functions' query arguments other than the edges. Each result is checked and sorted.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/paths/question.hpp"

namespace minima::pg {

// No result of these four has a row twice.
std::vector<std::pair<std::int64_t, std::int64_t>> read_pairs(const std::string& sql);
std::vector<paths::Change> read_changes(const std::string& sql);
std::vector<paths::Point> read_points(const std::string& sql);
std::vector<paths::Length> read_lengths(const std::string& sql);

struct RestrictionRow {
  std::vector<std::int64_t> path;
  double cost;

  auto operator<=>(const RestrictionRow&) const = default;
};

std::vector<RestrictionRow> read_restrictions(const std::string& sql);

// Converts a user's cost of a turn to a penalty. A negative or infinite cost forbids the turn, and becomes infinity.
// NaN is an error, whose message calls the cost `what`.
double penalty_of(double cost, const std::string& what);

}  // namespace minima::pg
