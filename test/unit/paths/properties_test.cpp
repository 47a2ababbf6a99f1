// Each way of finding paths against Bellman and Ford, on random graphs with all that makes them awkward.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string>

#include "core/paths/job.hpp"
#include "core/paths/reference.hpp"
#include "engine/thread_pool.hpp"
#include "kernels/paths/operation.hpp"
#include "support/jobs.hpp"
#include "support/path_jobs.hpp"
#include "support/vectors.hpp"
#include "support/without_gpu.hpp"
#include "unit/properties.hpp"

namespace minima::testing {
namespace {

using paths::CostRecord;
using paths::EdgeRow;
using paths::Goal;
using paths::StepRecord;
using Ids = std::vector<std::int64_t>;

struct Question {
  std::vector<EdgeRow> rows;  // each with its index as its id
  Ids starts;
  Ids ends;
  paths::Options options;

  [[nodiscard]] std::map<std::int64_t, double> costs_from(const Ids& seeds) const {
    return paths::reference::costs_from(rows, options.directed, seeds);
  }

  [[nodiscard]] bool has_arc(std::int64_t edge, std::int64_t from, std::int64_t to, double cost) const {
    const EdgeRow& row = rows.at(static_cast<std::size_t>(edge));
    const bool forward = row.source == from && row.target == to;
    const bool backward = row.source == to && row.target == from;
    if (cost < 0) return false;
    if (!options.directed) return (forward || backward) && (row.cost == cost || row.reverse_cost == cost);
    return (forward && row.cost == cost) || (backward && row.reverse_cost == cost);
  }
};

double any_cost(Random& random, std::uint32_t kind) {
  if (random.between(0, 5) == 0) return random.between(0, 1) == 0 ? -1 : paths::kInfinity;
  switch (kind) {
    case 0:  // ties, and cycles that cost nothing
      return random.between(0, 2);
    case 1:
      return random.between(1, 1000) / 7.0;
    case 2:  // sums that swallow their smaller term
      return std::pow(10.0, static_cast<double>(random.between(0, 60)) - 30);
    default:  // sums that overflow
      return random.between(0, 1) == 0 ? 1e308 : 5e-324;
  }
}

Question any_question(Goal goal) {
  Random random(pick(0, 1'000'000));
  const std::uint32_t vertices = *rc::gen::element(pick(1, 8), pick(9, 150));
  const std::int64_t spacing = *rc::gen::element(std::int64_t{1}, std::int64_t{7}, std::int64_t{1} << 56);
  const auto any_vertex = [&](std::uint32_t extra) {
    return (std::int64_t{random.between(0, vertices - 1 + extra)} - 75) * spacing;
  };
  const auto some_vertices = [&](std::uint32_t count) {  // a few of them unknown
    std::set<std::int64_t> ids;
    for (std::uint32_t i = 0; i < count; ++i) ids.insert(any_vertex(2));
    return Ids(ids.begin(), ids.end());
  };

  Question question{.rows = {},
                    .starts = some_vertices(pick(0, 12)),
                    .ends = goal == Goal::trees ? Ids() : some_vertices(pick(0, 12)),
                    .options = {.goal = goal, .directed = *rc::gen::arbitrary<bool>()}};
  const std::uint32_t kind = pick(0, 3);
  const std::int64_t hub = any_vertex(0);
  for (std::int64_t id = 0, count = pick(0, 4 * vertices); id < count; ++id) {
    question.rows.push_back({.id = id,
                             .source = random.between(0, 3) == 0 ? hub : any_vertex(0),
                             .target = any_vertex(0),
                             .cost = any_cost(random, kind),
                             .reverse_cost = any_cost(random, kind)});
  }
  return question;
}

class Paths : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam().starts_with("gpu") && !has_gpu()) END_WITHOUT_GPU(gpu::find_cards().front().detail);
  }

  // With `vary`, inside a property, the GPU's tuning is random too.
  template <class Record>
  std::vector<Record> solve(const Question& question, const std::string& method, bool vary) {
    engine::PooledWorkers workers(method == "cpu_thread" ? 1 : 0);
    Context context{.workers = &workers};
    prepare_paths(edge_list(question.rows), question.options, question.starts, question.ends, context);
    const paths::Problem& problem = paths::problem_in(context);

    std::unique_ptr<paths::Waves> waves;
    if constexpr (gpu::kBuiltWithCuda) {
      if (method.starts_with("gpu")) {
        paths::GpuTuning tuning = tuning_for(problem);
        if (vary) {
          tuning.most_searches = pick(1, 12);
          tuning.band = *rc::gen::element(tuning.band, 1e-300, 0.5, 1e300);
          tuning.step_us = *rc::gen::element(tuning.step_us, 1.0F, 20.0F);
        }
        tuning.whole_gpu = method == "gpu_whole";
        if (tuning.whole_gpu) tuning.most_searches = 1;
        waves = make_gpu_waves(problem, tuning, nullptr);
      }
    }
    return drain<Record>(*start_job(problem, workers, std::move(waves)), vary ? pick(1, 50) : 30'000);
  }

  template <class Record>
  std::vector<Record> solve(const Question& question) {
    return solve<Record>(question, GetParam(), true);
  }

  // One thread gives the same from the rows in reverse.
  void assert_repeatable(Question question, const std::vector<StepRecord>& found) {
    std::ranges::reverse(question.rows);
    RC_ASSERT(solve<StepRecord>(question, "cpu_thread", false) == found);
  }
};

std::vector<CostRecord> expected_costs(const Question& question) {
  std::vector<CostRecord> expected;
  for (const std::int64_t start : question.starts) {
    const auto costs = question.costs_from({start});
    for (const std::int64_t end : question.ends) {
      if (end != start && costs.contains(end))
        expected.push_back({.start = start, .end = end, .agg_cost = costs.at(end)});
    }
  }
  return expected;
}

// Each hub has arcs to all leaves, in a scattered order and some of them twice. They are more than a step takes, and
// the hubs more than a round on the GPU does.
TEST_P(Paths, HubsWithVeryManyArcsAreTakenInPieces) {
  for (const auto& [hubs, leaves] : {std::pair<std::int64_t, std::int64_t>{1, 150'001}, {18, 17'011}}) {
    Question question{.rows = {}, .starts = {-100}, .ends = {}, .options = {.goal = Goal::trees}};
    Random random(1);
    std::map<std::int64_t, double> expected{{-100, 0}};
    const auto add = [&](std::int64_t source, std::int64_t target, double cost) {
      question.rows.push_back({.id = std::ssize(question.rows), .source = source, .target = target, .cost = cost});
      double& least = expected.try_emplace(target, paths::kInfinity).first->second;
      least = std::min(least, expected.at(source) + cost);
    };
    for (std::int64_t hub = -hubs; hub < 0; ++hub) {
      add(-100, hub, 1);
      for (std::int64_t i = 0; i < leaves + 500; ++i) add(hub, i * 7919 % leaves, random.between(1, 1000));
    }
    std::map<std::int64_t, double> found;
    for (const StepRecord& step : solve<StepRecord>(question, GetParam(), false)) {
      found[step.node] = step.agg_cost;
      ASSERT_TRUE(step.depth == 0 || question.has_arc(step.edge, step.other, step.node, step.cost));
    }
    EXPECT_TRUE(found == expected) << hubs;
  }
}

TEST_P(Paths, CostsAreTheReferences) {
  check([&] {
    const Question question = any_question(Goal::costs);
    RC_ASSERT(solve<CostRecord>(question) == expected_costs(question));
  });
}

TEST_P(Paths, AreRealAndAddUpToTheLeastCost) {
  check([&] {
    const Question question = any_question(Goal::paths);
    const std::vector<StepRecord> steps = solve<StepRecord>(question);
    std::vector<CostRecord> totals;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const StepRecord& step = steps[i];
      if (i == 0 || steps[i - 1].edge == -1)
        RC_ASSERT(step.node == step.start && step.agg_cost == 0 && step.depth == 0);
      if (step.edge == -1) {
        RC_ASSERT(step.node == step.other && step.cost == 0);
        totals.push_back({.start = step.start, .end = step.other, .agg_cost = step.agg_cost});
        continue;
      }
      const StepRecord& next = steps.at(i + 1);
      RC_ASSERT(question.has_arc(step.edge, step.node, next.node, step.cost));
      RC_ASSERT(next.agg_cost == step.agg_cost + step.cost && next.depth == step.depth + 1);
    }
    RC_ASSERT(totals == expected_costs(question));
    assert_repeatable(question, steps);
  });
}

// Each node hangs, by a real arc, on a node of the same tree that is one level higher.
void assert_trees(const Question& question, const std::vector<StepRecord>& nodes) {
  std::map<std::pair<std::int64_t, std::int64_t>, StepRecord> by_place;
  for (const StepRecord& node : nodes) RC_ASSERT(by_place.try_emplace({node.start, node.node}, node).second);
  for (const StepRecord& node : nodes) {
    if (node.node == node.start) {
      RC_ASSERT(node.other == node.start && node.edge == -1 && node.agg_cost == 0 && node.depth == 0);
      continue;
    }
    const StepRecord& parent = by_place.at({node.start, node.other});
    RC_ASSERT(question.has_arc(node.edge, node.other, node.node, node.cost));
    RC_ASSERT(node.agg_cost == parent.agg_cost + node.cost && node.depth == parent.depth + 1);
  }
  RC_ASSERT(std::ranges::is_sorted(nodes, {}, [](const StepRecord& node) {
    return std::tuple(node.start, node.node != node.start, node.agg_cost, node.node);
  }));
}

TEST_P(Paths, TreesHoldAllThatIsWithinReach) {
  check([&] {
    Question question = any_question(Goal::trees);
    paths::Options& options = question.options;
    options.nearest_only = *rc::gen::arbitrary<bool>();
    if (const auto all = question.costs_from(question.starts); !all.empty() && *rc::gen::arbitrary<bool>()) {
      options.max_cost = (*rc::gen::elementOf(all)).second;  // a cost that occurs, since the bound is inclusive
    }

    std::multiset<std::pair<std::int64_t, double>> expected;
    const auto expect_from = [&](const Ids& seeds) {
      for (const auto& [vertex, cost] : question.costs_from(seeds)) {
        if (cost <= options.max_cost) expected.emplace(vertex, cost);
      }
    };
    if (options.nearest_only) expect_from(question.starts);
    for (const std::int64_t start : options.nearest_only ? Ids() : question.starts) expect_from({start});

    const std::vector<StepRecord> nodes = solve<StepRecord>(question);
    std::multiset<std::pair<std::int64_t, double>> found;
    for (const StepRecord& node : nodes) found.emplace(node.node, node.agg_cost);
    RC_ASSERT(found == expected);
    assert_trees(question, nodes);
    assert_repeatable(question, nodes);
  });
}

// A line, so that vertex i costs i. Its paths and trees are larger than what may wait for delivery.
TEST_P(Paths, HaveNoLengthCap) {
  constexpr std::int64_t kLength = 100'000;
  Question question{.rows = {}, .starts = {0, 1, 2}, .ends = {kLength}, .options = {.goal = Goal::paths}};
  for (std::int64_t i = 0; i < kLength; ++i)
    question.rows.push_back({.id = i, .source = i, .target = i + 1, .cost = 1});
  for (const Goal goal : {Goal::paths, Goal::trees}) {
    question.options.goal = goal;
    if (goal == Goal::trees) question.ends.clear();
    const std::vector<StepRecord> steps = solve<StepRecord>(question, GetParam(), false);
    ASSERT_EQ(steps.size(), 3 * kLength);
    EXPECT_TRUE(std::ranges::all_of(steps, [](const StepRecord& step) {
      return step.depth == step.node - step.start && step.agg_cost == static_cast<double>(step.depth);
    }));
    EXPECT_TRUE(
        std::ranges::is_sorted(steps, {}, [](const StepRecord& step) { return std::pair(step.start, step.node); }));
  }
}

// Frontiers wider than the GPU has threads, one vertex with very many arcs, and more starts than a wave takes.
TEST_P(Paths, OnALargeGraphAreThoseOfOneThread) {
  Random random(1);
  Question question{.rows = {}, .starts = {}, .ends = {}, .options = {.goal = Goal::costs}};
  const std::uint32_t vertices = GetParam() == "gpu_whole" ? 400'000 : 3'000;
  for (std::int64_t id = 0; id < std::int64_t{4} * vertices; ++id) {
    question.rows.push_back({.id = id,
                             .source = id % 8 == 0 ? 0 : random.between(0, vertices),
                             .target = random.between(0, vertices),
                             .cost = random.between(0, 1000) / 3.0});
  }
  for (std::int64_t id = 0; id < (GetParam() == "gpu_whole" ? 3 : 1200); ++id) question.starts.push_back(id);
  for (std::uint32_t id = 0; id < vertices; id += 11) question.ends.push_back(id);
  const auto expected = solve<CostRecord>(question, "cpu_thread", false);
  EXPECT_GT(expected.size(), 10'000);
  EXPECT_TRUE(solve<CostRecord>(question, GetParam(), false) == expected);
}

INSTANTIATE_TEST_SUITE_P(On, Paths, ::testing::Values("cpu_thread", "cpu_threads", "gpu_blocks", "gpu_whole"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace minima::testing
