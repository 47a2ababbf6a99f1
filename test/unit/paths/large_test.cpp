// Graphs that are larger than a step, a wave or a strip takes at once.
#include <algorithm>
#include <map>
#include <set>

#include "engine/dissection.hpp"
#include "engine/ordering.hpp"
#include "support/path_jobs.hpp"
#include "unit/paths/cases.hpp"

namespace minima::testing {
namespace {

std::vector<paths::Vertex> dissected(const std::vector<paths::EdgeRow>& rows) {
  const paths::EdgeList list = edge_list(rows);
  paths::Roads roads;
  prepare_roads(list.view(), roads).finish();
  std::vector<std::int32_t> first;
  std::vector<std::int32_t> heads;
  engine::list_neighbours(roads.arcs, first, heads).finish();
  return engine::dissect({.first = first, .heads = heads});
}

Ids every(std::int64_t step, std::int64_t end) {
  Ids ids;
  for (std::int64_t id = 0; id < end; id += step) ids.push_back(id);
  return ids;
}

// Streets with whole costs on a square, some of them one way.
std::vector<paths::EdgeRow> town(std::int64_t side) {
  Random random(1);
  std::vector<paths::EdgeRow> rows;
  for (std::int64_t corner = 0; corner < side * side; ++corner) {
    for (const std::int64_t next : {(corner + 1) % side == 0 ? corner : corner + 1, corner + side}) {
      if (next >= side * side || random.between(0, 4) == 0) continue;
      rows.push_back({std::ssize(rows), corner, next, 1.0 * random.between(0, 99), random.between(0, 120) - 20.0});
    }
  }
  return rows;
}

// Each hub has arcs to all leaves, in a scattered order and some of them twice. They are more than a step takes, and
// the hubs more than a round on the GPU does.
TEST_P(Paths, HubsWithVeryManyArcsAreTakenInPieces) {
  for (const auto& [hubs, leaves] : {std::pair<std::int64_t, std::int64_t>{1, 150'001}, {18, 17'011}}) {
    PathCase asked{.stored = {}, .options = {.goal = paths::Goal::trees}};
    asked.ask_all({-100}, {});
    std::vector<paths::EdgeRow>& rows = asked.stored.rows;
    Random random(1);
    std::map<std::int64_t, double> expected{{-100, 0}};
    const auto add = [&](std::int64_t source, std::int64_t target, double cost) {
      rows.push_back({.id = std::ssize(rows), .source = source, .target = target, .cost = cost});
      double& least = expected.try_emplace(target, paths::kInfinity).first->second;
      least = std::min(least, expected.at(source) + cost);
    };
    for (std::int64_t hub = -hubs; hub < 0; ++hub) {
      add(-100, hub, 1);
      for (std::int64_t i = 0; i < leaves + 500; ++i) add(hub, i * 7919 % leaves, random.between(1, 1000));
    }
    std::map<std::int64_t, double> found;
    for (const paths::PathRecord& step : solve<paths::PathRecord>(asked, GetParam(), false)) {
      found[step.node] = step.agg_cost;
      if (step.depth == 0) continue;
      const paths::EdgeRow& row = rows.at(static_cast<std::size_t>(step.edge));
      ASSERT_EQ(std::tie(row.source, row.target, row.cost), std::tie(step.other, step.node, step.cost));
    }
    EXPECT_TRUE(found == expected) << hubs;
  }
}

// A line, so that vertex i costs i. Its paths and trees are larger than what may wait for delivery.
TEST_P(Paths, OfALargeLineHaveNoLengthCap) {
  constexpr std::int64_t kLength = 100'000;
  PathCase asked{.stored = {}};
  for (std::int64_t i = 0; i < kLength; ++i)
    asked.stored.rows.push_back({.id = i, .source = i, .target = i + 1, .cost = 1});
  for (const bool contracted : {false, true}) {
    if (contracted) asked.ranks = dissected(asked.stored.rows);
    for (const paths::Goal goal : {paths::Goal::paths, paths::Goal::trees}) {
      asked.options.goal = goal;
      asked.ask_all({0, 1, 2}, goal == paths::Goal::paths ? Ids{kLength} : Ids());
      const auto steps = solve<paths::PathRecord>(asked, GetParam(), false);
      ASSERT_EQ(steps.size(), 3 * kLength);
      EXPECT_TRUE(std::ranges::all_of(steps, [](const paths::PathRecord& step) {
        return step.depth == step.node - step.start && step.agg_cost == static_cast<double>(step.depth);
      }));
      EXPECT_TRUE(std::ranges::is_sorted(steps, {}, [](const auto& step) { return std::pair(step.start, step.node); }));
    }
  }
}

// Frontiers wider than the GPU has threads, one vertex with very many arcs, and more starts than a wave takes.
TEST_P(Paths, OnALargeGraphAreThoseOfOneThread) {
  Random random(1);
  PathCase asked{.stored = {}};
  const std::uint32_t vertices = GetParam() == "gpu_whole" ? 400'000 : 3'000;
  for (std::int64_t id = 0; id < std::int64_t{4} * vertices; ++id) {
    asked.stored.rows.push_back({.id = id,
                                 .source = id % 8 == 0 ? 0 : random.between(0, vertices),
                                 .target = random.between(0, vertices),
                                 .cost = random.between(0, 1000) / 3.0});
  }
  asked.ask_all(every(1, GetParam() == "gpu_whole" ? 3 : 1200), every(11, vertices));
  const auto expected = solve_by<double>(asked, paths::Method::dijkstra);
  EXPECT_GT(std::ranges::count_if(expected, [](double cost) { return cost < paths::kInfinity; }), 10'000);
  EXPECT_TRUE(solve<double>(asked, GetParam(), false) == expected);
}

// With the order of METIS, rounds of customization, several strips, and sweeps for the trees.
TEST_P(Paths, OfALargeContractedTownAreThePlainOnes) {
  constexpr std::int64_t kSide = 70;
  PathCase asked{.stored = {.rows = town(kSide)}};
  asked.ranks = dissected(asked.stored.rows);
  for (const bool has_turns : {false, true}) {
    for (std::int64_t id = 0; has_turns && id < 5000; id += 7)
      asked.stored.restrictions.push_back({{id, id + 2}, paths::kInfinity});
    if (has_turns) asked.stored.u_turn_cost = 50;
    asked.changes = {{.id = 77, .cost = paths::kNoWay, .reverse_cost = 0}, {.id = 4000, .cost = 0, .reverse_cost = 0}};
    asked.options.goal = paths::Goal::costs;
    asked.ask_all(every(has_turns ? 41 : 11, kSide * kSide), every(3, kSide * kSide));
    const auto expected = solve_by<double>(asked, paths::Method::dijkstra);
    EXPECT_GT(std::ranges::count_if(expected, [](double cost) { return cost < paths::kInfinity; }), 100'000);
    EXPECT_TRUE(solve<double>(asked, GetParam(), false) == expected);
    EXPECT_TRUE(solve_by<double>(asked, paths::Method::product) == expected);

    asked.options.goal = paths::Goal::trees;
    asked.options.inward = has_turns;
    asked.ask_all(every(1999, kSide * kSide), {});
    const auto trees = solve_by<paths::PathRecord>(asked, paths::Method::dijkstra);
    EXPECT_GT(trees.size(), kSide * kSide);
    EXPECT_TRUE(solve<paths::PathRecord>(asked, GetParam(), false) == trees);
    asked.options.inward = false;
  }
}

// All ways of unpacking a shortcut tie there, and most of them go round in circles.
TEST_P(Paths, OfALargeContractedTownThatCostsNothingHaveNoLoops) {
  constexpr std::int64_t kSide = 70;
  PathCase asked{.stored = {.rows = town(kSide), .directed = false}, .options = {.goal = paths::Goal::paths}};
  for (paths::EdgeRow& row : asked.stored.rows) row.cost = row.id % 50 == 0 ? 1e-30 : 0;
  asked.stored.rows.push_back({std::ssize(asked.stored.rows), -1, 2000, 1});
  asked.ranks = dissected(asked.stored.rows);
  asked.ask_all({-1, 2001}, every(499, kSide * kSide));
  const auto steps = solve<paths::PathRecord>(asked, GetParam(), false);
  EXPECT_GT(paths_in(steps).size(), 10);
  for (const auto path : paths_in(steps)) {
    std::set<std::int64_t> nodes;
    EXPECT_TRUE(
        std::ranges::all_of(path, [&](const paths::PathRecord& step) { return nodes.insert(step.node).second; }));
    EXPECT_NEAR(path.back().agg_cost, path.front().start == -1 ? 1 : 0, 1e-27);
  }
}

TEST(Dissection, RefusesALargeTangleFromAPartOfIt) {
  Random random(1);
  std::vector<paths::EdgeRow> rows;
  rows.reserve(400'000);
  for (std::int64_t id = 0; id < 400'000; ++id)
    rows.push_back({id, random.between(0, 100'000), random.between(0, 100'000), 1});
  EXPECT_THROW(dissected(rows), Error);
}

}  // namespace
}  // namespace minima::testing
