#include "core/paths/network/weights.hpp"

#include <algorithm>
#include <utility>

#include "core/paths/hierarchy/customization.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// With more than one change for this many edges, a repair would redo most of the customization anyway.
constexpr std::size_t kEdgesPerRepair = 1000;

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

// Lists the overrides that turn weights with the overrides `before` into weights with the overrides `after`.
Steps find_differences(const Roads& roads, const EdgeIndex& edges, std::span<const Override> before,
                       std::span<const Override> after, std::vector<Override>& found) {
  found.reserve(before.size() + after.size());
  for (std::size_t work = 1; !before.empty() || !after.empty(); ++work) {
    if (after.empty() || (!before.empty() && before.front().entry < after.front().entry)) {
      found.push_back({.entry = before.front().entry, .costs = edges[before.front().entry].costs_in(roads)});
      before = before.subspan(1);
    } else {
      if (before.empty() || before.front() != after.front()) found.push_back(after.front());
      if (!before.empty() && before.front().entry == after.front().entry) before = before.subspan(1);
      after = after.subspan(1);
    }
    if (work % kItemsPerStep == 0) co_await next_step();
  }
}

// Writes the costs of roads and turns, and notes the arcs between states that it has changed.
class CostWriter {
 public:
  CostWriter(const Network& network, Weights& weights) : network_(&network), weights_(&weights) {}

  void apply(const EdgeIndex::Entry& edge, BothWays<double> costs) {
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
  std::uint64_t bytes = sizeof(Weights) + held_bytes(changes, overrides);
  if (triangles && overrides.empty()) bytes += triangles->size_bytes();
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
  weights.triangles = std::make_shared<TriangleMemo>(network.state_count());
}

Steps reweigh(const Network& network, const EdgeIndex& edges, const Weights& unchanged, const Weights* recent,
              Workers& workers, Weights& weights) {
  std::vector<Override> differences;
  if (recent != nullptr)
    co_await find_differences(network.roads, edges, recent->overrides, weights.overrides, differences);
  const bool takes_recent = recent != nullptr && differences.size() < weights.overrides.size();
  const Weights& from = takes_recent ? *recent : unchanged;
  const std::span<const Override> changes = takes_recent ? differences : weights.overrides;

  weights.summary = unchanged.summary;
  co_await in_steps(weights.overrides.size(), [&](std::size_t i) {
    for (const Direction way : kDirections) weights.summary.add(weights.overrides[i].costs[way]);
  });
  weights.roads = copy_of(from.roads, !takes_recent);
  weights.turns = copy_of(from.turns, !takes_recent);
  CostWriter writer(network, weights);
  co_await in_weighed_steps(changes.size(), [&](std::size_t i) {
    writer.apply(edges[changes[i].entry], changes[i].costs);
    return std::size_t{32};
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
