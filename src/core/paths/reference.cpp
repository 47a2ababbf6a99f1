#include "core/paths/reference.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

namespace minima::paths::reference {
namespace {

double cost_along(const Map& map, const EdgeRow& row, bool from_source) {
  const auto usable = [](double cost) { return cost < 0 ? kInfinity : cost; };
  if (!map.directed) return std::min(usable(row.cost), usable(row.reverse_cost));
  return usable(from_source ? row.cost : row.reverse_cost);
}

// Whether a route that drives the point's edge in that direction may stop there.
bool is_at_kerb(const Map& map, const EdgeRow& row, const Point& point, bool from_source) {
  return point.kerb != (from_source ? Kerb::from_target : Kerb::from_source) || !map.directed ||
         std::isinf(cost_along(map, row, !from_source));
}

// Appends an edge to the position's history, and returns the penalties of turning into it, without the edge's own cost.
double turn_into(const Map& map, std::int64_t edge, bool from_source, Position& position) {
  if (!map.u_turn_cost) return 0;
  auto& history = position.history;
  double penalty = !history.empty() && history.back() == std::pair(edge, !from_source) ? *map.u_turn_cost : 0;
  history.emplace_back(edge, from_source);
  std::size_t longest = 2;
  for (const auto& [path, cost] : map.restrictions) {
    longest = std::max(longest, path.size());
    const auto is_same = [](std::int64_t id, const auto& driven) { return id == driven.first; };
    if (path.size() <= history.size() && std::equal(path.rbegin(), path.rend(), history.rbegin(), is_same))
      penalty += cost;
  }
  if (history.size() == longest) history.erase(history.begin());
  return penalty;
}

// Adds the moves from `fraction` of an edge to its far end, and to each point on the way.
void drive(const Map& map, const Position& from, const EdgeRow& row, bool from_source, double fraction,
           std::vector<Move>& moves) {
  Position next{.node = from_source ? row.target : row.source, .history = from.history};
  const double penalty = turn_into(map, row.id, from_source, next);
  const double cost = cost_along(map, row, from_source);
  if (std::isinf(penalty) || std::isinf(cost)) return;
  const auto cost_to = [&](double other) { return penalty + (std::abs(other - fraction) * cost); };
  moves.push_back({.edge = row.id, .cost = cost_to(from_source ? 1 : 0), .next = next});
  for (const Point& point : map.points) {
    const bool is_ahead = from_source ? point.fraction > fraction : point.fraction < fraction;
    if (point.edge_id != row.id || !is_ahead || point.fraction == 0 || point.fraction == 1) continue;
    if (!is_at_kerb(map, row, point, from_source)) continue;
    moves.push_back({.edge = row.id, .cost = cost_to(point.fraction), .next = {.node = point.id}});
  }
}

const Point* point_with(const Map& map, std::int64_t id) {
  const auto point = std::ranges::find(map.points, id, &Point::id);
  return point != map.points.end() ? &*point : nullptr;
}

std::vector<Move> moves_from_point(const Map& map, const Point& own) {
  const EdgeRow& row = *std::ranges::find(map.rows, own.edge_id, &EdgeRow::id);
  if (own.fraction == 0 || own.fraction == 1)
    return {{.edge = row.id, .cost = 0, .next = {.node = own.fraction == 0 ? row.source : row.target}}};
  std::vector<Move> moves;
  for (const bool from_source : {true, false}) {
    if (!is_at_kerb(map, row, own, from_source)) continue;
    drive(map, {.node = own.id}, row, from_source, own.fraction, moves);
    for (const Point& point : map.points) {
      if (point.edge_id == row.id && point.fraction == own.fraction && is_at_kerb(map, row, point, from_source) &&
          (std::isfinite(cost_along(map, row, from_source)) || std::isinf(cost_along(map, row, !from_source)))) {
        moves.push_back({.edge = row.id, .cost = 0, .next = {.node = point.id}});
      }
    }
  }
  return moves;
}

}  // namespace

std::vector<Move> moves_from(const Map& map, const Position& position) {
  if (const Point* const own = point_with(map, position.node)) return moves_from_point(map, *own);
  std::vector<Move> moves;
  for (const EdgeRow& row : map.rows) {
    for (const double fraction : {0.0, 1.0}) {
      if (position.node != (fraction == 0 ? row.source : row.target)) continue;
      drive(map, position, row, fraction == 0, fraction, moves);
      for (const Point& point : map.points) {
        if (point.edge_id == row.id && point.fraction == fraction)
          moves.push_back({.edge = row.id, .cost = 0, .next = {.node = point.id}});
      }
    }
  }
  return moves;
}

// Bellman-Ford: relaxes all moves from each position whose cost has improved, until none improves.
std::map<std::int64_t, double> costs_from(const Map& map, std::span<const std::int64_t> starts) {
  std::map<Position, double> labels;
  std::deque<Position> improved;
  for (const std::int64_t start : starts) {
    const auto touches = [&](const EdgeRow& row) { return row.source == start || row.target == start; };
    if (point_with(map, start) == nullptr && std::ranges::none_of(map.rows, touches)) continue;
    labels[improved.emplace_back(Position{.node = start})] = 0;
  }
  for (; !improved.empty(); improved.pop_front()) {
    for (const Move& move : moves_from(map, improved.front())) {
      const double sum = labels[improved.front()] + move.cost;
      if (std::isinf(sum) || (labels.contains(move.next) && labels[move.next] <= sum)) continue;
      labels[move.next] = sum;
      if (point_with(map, move.next.node) == nullptr) improved.push_back(move.next);
    }
  }

  std::map<std::int64_t, double> costs;
  for (const auto& [position, cost] : labels) {
    double& least = costs.try_emplace(position.node, cost).first->second;
    least = std::min(least, cost);
  }
  return costs;
}

}  // namespace minima::paths::reference
