#include "core/paths/builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"

namespace minima::paths {
namespace {

double usable(double cost, std::int64_t edge_id, const char* column) {
  if (std::isnan(cost)) {
    throw Error(Failure::bad_data, fmt::format("the {} of edge {} is NaN", column, edge_id),
                "A negative cost means that there is no edge in that direction.");
  }
  return cost < 0 || std::isinf(cost) ? kNoWay : std::fabs(cost);  // fabs for -0
}

}  // namespace

std::size_t GraphBuilder::Scatter::operator()(std::int64_t id) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  auto bits = static_cast<std::uint64_t>(id) * kGoldenRatio;
  bits = (bits ^ (bits >> 32)) * kGoldenRatio;
  return bits ^ (bits >> 32);
}

Vertex GraphBuilder::number_of(std::int64_t id) {
  const auto [place, is_new] = numbers_.try_emplace(id, static_cast<Vertex>(vertex_count()));
  if (is_new) {
    if (place->second == kNoVertex) {
      throw Error(Failure::past_limit, fmt::format("the graph is past the limit of {} vertices", kNoVertex));
    }
    list_.vertex_ids.push_back(id);
  }
  return place->second;
}

void GraphBuilder::add(const EdgeRow& row) {
  const Edge edge{.id = row.id,
                  .source = number_of(row.source),
                  .target = number_of(row.target),
                  .cost = usable(row.cost, row.id, "cost"),
                  .reverse_cost = usable(row.reverse_cost, row.id, "reverse_cost")};
  if (edge.cost != kNoWay || edge.reverse_cost != kNoWay) list_.edges.push_back(edge);
}

EdgeList GraphBuilder::finish(Interrupts interrupts) && {
  numbers_ = {};
  std::vector<std::pair<std::int64_t, Vertex>> by_id;
  by_id.reserve(vertex_count());
  for (const std::int64_t id : list_.vertex_ids) by_id.emplace_back(id, static_cast<Vertex>(by_id.size()));
  // Ids tend to come in long ascending runs, on which a merge sort is much the faster.
  std::ranges::stable_sort(by_id, [&](const auto& a, const auto& b) {
    interrupts.tick();
    return a.first < b.first;
  });

  std::vector<Vertex> renumbered(by_id.size());
  for (Vertex vertex = 0; vertex < by_id.size(); ++vertex) {
    list_.vertex_ids[vertex] = by_id[vertex].first;
    renumbered[by_id[vertex].second] = vertex;
  }
  for (Edge& edge : list_.edges) {
    interrupts.tick();
    edge.source = renumbered[edge.source];
    edge.target = renumbered[edge.target];
  }
  return std::move(list_);
}

}  // namespace minima::paths
