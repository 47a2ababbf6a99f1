#include "unit/paths/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "core/paths/job.hpp"
#include "core/paths/stops/legs.hpp"
#include "kernels/paths/operation.hpp"
#include "support/path_jobs.hpp"
#include "support/without_gpu.hpp"
#include "unit/properties.hpp"

namespace minima::testing {
namespace {

using paths::EdgeRow;
using paths::kInfinity;

bool is_open(double cost) { return cost >= 0 && cost < kInfinity; }

// A graph keeps no others.
Ids usable_edges(const PathCase& known) {
  Ids ids;
  for (const EdgeRow& row : known.stored.rows) {
    if (is_open(row.cost) || is_open(row.reverse_cost)) ids.push_back(row.id);
  }
  return ids;
}

template <class T>
const T& one_of(const std::vector<T>& items, Random& random) {
  return items[random.between(0, static_cast<std::uint32_t>(items.size() - 1))];
}

// Restrictions mostly follow edges that meet, or they would never apply.
void add_turns(PathCase& made, Random& random, std::uint32_t longest) {
  const std::vector<double> penalties{0, 1, 3, kInfinity, kInfinity};
  made.stored.u_turn_cost = one_of(penalties, random);
  const Ids usable = usable_edges(made);
  for (std::size_t i = 0; i < usable.size(); i += random.between(1, 3)) {
    Ids path{one_of(usable, random)};
    if (!made.stored.restrictions.empty() && random.between(0, 3) == 0)
      path = {one_of(made.stored.restrictions, random).first.back()};
    for (const std::uint32_t length = random.between(2, longest); path.size() < length;) {
      const EdgeRow& last = made.stored.rows.at(static_cast<std::size_t>(path.back()));
      const std::int64_t vertex = random.between(0, 1) == 0 ? last.source : last.target;
      Ids meeting = usable;
      std::erase_if(meeting, [&](std::int64_t id) {
        const EdgeRow& row = made.stored.rows.at(static_cast<std::size_t>(id));
        return row.source != vertex && row.target != vertex;
      });
      path.push_back(one_of(meeting, random));
    }
    made.stored.restrictions.emplace_back(path, one_of(penalties, random));
  }
  std::ranges::sort(made.stored.restrictions);
}

// Their ids are above all vertices'. Some share an edge, or a place.
void add_points(PathCase& made, Random& random, std::int64_t first_id, CostKind kind) {
  const Ids usable = usable_edges(made);
  const std::vector<double> fractions{0, 0.25, 0.25, 0.5, kind == CostKind::few_whole ? 0.875 : 0.9, 1};
  std::vector<paths::Point>& points = made.stored.points;
  for (std::int64_t i = 0, count = usable.empty() ? 0 : pick(1, 8); i < count; ++i) {
    const std::int64_t edge = i > 0 && random.between(0, 1) == 0 ? points.back().edge_id : one_of(usable, random);
    points.push_back({.id = first_id + i,
                      .edge_id = edge,
                      .fraction = one_of(fractions, random),
                      .kerb = static_cast<paths::Kerb>(random.between(0, 3) % 3)});
  }
}

void add_ends(PathCase& made, const Ids& starts, const std::function<Ids(std::uint32_t)>& some_places) {
  const Ids ends = some_places(*rc::gen::element(pick(0, 2), pick(0, 12)));
  if (*rc::gen::arbitrary<bool>()) {
    made.ask_all(starts, ends);
    return;
  }
  for (const std::int64_t start : starts) {
    const auto first = static_cast<std::uint32_t>(made.ends.size());
    std::ranges::copy_if(ends, std::back_inserter(made.ends), [](std::int64_t /*end*/) { return pick(0, 2) > 0; });
    made.starts.push_back({.id = start, .ends = {first, static_cast<std::uint32_t>(made.ends.size())}});
  }
}

}  // namespace

paths::reference::Map PathCase::map() const {
  paths::reference::Map changed = stored;
  for (const paths::Change& change : changes) {
    EdgeRow& row = *std::ranges::find(changed.rows, change.id, &EdgeRow::id);
    if (change.reverse_cost != paths::kWhereOpen) {
      row.cost = change.cost;
      row.reverse_cost = change.reverse_cost;
      continue;
    }
    for (double* const cost : {&row.cost, &row.reverse_cost}) {
      if (*cost >= 0 && *cost < kInfinity) *cost = change.cost;
    }
  }
  return changed;
}

Ids PathCase::start_ids() const {
  Ids ids;
  for (const paths::Start& start : starts) ids.push_back(start.id);
  return ids;
}

void PathCase::ask_all(const Ids& start_ids, Ids end_ids) {
  ends = std::move(end_ids);
  starts = starts_to_all(start_ids, ends.size());
}

double any_cost(Random& random, CostKind kind) {
  if (random.between(0, 5) == 0) return random.between(0, 1) == 0 ? -1 : kInfinity;
  switch (kind) {
    case CostKind::few_whole:
      return random.between(0, 3);
    case CostKind::sevenths:
      return random.between(1, 30) / 7.0;
    case CostKind::spread:
      return std::pow(10.0, static_cast<double>(random.between(0, 60)) - 30);
    case CostKind::overflowing:
      break;
  }
  return random.between(0, 1) == 0 ? 1e308 : 5e-324;
}

std::vector<paths::Change> any_changes(const PathCase& known, Random& random, CostKind kind) {
  const std::uint32_t rarity = *rc::gen::element(0U, 3U, 20U);
  const bool has_reverse = *rc::gen::arbitrary<bool>();
  const auto cost = [&] { return paths::stored_cost(any_cost(random, kind), 0, ""); };
  std::vector<paths::Change> changes;
  for (const std::int64_t id : usable_edges(known)) {
    if (random.between(0, rarity) == 0)
      changes.push_back({.id = id, .cost = cost(), .reverse_cost = has_reverse ? cost() : paths::kWhereOpen});
  }
  return changes;
}

// Each row has its index as its id. Any order of contraction must give right answers, so it is a random one.
PathCase any_case(paths::Goal goal, const CaseLimits& limits) {
  Random random(pick(0, 1'000'000));
  const bool has_turns = (pick(0, 2) == 0) != limits.favours_turns;
  const std::uint32_t vertices = *rc::gen::element(
      pick(1, std::min(limits.vertices, 8U)), pick(1, has_turns ? std::min(limits.vertices, 14U) : limits.vertices));
  const std::int64_t spacing = *rc::gen::element(std::int64_t{1}, std::int64_t{7}, std::int64_t{1} << 56);
  const auto any_vertex = [&](std::uint32_t extra) {
    return (std::int64_t{random.between(0, vertices - 1 + extra)} - 30) * spacing;
  };
  const CostKind kind = limits.kind.value_or(static_cast<CostKind>(pick(0, 3)));

  PathCase made{.stored = {.rows = {}, .directed = pick(0, 2) > 0},
                .options = {.goal = goal},
                .has_exact_sums = kind == CostKind::few_whole};
  const std::int64_t hub = any_vertex(0);
  for (std::int64_t id = 0, count = pick(0, (has_turns ? 2 : limits.edges_per_vertex) * vertices); id < count; ++id) {
    made.stored.rows.push_back({.id = id,
                                .source = random.between(0, 5) == 0 ? hub : any_vertex(0),
                                .target = any_vertex(0),
                                .cost = any_cost(random, kind),
                                .reverse_cost = any_cost(random, kind)});
  }
  if (has_turns) add_turns(made, random, pick(2, limits.longest_restriction));
  if (pick(0, 2) == 0) made.changes = any_changes(made, random, kind);
  if ((pick(0, 2) == 0) != limits.favours_turns) add_points(made, random, 100 * spacing, kind);
  if (pick(0, 1) == 0) {
    made.ranks.resize(edge_list(made.stored.rows).vertex_ids.size());
    std::iota(made.ranks.begin(), made.ranks.end(), 0);
    std::shuffle(made.ranks.begin(), made.ranks.end(), std::mt19937(pick(0, 1000)));
  }

  const auto some_places = [&](std::uint32_t count) {  // a few of them unknown
    std::set<std::int64_t> ids;
    for (std::uint32_t i = 0; i < count; ++i) {
      ids.insert(!made.stored.points.empty() && random.between(0, 1) == 0 ? one_of(made.stored.points, random).id
                                                                          : any_vertex(1));
    }
    return Ids(ids.begin(), ids.end());
  };
  if (goal == paths::Goal::alternatives) {
    made.ask_all(some_places(1), some_places(1));
  } else if (paths::has_ends(goal)) {
    add_ends(made, some_places(pick(0, 16)), some_places);
  } else {
    made.ask_all(some_places(pick(0, 8)), {});
  }
  return made;
}

bool is_same_cost(double found, double expected, bool loosely) {
  return found == expected || (loosely && std::abs(found - expected) <= 1e-12 * std::min(found, expected));
}

bool is_walk(const paths::reference::Map& map, std::span<const paths::PathRecord> steps) {
  std::set<paths::reference::Position> possible{{.node = steps.front().start}};
  double total = 0;
  for (std::size_t i = 0; i < steps.size(); total += steps[i++].cost) {
    const paths::PathRecord& step = steps[i];
    if (step.agg_cost != total || std::cmp_not_equal(step.depth, i) || possible.empty() ||
        possible.begin()->node != step.node)
      return false;
    if (i + 1 == steps.size()) break;
    for (const auto& position : std::exchange(possible, {})) {
      for (const auto& move : paths::reference::moves_from(map, position)) {
        if (move.edge == step.edge && move.cost == step.cost && move.next.node == steps[i + 1].node)
          possible.insert(move.next);
      }
    }
  }
  return steps.back().node == steps.back().other && steps.back().edge == -1 && steps.back().cost == 0;
}

std::vector<std::span<const paths::PathRecord>> paths_in(std::span<const paths::PathRecord> steps) {
  std::vector<std::span<const paths::PathRecord>> found;
  for (std::size_t first = 0, end = 1; end <= steps.size(); ++end) {
    if (end < steps.size() && steps[end].depth > 0) continue;
    found.push_back(steps.subspan(first, end - first));
    first = end;
  }
  return found;
}

void prepare_case(const PathCase& asked, Context& context) {
  const paths::EdgeList list = edge_list(asked.stored.rows);
  paths::GraphView graph = list.view();
  graph.ranks = asked.ranks;
  std::vector<paths::Restriction> restrictions;
  Ids edge_ids;
  for (const auto& [path, cost] : asked.stored.restrictions) {
    restrictions.push_back({.cost = cost, .length = path.size()});
    edge_ids.insert(edge_ids.end(), path.begin(), path.end());
  }
  if (const auto cost = asked.stored.u_turn_cost)
    graph.turns = {.u_turn_cost = *cost, .restrictions = restrictions, .edge_ids = edge_ids};
  paths::Options options = asked.options;
  options.directed = asked.stored.directed;
  prepare_paths({.options = options,
                 .starts = asked.starts,
                 .ends = asked.ends,
                 .changes = asked.changes,
                 .points = asked.stored.points,
                 .lengths = asked.lengths,
                 .graph = graph},
                context);
}

void Paths::SetUp() {
  if (GetParam().starts_with("gpu") && !has_gpu()) END_WITHOUT_GPU(find_cards().front().detail);
}

std::unique_ptr<Job> Paths::start(const Context& context, const std::string& way, bool vary) {
  return as_costs_of_tour(paths::problem_in(context), start_searches(context, way, vary));
}

std::unique_ptr<Job> Paths::start_searches(const Context& context, const std::string& way, [[maybe_unused]] bool vary) {
  const paths::Problem& problem = paths::problem_in(context);
  if constexpr (gpu::kBuiltWithCuda) {
    if (way.starts_with("gpu") && paths::suits_gpu_searches(problem)) {
      paths::GpuTuning tuning = tuning_for(problem);
      if (vary) {
        tuning.most_searches = pick(1, 12);
        tuning.delta = *rc::gen::element(tuning.delta, 1e-300, 0.5, 1e300);
        tuning.step_us = *rc::gen::element(tuning.step_us, 1.0F, 20.0F);
      }
      tuning.whole_gpu = way == "gpu_whole";
      if (tuning.whole_gpu) tuning.most_searches = 1;
      return start_job(problem, *context.workers, route_in_waves(problem, tuning, nullptr));
    }
    if (way.starts_with("gpu") && method_for(problem) == paths::Method::product && !problem.graph.lengths) {
      return start_matrix(problem, *context.workers,
                          make_gpu_multiplier(problem, *context.workers, vary ? pick(1, 200) : 100'000));
    }
  }
  return start_by(context, method_for(problem));
}

std::unique_ptr<Job> Paths::start_by(const Context& context, paths::Method method) {
  return start_by_method(paths::problem_in(context), *context.workers, method);
}

std::size_t Paths::batch_records(bool vary) { return vary ? pick(1, 50) : 30'000; }

INSTANTIATE_TEST_SUITE_P(On, Paths, ::testing::Values("cpu_thread", "cpu_threads", "gpu_blocks", "gpu_whole"),
                         [](const auto& test) { return test.param; });

}  // namespace minima::testing
