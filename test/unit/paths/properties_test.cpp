// Each way of finding paths against the reference, on plain and contracted graphs with turns, changes and points.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/residents.hpp"
#include "support/path_jobs.hpp"
#include "unit/paths/cases.hpp"
#include "unit/properties.hpp"

namespace minima::testing {
namespace {

using paths::Goal;
using paths::Method;
using paths::PathRecord;
using Costs = std::map<std::int64_t, double>;
namespace plain = paths::reference;

bool is_loose(const PathCase& asked) { return !asked.ranks.empty() && !asked.has_exact_sums; }

// In the order of the goal costs.
std::vector<double> expected_costs(const PathCase& asked) {
  std::vector<double> expected;
  const plain::Map map = asked.map();
  for (const paths::Start& start : asked.starts) {
    const Costs costs = plain::costs_from(map, Ids{start.id});
    for (const std::int64_t end : std::span(asked.ends).subspan(start.ends.begin, start.ends.size())) {
      expected.push_back(costs.contains(end) ? costs.at(end) : paths::kInfinity);
    }
  }
  return expected;
}

void assert_costs(const PathCase& asked, const std::vector<double>& found, const std::vector<double>& expected) {
  RC_ASSERT(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) RC_ASSERT(is_same_cost(found[i], expected[i], is_loose(asked)));
}

PathCase with_rows_reversed(PathCase asked) {
  if (!asked.stored.u_turn_cost) std::ranges::reverse(asked.stored.rows);  // with turns they are a stored graph's
  return asked;
}

TEST_P(Paths, CostsAreTheReferences) {
  check([&] {
    const PathCase asked = any_case(Goal::costs);
    const std::vector<double> found = solve<double>(asked);
    assert_costs(asked, found, expected_costs(asked));
    RC_ASSERT(found == solve<double>(with_rows_reversed(asked), "cpu_thread", false));
  });
}

TEST_P(Paths, AreRealAndAddUpToTheLeastCost) {
  check([&] {
    const PathCase asked = any_case(Goal::paths);
    const std::vector<PathRecord> steps = solve<PathRecord>(asked);
    const std::vector<double> expected = expected_costs(asked);
    const auto found = paths_in(steps);
    auto path = found.begin();
    auto cost = expected.begin();
    for (const paths::Start& start : asked.starts) {
      for (std::uint32_t end = start.ends.begin; end < start.ends.end; ++end, ++cost) {
        if (*cost == paths::kInfinity) continue;
        RC_ASSERT(path != found.end() && path->front().start == start.id && path->front().other == asked.ends[end]);
        RC_ASSERT(is_walk(asked.map(), *path) && is_same_cost(path->back().agg_cost, *cost, is_loose(asked)));
        std::set<std::int64_t> nodes;
        for (const PathRecord& step : *path++)
          RC_ASSERT(nodes.insert(step.node).second || asked.stored.u_turn_cost.has_value());
      }
    }
    RC_ASSERT(path == found.end());
    RC_ASSERT(steps == solve_by<PathRecord>(with_rows_reversed(asked),
                                            asked.ranks.empty() ? Method::dijkstra : Method::hierarchy));
  });
}

// Each node hangs, by a real edge, on a node of the same tree. Without turns that is one level higher, and the costs
// add up.
void assert_trees(const PathCase& asked, const std::vector<PathRecord>& nodes) {
  plain::Map map = asked.map();
  map.u_turn_cost.reset();
  std::map<std::pair<std::int64_t, std::int64_t>, PathRecord> by_place;
  for (const PathRecord& node : nodes) RC_ASSERT(by_place.try_emplace({node.start, node.node}, node).second);
  for (const PathRecord& node : nodes) {
    if (node.node == node.start) {
      RC_ASSERT(node.other == node.start && node.edge == -1 && node.agg_cost == 0 && node.depth == 0);
      continue;
    }
    const auto [from, to] = asked.options.inward ? std::pair(node.node, node.other) : std::pair(node.other, node.node);
    RC_ASSERT(std::ranges::any_of(plain::moves_from(map, {.node = from}), [&, next = to](const plain::Move& move) {
      return move.edge == node.edge && move.next.node == next &&
             (asked.stored.u_turn_cost ? move.cost <= node.cost : move.cost == node.cost);
    }));
    RC_ASSERT(node.depth > 0);
    if (asked.stored.u_turn_cost) continue;
    const PathRecord& parent = by_place.at({node.start, node.other});
    RC_ASSERT(node.agg_cost == parent.agg_cost + node.cost && node.depth == parent.depth + 1);
  }
  RC_ASSERT(std::ranges::is_sorted(nodes, {}, [](const PathRecord& node) {
    return std::tuple(node.start, node.node != node.start, node.agg_cost, node.node);
  }));
}

// From the starts to every place, or with `inward` from every place to them.
Costs costs_around(const PathCase& asked, const plain::Map& map, const Ids& starts) {
  if (!asked.options.inward) return plain::costs_from(map, starts);
  Ids places = edge_list(map.rows).vertex_ids;
  for (const paths::Point& point : map.points) places.push_back(point.id);
  Costs costs;
  for (const std::int64_t place : places) {
    for (const auto& [end, cost] : plain::costs_from(map, Ids{place})) {
      if (std::ranges::find(starts, end) == starts.end()) continue;
      double& least = costs.try_emplace(place, cost).first->second;
      least = std::min(least, cost);
    }
  }
  return costs;
}

// Backward, sums have another order than the reference's, so those cases have exact ones.
TEST_P(Paths, TreesHoldAllThatIsWithinReach) {
  check([&] {
    const bool inward = pick(0, 2) == 0;
    PathCase asked =
        any_case(Goal::trees, inward ? CaseLimits{.vertices = 10, .kind = CostKind::few_whole} : CaseLimits());
    const plain::Map map = asked.map();
    asked.options.inward = inward;
    asked.options.nearest_only = *rc::gen::arbitrary<bool>();
    if (const Costs all = plain::costs_from(map, asked.start_ids()); !all.empty() && *rc::gen::arbitrary<bool>()) {
      asked.options.max_cost = (*rc::gen::elementOf(all)).second;  // a cost that occurs, since the bound is inclusive
    }

    std::multiset<std::pair<std::int64_t, double>> expected;
    const auto expect_from = [&](const Ids& seeds) {
      for (const auto& [vertex, cost] : costs_around(asked, map, seeds)) {
        if (cost <= asked.options.max_cost) expected.emplace(vertex, cost);
      }
    };
    if (asked.options.nearest_only) expect_from(asked.start_ids());
    for (const std::int64_t start : asked.options.nearest_only ? Ids() : asked.start_ids()) expect_from({start});

    const std::vector<PathRecord> nodes = solve<PathRecord>(asked);
    std::multiset<std::pair<std::int64_t, double>> found;
    for (const PathRecord& node : nodes) found.emplace(node.node, node.agg_cost);
    RC_ASSERT(found == expected);
    assert_trees(asked, nodes);
    RC_ASSERT(nodes == solve_by<PathRecord>(with_rows_reversed(asked), Method::dijkstra));
  });
}

// A point is within reach if and only if a stretch covers it. Costs up to 3 and limits in quarters let stretches end
// only at twelfths and eighths, which these probes avoid.
TEST_P(Paths, StretchesCoverThePointsWithinReach) {
  check([&] {
    PathCase asked =
        any_case(Goal::edge_stretches,
                 {.vertices = 6, .edges_per_vertex = 2, .longest_restriction = 3, .kind = CostKind::few_whole});
    asked.options.inward = *rc::gen::arbitrary<bool>();
    asked.options.max_cost = *rc::gen::element(pick(0, 24) / 4.0, paths::kInfinity);
    asked.starts.resize(std::min<std::size_t>(asked.starts.size(), 2));
    const auto found = solve<paths::EdgeStretch>(asked);
    for (std::size_t i = 0; i < found.size(); ++i) {
      RC_ASSERT(0 <= found[i].from_fraction && found[i].from_fraction < found[i].to_fraction &&
                found[i].to_fraction <= 1);
      RC_ASSERT(i == 0 || std::tie(found[i - 1].start, found[i - 1].edge, found[i - 1].to_fraction) <
                              std::tie(found[i].start, found[i].edge, found[i].from_fraction));
    }

    for (const paths::Edge& edge : edge_list(asked.stored.rows).edges) {
      constexpr std::int64_t kProbe = -999;
      const double fraction = ((2 * pick(0, 63)) + 1) / 128.0;
      plain::Map map = asked.map();
      map.points.push_back({.id = kProbe, .edge_id = edge.id, .fraction = fraction});
      for (const std::int64_t start : asked.start_ids()) {
        const auto [from, to] = asked.options.inward ? std::pair(kProbe, start) : std::pair(start, kProbe);
        const Costs costs = plain::costs_from(map, Ids{from});
        const bool is_covered = std::ranges::any_of(found, [&](const paths::EdgeStretch& one) {
          return one.start == start && one.edge == edge.id && one.from_fraction <= fraction &&
                 fraction <= one.to_fraction;
        });
        RC_ASSERT(is_covered == (costs.contains(to) && costs.at(to) <= asked.options.max_cost));
      }
    }
  });
}

TEST(PathMethod, EachThatAProblemAllowsGivesTheReferencesCosts) {
  check([&] {
    PathCase asked = any_case(Goal::costs);
    Ids starts = edge_list(asked.stored.rows).vertex_ids;
    for (const paths::Point& point : asked.stored.points) starts.push_back(point.id);
    RC_PRE(starts.size() >= 8U);
    asked.ask_all(starts, {*rc::gen::elementOf(starts), *rc::gen::elementOf(starts)});
    Workers workers;
    Context context{.workers = &workers};
    prepare_case(asked, context);
    const paths::Problem& problem = paths::problem_in(context);
    const auto by = [&](Method method) { return drain<double>(*start_by_method(problem, workers, method), 7); };

    const std::vector<double> expected = expected_costs(asked);
    RC_ASSERT(by(Method::dijkstra) == expected);
    if (problem.graph.rounding() < paths::kInfinity) assert_costs(asked, by(Method::from_ends), expected);
    if (asked.ranks.empty()) return;
    assert_costs(asked, by(Method::hierarchy), expected);
    assert_costs(asked, by(Method::product), expected);
  });
}

// Each set of changes is repaired from the last where that is less work.
TEST(PathChanges, GiveTheSameBitsWhateverCameBefore) {
  check([&] {
    PathCase asked = any_case(Goal::costs, {.kind = CostKind::sevenths});
    Random random(pick(0, 1'000'000));
    Workers workers;
    Residents residents;
    residents.set_cache_capacity(*rc::gen::element(100'000U, 100'000'000U));
    const auto costs_with = [&](Residents* kept) {
      Context context{.workers = &workers, .residents = kept};
      prepare_case(asked, context);
      return drain<double>(
          *start_by_method(paths::problem_in(context), workers, method_for(paths::problem_in(context))));
    };
    asked.options.digest = paths::Digest{1};
    for (int round = 0; round < 5; ++round) {
      std::erase_if(asked.changes, [&](const paths::Change& /*change*/) { return random.between(0, 15) == 0; });
      for (const paths::Change& change : any_changes(asked, random, CostKind::sevenths)) {
        const auto place = std::ranges::lower_bound(asked.changes, change.id, {}, &paths::Change::id);
        if (place == asked.changes.end() || place->id != change.id) asked.changes.insert(place, change);
      }
      RC_ASSERT(costs_with(&residents) == costs_with(nullptr));
      RC_ASSERT(residents.cached_bytes() <= residents.cache_capacity());
    }
    assert_costs(asked, costs_with(&residents), expected_costs(asked));
  });
}

TEST(GraphComponents, AreThoseOfMutualReach) {
  check([&] {
    const bool strong = *rc::gen::arbitrary<bool>();
    PathCase asked = any_case(strong ? Goal::strong_components : Goal::weak_components,
                              {.edges_per_vertex = 2, .kind = CostKind::few_whole});
    asked.stored.directed = true;
    Workers workers;
    Context context{.workers = &workers};
    prepare_case(asked, context);

    const plain::Map map{.rows = asked.map().rows, .directed = strong};
    std::map<std::int64_t, Costs> reach;
    for (const std::int64_t vertex : edge_list(map.rows).vertex_ids)
      reach[vertex] = plain::costs_from(map, Ids{vertex});
    std::vector<paths::ComponentRecord> expected;
    for (const auto& entry : reach) {
      const auto leads_back = [&](const auto& other) { return reach.at(other.first).contains(entry.first); };
      expected.push_back({.node = entry.first, .component = std::ranges::find_if(entry.second, leads_back)->first});
    }
    RC_ASSERT(drain<paths::ComponentRecord>(*start_by_method(paths::problem_in(context), workers, Method::own), 5) ==
              expected);
  });
}

}  // namespace
}  // namespace minima::testing
