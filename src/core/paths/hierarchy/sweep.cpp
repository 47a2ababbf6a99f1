#include "core/paths/hierarchy/sweep.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "core/paths/hierarchy/climbs.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {

// When ranks are visited in descending order, the last one seen at each depth is the current rank's ancestor at that
// depth. So the labels that a row needs are in one short array.
Steps sweep(const Graph& graph, Direction direction, std::span<const Access> seeds, double max_cost,
            std::span<Label> labels) {
  Climbs climbs(graph, direction);
  const Hierarchy& hierarchy = climbs.hierarchy();
  std::map<Rank, double, std::greater<>> climbed;
  std::vector<Rank> ancestors;
  co_await in_weighed_steps(seeds.size(), [&](std::size_t i) {
    climbs.climb_from(seeds.subspan(i, 1));
    hierarchy.list_ancestors(hierarchy.ranks[seeds[i].state], ancestors);
    for (std::size_t depth = 0; depth < ancestors.size(); ++depth) {
      double& least = climbed.try_emplace(ancestors[depth], kInfinity).first->second;
      least = std::min(least, climbs.labels()[depth]);
    }
    return static_cast<std::size_t>(hierarchy.mean_climb);
  });

  const ArcCosts& descents = graph.weights->shortcuts[opposite(direction)];
  std::vector<double> by_depth(hierarchy.height);
  auto next_climbed = climbed.begin();
  co_await in_weighed_steps(labels.size(), [&](std::size_t i) {
    const auto rank = static_cast<Rank>(labels.size() - 1 - i);
    double least = kInfinity;
    if (next_climbed != climbed.end() && next_climbed->first == rank) least = (next_climbed++)->second;
    const std::span<const Depth> heads = hierarchy.heads_from(rank);
    const double* const costs = descents.row(rank).data();
    for (std::size_t arc = 0; arc < heads.size(); ++arc) least = std::min(least, by_depth[heads[arc]] + costs[arc]);
    by_depth[hierarchy.depths[rank]] = least;
    labels[hierarchy.states[rank]] = least <= max_cost ? label_of(least) : kUnreached;
    return heads.size();
  });
}

}  // namespace minima::paths
