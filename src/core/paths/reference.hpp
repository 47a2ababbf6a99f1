// The reference: shortest paths by the definition. On a plain graph the fast code must give the same bits.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/paths/builder.hpp"
#include "core/paths/question.hpp"

namespace minima::paths::reference {

// A graph as its user sees it. Edge ids are unique.
struct Map {
  std::vector<EdgeRow> rows;
  bool directed = true;
  std::optional<double> u_turn_cost = std::nullopt;  // only with turns
  std::vector<std::pair<std::vector<std::int64_t>, double>> restrictions = {};
  std::vector<Point> points = {};
};

// A vertex or a point, and the last few edges that led there, each with whether it was driven from its source.
struct Position {
  std::int64_t node;
  std::vector<std::pair<std::int64_t, bool>> history = {};

  auto operator<=>(const Position&) const = default;
};

struct Move {
  std::int64_t edge = 0;
  double cost = 0;
  Position next = {};
};

// All single moves from a position. Only a route's first move may start at a point: no route passes through one.
std::vector<Move> moves_from(const Map& map, const Position& position);

// The least cost of each vertex and point that the starts lead to, by id.
std::map<std::int64_t, double> costs_from(const Map& map, std::span<const std::int64_t> starts);

}  // namespace minima::paths::reference
