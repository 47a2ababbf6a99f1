// The query arguments of the graph functions, but for the edges. Each result is checked and in order.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/paths/question.hpp"

namespace minima::pg {

// Without repeats.
std::vector<std::pair<std::int64_t, std::int64_t>> read_pairs(const std::string& sql);
std::vector<paths::Change> read_changes(const std::string& sql);
std::vector<paths::Point> read_points(const std::string& sql);

struct RestrictionRow {
  std::vector<std::int64_t> path;
  double cost;

  auto operator<=>(const RestrictionRow&) const = default;
};

std::vector<RestrictionRow> read_restrictions(const std::string& sql);

// A user's cost of a turn, which a negative or infinite one forbids. `what` names it if it is NaN.
double penalty_of(double cost, const std::string& what);

}  // namespace minima::pg
