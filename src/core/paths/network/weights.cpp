#include "core/paths/network/weights.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/paths/hierarchy/customization.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// With more than one change for this many edges, a repair would redo most of the customization anyway.
constexpr std::size_t kEdgesPerRepair = 1000;
// As a cost of a Change, this brings the stored one back.
constexpr double kUnchanged = -3;

BothWays<ArcCosts> copy_of(const BothWays<ArcCosts>& costs, bool lasts) {
  return {costs.forward.copy(lasts), costs.backward.copy(lasts)};
}

BothWays<Digraph> digraphs_of(const Network& network, const Weights& weights) {
  return {weights.along(network, Direction::forward), weights.along(network, Direction::backward)};
}

Steps serve_both_ways(const Roads& roads, BothWays<ArcCosts>& both) {
  std::vector<double> costs;
  costs.reserve(roads.ways.size());
  Vertex tail = 0;
  co_await in_steps(roads.ways.size(), [&](std::size_t i) {
    const auto arc = static_cast<Arc>(i);
    while (roads.arcs.first[tail + 1] <= arc) ++tail;
    costs.push_back(std::min(roads.costs.forward.at(tail, arc), roads.costs.backward.at(tail, arc)));
  });
  co_await both.forward.adopt(roads.arcs.first, std::move(costs));
  both.backward = both.forward.copy();
}

// Lists the changes that turn weights with the changes `before` into weights with the changes `after`.
Steps find_differences(std::span<const Change> before, std::span<const Change> after, std::vector<Change>& found) {
  found.reserve(before.size() + after.size());
  for (std::size_t work = 1; !before.empty() || !after.empty(); ++work) {
    if (after.empty() || (!before.empty() && before.front().id < after.front().id)) {
      found.push_back({.id = before.front().id, .cost = kUnchanged, .reverse_cost = kUnchanged});
      before = before.subspan(1);
    } else {
      if (before.empty() || before.front() != after.front()) found.push_back(after.front());
      if (!before.empty() && before.front().id == after.front().id) before = before.subspan(1);
      after = after.subspan(1);
    }
    if (work % kItemsPerStep == 0) co_await next_step();
  }
}

// Writes the costs of roads and turns, and notes the arcs between states that it has changed.
class CostWriter {
 public:
  CostWriter(const Network& network, Weights& weights) : network_(&network), weights_(&weights) {}

  void apply(const Change& change, const EdgeIndex::Entry& edge) {
    const bool where_open = change.reverse_cost == kWhereOpen;
    BothWays<double> costs{change.cost, where_open ? change.cost : change.reverse_cost};
    for (const Direction way : kDirections) {
      const double stored = network_->roads.costs.forward.at(edge.tails[way], edge.arcs[way]);
      costs[way] = costs[way] == kUnchanged || (where_open && stored == kInfinity) ? stored : arc_cost(costs[way]);
    }
    if (!weights_->directed) costs.forward = costs.backward = std::min(costs.forward, costs.backward);
    for (const Direction way : kDirections) set_road(edge, way, costs[way]);
  }

  // The rank of the lower end of each changed arc. Empty without a hierarchy.
  std::vector<std::uint32_t>& touched_ranks() { return touched_ranks_; }

 private:
  void set_road(const EdgeIndex::Entry& edge, Direction way, double cost) {
    if (weights_->roads.forward.at(edge.tails[way], edge.arcs[way]) == cost) return;
    weights_->roads.forward.set(edge.tails[way], edge.arcs[way], cost);
    weights_->roads.backward.set(edge.tails[opposite(way)], edge.arcs[opposite(way)], cost);
    if (!network_->turns) {
      touch(edge.tails.forward, edge.tails.backward);
      return;
    }
    const Turns& turns = *network_->turns;
    turns.for_each_state_after(edge.arcs[way], [&](State head) {
      const Range row = turns.arcs.backward.from(head);
      for (Arc arc = row.begin; arc < row.end; ++arc) {
        const State tail = turns.arcs.backward.heads[arc];
        weights_->turns.backward.set(head, arc, turns.penalties[arc] + cost);
        weights_->turns.forward.set(tail, turns.arcs.forward.between(tail, head).begin, turns.penalties[arc] + cost);
        touch(tail, head);
      }
    });
  }

  void touch(State a, State b) {
    if (network_->hierarchy)
      touched_ranks_.push_back(std::min(network_->hierarchy->ranks[a], network_->hierarchy->ranks[b]));
  }

  const Network* network_;
  Weights* weights_;
  std::vector<std::uint32_t> touched_ranks_;
};

}  // namespace

std::uint64_t Weights::size_bytes() const {
  std::uint64_t bytes = sizeof(Weights) + held_bytes(changes) + triangles.size_bytes();
  for (const Direction way : kDirections)
    bytes += roads[way].size_bytes() + turns[way].size_bytes() + shortcuts[way].size_bytes();
  return bytes;
}

Steps weigh(const Network& network, Workers& workers, Weights& weights) {
  weights.summary = network.roads.summary;
  if (weights.directed) {
    weights.roads = copy_of(network.roads.costs, true);
  } else {
    co_await serve_both_ways(network.roads, weights.roads);
  }
  if (network.turns) {
    weights.summary.add(network.turns->summary.largest);
    weights.summary.are_whole &= network.turns->summary.are_whole;
    co_await weigh_turns(*network.turns, weights.roads.forward, weights.turns);
  }
  if (!network.hierarchy) co_return;
  co_await customize(*network.hierarchy, digraphs_of(network, weights), workers, weights.shortcuts);
  weights.triangles = TriangleMemo(network.state_count());
}

Steps reweigh(const Network& network, const EdgeIndex& edges, const Weights& unchanged, const Weights* recent,
              Workers& workers, Weights& weights) {
  std::vector<Change> differences;
  if (recent != nullptr) co_await find_differences(recent->changes, weights.changes, differences);
  const bool takes_recent = recent != nullptr && differences.size() < weights.changes.size();
  const Weights& from = takes_recent ? *recent : unchanged;
  const std::span<const Change> changes = takes_recent ? differences : weights.changes;

  weights.summary = unchanged.summary;
  co_await in_steps(weights.changes.size(), [&](std::size_t i) {
    weights.summary.add(weights.changes[i].cost);
    weights.summary.add(weights.changes[i].reverse_cost);
  });
  weights.roads = copy_of(from.roads, !takes_recent);
  weights.turns = copy_of(from.turns, !takes_recent);
  CostWriter writer(network, weights);
  std::span<const EdgeIndex::Entry> found;
  co_await in_weighed_steps(changes.size(), [&](std::size_t i) {
    found = edges.find(changes[i].id, found);
    if (found.empty()) {
      throw Error(Failure::bad_data, fmt::format("changes names edge {}, which is not in the graph", changes[i].id),
                  kUnknownEdgeHint);
    }
    for (const EdgeIndex::Entry& edge : found) writer.apply(changes[i], edge);
    return 32 * found.size();
  });

  if (!network.hierarchy) co_return;
  if (changes.size() > 16 + (network.roads.edge_ids.size() / kEdgesPerRepair)) {
    co_await customize(*network.hierarchy, digraphs_of(network, weights), workers, weights.shortcuts);
  } else {
    weights.shortcuts = copy_of(from.shortcuts, !takes_recent);
    co_await repair(*network.hierarchy, digraphs_of(network, weights), std::move(writer.touched_ranks()),
                    weights.shortcuts);
  }
}

}  // namespace minima::paths
