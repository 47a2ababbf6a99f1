#include "core/paths/builder.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <utility>

#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::uint32_t kRunIds = 16;
constexpr std::uint32_t kMaxRuns = (kNoVertex / kRunIds) - 1;

}  // namespace

Error null_in_edge(std::size_t column, std::int64_t edge_id) {
  constexpr std::size_t kFirstCost = 3;
  const char* const name = kEdgeColumns.at(column);
  return {Failure::bad_data,
          column == 0 ? "the id of an edge is NULL" : fmt::format("the {} of edge {} is NULL", name, edge_id),
          column < kFirstCost ? "Leave the row out with WHERE. An index of these roads needs the same WHERE."
                              : fmt::format("For no edge in that direction, use coalesce({}, -1).", name)};
}

double stored_cost(double cost, std::int64_t edge_id, const char* column) {
  if (std::isnan(cost)) {
    throw Error(Failure::bad_data, fmt::format("the {} of edge {} is NaN", column, edge_id),
                "A negative cost means that there is no edge in that direction.");
  }
  return cost < 0 || std::isinf(cost) ? kNoWay : std::fabs(cost);  // fabs for -0
}

Vertex GraphBuilder::place_of(std::int64_t id) {
  const auto in_run = static_cast<std::uint32_t>(id) % kRunIds;
  const auto [run, is_new] = runs_.find_or_add(id - in_run, static_cast<std::uint32_t>(present_.size()));
  if (is_new) {
    if (present_.size() == kMaxRuns) {
      throw Error(Failure::past_limit, fmt::format("the graph is past the limit of {} scattered vertex ids", kMaxRuns),
                  "Number the vertices consecutively.");
    }
    interrupts_.append(present_, 0);
  }
  std::uint16_t& present = present_[run];
  vertex_count_ += (present >> in_run & 1U) ^ 1U;
  present |= static_cast<std::uint16_t>(1U << in_run);
  return (run * kRunIds) + in_run;
}

void GraphBuilder::add(const EdgeRow& row) {
  add_even_if_closed(row);
  if (edges_.back().cost == kNoWay && edges_.back().reverse_cost == kNoWay) edges_.pop_back();
}

void GraphBuilder::add_even_if_closed(const EdgeRow& row) {
  const Edge edge{.id = row.id,
                  .source = place_of(row.source),
                  .target = place_of(row.target),
                  .cost = stored_cost(row.cost, row.id, "cost"),
                  .reverse_cost = stored_cost(row.reverse_cost, row.id, "reverse_cost")};
  interrupts_.append(edges_, edge);
}

EdgeList GraphBuilder::finish() && {
  EdgeList list;
  finish(list).finish([this] { interrupts_.check_now(); });
  return list;
}

Steps GraphBuilder::finish(EdgeList& list) {
  std::vector<std::pair<std::int64_t, std::uint32_t>> runs;
  runs.reserve(present_.size());
  runs_.for_each([&](std::int64_t first_id, std::uint32_t run) {
    interrupts_.tick();
    runs.emplace_back(first_id, run);
  });
  runs_ = IdMap();
  co_await sort_in_steps(runs);

  list = {.vertex_ids = {}, .edges = std::move(edges_)};
  list.vertex_ids.reserve(vertex_count_);
  std::vector<Vertex> first_vertices(runs.size());
  co_await in_steps(runs.size(), [&](std::size_t i) {
    const auto [first_id, run] = runs[i];
    first_vertices[run] = static_cast<Vertex>(list.vertex_ids.size());
    for (std::uint32_t bits = present_[run]; bits != 0; bits &= bits - 1) {
      list.vertex_ids.push_back(first_id + std::countr_zero(bits));
    }
  });

  const auto vertex_at = [&](Vertex place) {
    const std::uint32_t before = present_[place / kRunIds] & ((1U << (place % kRunIds)) - 1);
    return first_vertices[place / kRunIds] + static_cast<Vertex>(std::popcount(before));
  };
  co_await in_steps(list.edges.size(), [&](std::size_t i) {
    Edge& edge = list.edges[i];
    edge.source = vertex_at(edge.source);
    edge.target = vertex_at(edge.target);
  });
}

}  // namespace minima::paths
