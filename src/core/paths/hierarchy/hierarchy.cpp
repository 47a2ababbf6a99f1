#include "core/paths/hierarchy/hierarchy.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/paths/label.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

// A road network's hierarchy has 2 to 4 arcs for each arc of the graph, and a large grid's up to 15.
constexpr std::uint64_t kMostArcsPerArc = 32;
constexpr std::uint64_t kArcsAlwaysAllowed = 1 << 21;
constexpr double kMostClimbPerArc = 4;
constexpr double kClimbAlwaysAllowed = 1e5;
constexpr std::uint32_t kTasks = 256;

Steps measure_depths(Hierarchy& hierarchy) {
  const std::size_t count = hierarchy.ranks.size();
  co_await grow_in_steps(hierarchy.depths, count);
  co_await grow_in_steps(hierarchy.chain_tops, count);
  co_await in_steps(count, [&](std::size_t i) {
    const auto rank = static_cast<Rank>(count - 1 - i);
    const Rank parent = hierarchy.parents[rank];
    const std::uint32_t depth = parent == kNoRank ? 0 : hierarchy.depths[parent] + 1U;
    if (depth == std::numeric_limits<Depth>::max()) throw lacks_small_separators();
    hierarchy.depths[rank] = static_cast<Depth>(depth);
    hierarchy.chain_tops[rank] = parent == rank + 1 ? hierarchy.chain_tops[parent] : rank;
    hierarchy.height = std::max(hierarchy.height, depth + 1);
    hierarchy.mean_depth += depth / static_cast<double>(count);
  });
}

// Builds the upward arcs. A state's row is the union of its higher neighbours in the graph and its children's rows,
// without the state itself.
Steps add_shortcuts(BothWays<const Arcs*> arcs, double triangles_left, Hierarchy& hierarchy) {
  const std::uint64_t most_arcs =
      std::min<std::uint64_t>((kMostArcsPerArc * arcs.forward->heads.size()) + kArcsAlwaysAllowed, kNoArc / 2);
  std::vector<Rank> seen_by(hierarchy.height, kNoRank);
  std::vector<Depth> row;
  hierarchy.heads.reserve(4 * arcs.forward->heads.size());
  hierarchy.first_up.reserve(hierarchy.ranks.size() + 1);
  hierarchy.first_up.push_back(0);
  co_await in_weighed_steps(hierarchy.ranks.size(), [&](std::size_t i) {
    const auto own = static_cast<Rank>(i);
    std::size_t work = 0;
    const auto add = [&](Depth depth) {
      if (std::exchange(seen_by[depth], own) != own) row.push_back(depth);
      ++work;
    };
    row.clear();
    seen_by[hierarchy.depths[own]] = own;
    for (Rank child = own - 1; hierarchy.is_within(child, own); child -= hierarchy.sizes[child]) {
      for (const Depth depth : hierarchy.heads_from(child)) add(depth);
    }
    work += for_each_neighbour(arcs, hierarchy.states[own], [&](State neighbour) {
      if (hierarchy.ranks[neighbour] > own) add(hierarchy.depths[hierarchy.ranks[neighbour]]);
    });
    if (!std::ranges::is_sorted(row)) std::ranges::sort(row);
    triangles_left -= static_cast<double>(row.size() * row.size()) / 2;
    if (hierarchy.heads.size() + row.size() > most_arcs || triangles_left < 0) throw lacks_small_separators();
    hierarchy.heads.insert(hierarchy.heads.end(), row.begin(), row.end());
    hierarchy.first_up.push_back(static_cast<Arc>(hierarchy.heads.size()));
    hierarchy.mean_climb +=
        static_cast<double>(row.size() * hierarchy.sizes[own]) / static_cast<double>(hierarchy.ranks.size());
    return 2 * work;
  });
  hierarchy.heads.shrink_to_fit();
}

// Fills first_down, tails and places. When ranks are visited in descending order, the last one seen at each depth is
// the current rank's ancestor at that depth.
Steps group_by_heads(Hierarchy& hierarchy) {
  const std::size_t count = hierarchy.ranks.size();
  co_await grow_in_steps(hierarchy.tails, hierarchy.heads.size());
  co_await grow_in_steps(hierarchy.places, hierarchy.heads.size());
  std::vector<Rank> ancestors(hierarchy.height);
  const auto list = [&](std::size_t i, const auto& emit) {
    const auto rank = static_cast<Rank>(count - 1 - i);
    ancestors[hierarchy.depths[rank]] = rank;
    const std::span<const Depth> heads = hierarchy.heads_from(rank);
    for (std::size_t place = 0; place < heads.size(); ++place) emit(ancestors[heads[place]], rank, place);
  };
  const auto put = [&](Arc arc, Rank tail, std::size_t place) {
    hierarchy.tails[arc] = tail;
    hierarchy.places[arc] = static_cast<Depth>(place);
  };
  co_await group_in_steps(count, count, hierarchy.first_down, list, put);
  co_await in_weighed_steps(count, [&](std::size_t rank) {
    const Range row = hierarchy.below(static_cast<Rank>(rank));
    std::ranges::reverse(std::span(hierarchy.tails).subspan(row.begin, row.size()));
    std::ranges::reverse(std::span(hierarchy.places).subspan(row.begin, row.size()));
    return row.size();
  });
}

// Round 0 holds the small subtrees. The ranks above them form chains without a fork. Each such chain is one task, in
// the round after the last of the tasks below it.
Steps plan_rounds(Hierarchy& hierarchy) {
  const std::uint32_t small = std::max(static_cast<std::uint32_t>(hierarchy.ranks.size()) / kTasks, kTasks);
  std::vector<std::vector<Range>>& rounds = hierarchy.rounds;
  // For each rank, the number of its children outside round 0, and the last of their rounds.
  std::map<Rank, std::pair<std::size_t, std::size_t>> children_of;
  const auto add = [&](std::size_t round, Range ranks, bool may_join) {
    rounds.resize(std::max(rounds.size(), round + 1));
    if (may_join && !rounds[round].empty() && rounds[round].back().end == ranks.begin) {
      rounds[round].back().end = ranks.end;
    } else {
      rounds[round].push_back(ranks);
    }
  };
  co_await in_steps(hierarchy.ranks.size(), [&](std::size_t i) {
    const auto rank = static_cast<Rank>(i);
    const Rank parent = hierarchy.parents[rank];
    if (hierarchy.sizes[rank] <= small) {
      if (parent != kNoRank && hierarchy.sizes[parent] <= small) return;
      const bool has_room = !rounds.empty() && !rounds[0].empty() && rounds[0].back().size() < small;
      add(0, {.begin = rank + 1 - hierarchy.sizes[rank], .end = rank + 1}, has_room);
      return;
    }
    const auto [children, latest] = children_of[rank];
    children_of.erase(rank);
    const std::size_t round = children == 1 ? latest : latest + 1;
    add(round, {.begin = rank, .end = rank + 1}, children == 1);
    auto& noted = children_of[parent];
    noted = {noted.first + 1, std::max(noted.second, round)};
  });
}

}  // namespace

Error lacks_small_separators() {
  return {Failure::past_limit, "the graph has no small separators, so contracting it would make searches slower",
          "Use it as it is. Contraction suits roads and maps, which a few vertices cut into parts."};
}

void Hierarchy::list_ancestors(Rank rank, std::vector<Rank>& by_depth) const {
  by_depth.resize(depths[rank] + 1U);
  for (std::size_t depth = by_depth.size(); rank != kNoRank; rank = parents[rank]) {
    for (const Rank top = chain_tops[rank]; rank < top; ++rank) by_depth[--depth] = rank;
    by_depth[--depth] = rank;
  }
}

void offer_all(double* labels, std::span<const Depth> heads, const double* costs, double base) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < heads.size(); ++i) labels[heads[i]] = std::min(labels[heads[i]], base + costs[i]);
}

void offer_lengths(const double* labels, double* lengths, std::span<const Depth> heads, const double* costs,
                   const double* arc_lengths, Measured base) {
  if (base.cost == kInfinity) return;
  for (std::size_t i = 0; i < heads.size(); ++i) {
    if (base.cost + costs[i] == labels[heads[i]])
      lengths[heads[i]] = std::min(lengths[heads[i]], base.length + arc_lengths[i]);
  }
}

Steps prepare_hierarchy(BothWays<const Arcs*> arcs, std::span<const Rank> ranks, double most_triangles,
                        Hierarchy& hierarchy) {
  co_await grow_elimination_tree(arcs, ranks, hierarchy);
  co_await measure_depths(hierarchy);
  co_await add_shortcuts(arcs, most_triangles, hierarchy);
  if (hierarchy.mean_climb >
      kClimbAlwaysAllowed + (kMostClimbPerArc * static_cast<double>(arcs.forward->heads.size()))) {
    throw lacks_small_separators();
  }
  co_await group_by_heads(hierarchy);
  co_await plan_rounds(hierarchy);
}

}  // namespace minima::paths
