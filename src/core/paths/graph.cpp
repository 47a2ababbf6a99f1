#include "core/paths/graph.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/input.hpp"
#include "core/steps.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kCostSamples = 1024;

template <class Visit>
void for_each_arc(const Edge& edge, bool directed, const Visit& visit) {
  if (edge.source == edge.target) return;
  double forward = edge.cost;
  double backward = edge.reverse_cost;
  if (!directed) {
    const auto [less, more] = std::minmax(edge.cost, edge.reverse_cost);
    forward = backward = less == kNoWay ? more : less;
  }
  if (forward != kNoWay) visit(edge.source, edge.target, forward);
  if (backward != kNoWay) visit(edge.target, edge.source, backward);
}

Steps sum_up(std::vector<std::uint64_t>& counts) {
  return in_steps(counts.size() - 1, [&counts](std::size_t i) { counts[i + 1] += counts[i]; });
}

// A counting sort by tail. Each first_arcs entry starts at its row's end, and counts down to its start.
Steps group_arcs(EdgeView source, bool directed, Graph& graph) {
  std::vector<std::uint64_t>& first_arcs = graph.first_arcs;
  co_await grow_in_steps(first_arcs, graph.vertex_ids.size() + 1);
  Steps counting = in_steps(source.edges.size(), [&](std::size_t i) {
    const Edge& edge = source.edges[i];
    if (std::max(edge.source, edge.target) >= graph.vertex_count()) throw Input::malformed();
    for_each_arc(edge, directed, [&](Vertex tail, Vertex, double) { ++first_arcs[tail]; });
  });
  while (counting.advance()) co_await next_step();

  co_await sum_up(first_arcs);
  co_await grow_in_steps(graph.heads, first_arcs.back());
  co_await grow_in_steps(graph.costs, first_arcs.back());
  co_await grow_in_steps(graph.edge_ids, first_arcs.back());
  Steps placing = in_steps(source.edges.size(), [&](std::size_t i) {
    const Edge& edge = source.edges[source.edges.size() - 1 - i];
    for_each_arc(edge, directed, [&](Vertex tail, Vertex head, double cost) {
      const std::uint64_t arc = --first_arcs[tail];
      graph.heads[arc] = head;
      graph.costs[arc] = cost;
      graph.edge_ids[arc] = edge.id;
    });
  });
  while (placing.advance()) co_await next_step();
}

// Sorts each row, and moves the first arc to each head down over the ones that are dropped.
Steps drop_parallel_arcs(Graph& graph) {
  std::vector<std::tuple<Vertex, double, std::int64_t>> row;
  std::uint64_t kept = 0;
  std::uint64_t work = 0;
  Vertex tail = 0;
  const auto take = [&](std::size_t i) {
    const std::uint64_t arc = graph.first_arcs[tail] + i;
    row.emplace_back(graph.heads[arc], graph.costs[arc], graph.edge_ids[arc]);
  };
  const auto put = [&](std::size_t i) {
    if (i > 0 && std::get<Vertex>(row[i - 1]) == std::get<Vertex>(row[i])) return;
    std::tie(graph.heads[kept], graph.costs[kept], graph.edge_ids[kept]) = row[i];
    ++kept;
  };
  for (; tail < graph.vertex_count(); ++tail) {
    const std::size_t degree = graph.heads_from(tail).size();
    const std::uint64_t first_kept = kept;
    row.clear();
    row.reserve(degree);
    if (degree <= kItemsPerStep) {
      for (std::size_t i = 0; i < degree; ++i) take(i);
      std::ranges::sort(row);
      for (std::size_t i = 0; i < degree; ++i) put(i);
    } else {
      co_await in_steps(degree, take);
      co_await sort_in_steps(row);
      co_await in_steps(degree, put);
    }
    graph.first_arcs[tail] = first_kept;
    if (work += degree + 1; work > kItemsPerStep) {
      work = 0;
      co_await next_step();
    }
  }
  graph.first_arcs.back() = kept;
  graph.heads.resize(kept);
  graph.costs.resize(kept);
  graph.edge_ids.resize(kept);
}

// A counting sort by head, as in group_arcs.
Steps group_tails(Graph& graph) {
  std::vector<std::uint64_t>& first_tails = graph.first_tails;
  co_await grow_in_steps(first_tails, graph.first_arcs.size());
  co_await grow_in_steps(graph.tails, graph.heads.size());
  Steps counting = in_steps(graph.heads.size(), [&](std::size_t arc) { ++first_tails[graph.heads[arc]]; });
  while (counting.advance()) co_await next_step();

  co_await sum_up(first_tails);
  Vertex tail = 0;
  Steps placing = in_steps(graph.heads.size(), [&](std::size_t arc) {
    while (graph.first_arcs[tail + 1] <= arc) ++tail;
    graph.tails[--first_tails[graph.heads[arc]]] = tail;
  });
  while (placing.advance()) co_await next_step();
}

// A median, since a few huge costs that stand for closed roads would ruin a mean.
void measure_typical_cost(Graph& graph) {
  std::vector<double> sample;
  for (std::size_t arc = 0; arc < graph.costs.size(); arc += (graph.costs.size() / kCostSamples) | 1) {
    if (graph.costs[arc] > 0) sample.push_back(graph.costs[arc]);
  }
  if (sample.empty()) return;
  const auto middle = sample.begin() + (std::ssize(sample) / 2);
  std::ranges::nth_element(sample, middle);
  graph.typical_cost = *middle;
}

}  // namespace

std::uint64_t Graph::size_bytes() const {
  const auto bytes = [](const auto& array) { return array.capacity() * sizeof(array.front()); };
  return sizeof(Graph) + bytes(vertex_ids) + bytes(first_arcs) + bytes(heads) + bytes(costs) + bytes(edge_ids) +
         bytes(first_tails) + bytes(tails);
}

Vertex Graph::find(std::int64_t id) const {
  const auto place = std::ranges::lower_bound(vertex_ids, id);
  return place != vertex_ids.end() && *place == id ? static_cast<Vertex>(place - vertex_ids.begin()) : kNoVertex;
}

std::uint64_t Graph::arc_between(Vertex tail, Vertex head) const {
  const Vertex* const all = heads.data();
  return static_cast<std::uint64_t>(std::lower_bound(all + first_arcs[tail], all + first_arcs[tail + 1], head) - all);
}

Steps prepare_graph(EdgeView source, bool directed, Graph& graph) {
  graph.vertex_ids.reserve(source.vertex_ids.size());
  const auto copy_id = [&](std::size_t i) { graph.vertex_ids.push_back(source.vertex_ids[i]); };
  co_await in_steps(source.vertex_ids.size(), copy_id);
  for (Steps steps = group_arcs(source, directed, graph); steps.advance();) co_await next_step();
  for (Steps steps = drop_parallel_arcs(graph); steps.advance();) co_await next_step();
  if (directed) {
    for (Steps steps = group_tails(graph); steps.advance();) co_await next_step();
  }
  measure_typical_cost(graph);
}

Steps measure_depth(Graph& graph) {
  std::uint32_t& depth = graph.depth.emplace(0);
  if (graph.heads.empty()) co_return;
  const auto degree = [&](Vertex vertex) { return graph.heads_from(vertex).size(); };
  Vertex root = 0;
  const auto try_root = [&](std::size_t i) {
    if (degree(static_cast<Vertex>(i)) > degree(root)) root = static_cast<Vertex>(i);
  };
  co_await in_steps(graph.vertex_count(), try_root);

  std::vector<std::uint8_t> seen;
  std::vector<Vertex> queue;
  co_await grow_in_steps(seen, graph.vertex_count());
  co_await grow_in_steps(queue, graph.vertex_ids.size() + 1);
  queue[0] = root;
  seen[root] = 1;
  std::size_t end = 1;
  std::size_t level_end = 1;
  std::uint64_t work = 0;
  for (std::size_t next = 0; next < end; ++next) {
    if (next == level_end) {
      ++depth;
      level_end = end;
    }
    const Vertex tail = queue[next];
    for (const Vertex head : graph.heads_from(tail)) {
      queue[end] = head;
      end += 1U - std::exchange(seen[head], std::uint8_t{1});
      if (++work % kItemsPerStep == 0) co_await next_step();
    }
    if (++work % kItemsPerStep == 0) co_await next_step();
  }
}

}  // namespace minima::paths
