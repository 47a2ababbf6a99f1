#include "core/paths/problem.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "core/paths/network/prepared.hpp"
#include "core/paths/stops/legs.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kLookupWork = 16;
constexpr std::size_t kLeastStartsPerEnd = 4;
constexpr std::size_t kMostDistinctEnds = 4096;

Steps list_ends(const Question& question, Problem& problem) {
  const bool is_tree = question.options.goal == Goal::trees;
  const std::size_t count = is_tree ? question.points.size() : question.ends.size();
  problem.ends.reserve(count);
  co_await in_weighed_steps(count, [&](std::size_t i) {
    const std::int64_t id = is_tree ? question.points[i].id : question.ends[i];
    problem.ends.add(problem.graph, question.points, id, opposite(problem.direction()));
    if (!is_tree) return kLookupWork;
    for (const Access& access : problem.ends.accesses(problem.ends.size() - 1))
      problem.points_by_state.emplace_back(access.state, i);
    return kLookupWork;
  });
  if (!problem.ends.has_points()) co_return;
  co_await problem.ends.index_edges();
  co_await sort_in_steps(problem.points_by_state);
}

// Costs and lengths have records for every start, even one that is not in the graph. The other goals skip it.
Steps list_searches(const Question& question, Problem& problem) {
  problem.starts.reserve(question.starts.size());
  problem.searches.reserve(question.options.nearest_only ? 1 : question.starts.size());
  co_await in_weighed_steps(question.starts.size(), [&](std::size_t i) {
    const auto place = static_cast<std::uint32_t>(i);
    problem.starts.add(problem.graph, question.points, question.starts[i].id, problem.direction());
    if (!is_matrix_goal(question.options.goal) && !problem.starts.is_known(place)) return kLookupWork;
    if (question.options.nearest_only && !problem.searches.empty()) {
      problem.searches.back().starts.end = place + 1;
    } else {
      problem.searches.push_back({.starts = {.begin = place, .end = place + 1}, .ends = question.starts[i].ends});
      problem.pair_count += question.starts[i].ends.size();
    }
    return kLookupWork;
  });
}

// Fills distinct_ends and end_numbers. As soon as there are too many distinct ends, it stops and leaves both empty.
Steps number_few_ends(Problem& problem) {
  const std::size_t most = std::min(problem.searches.size() / kLeastStartsPerEnd, kMostDistinctEnds);
  tsl::robin_map<std::int64_t, std::uint32_t> numbers;
  for (std::uint32_t place = 0; place < problem.ends.size(); ++place) {
    const auto [entry, is_new] = numbers.try_emplace(problem.ends.id(place), numbers.size());
    if (numbers.size() > most) {
      problem.distinct_ends = problem.end_numbers = {};
      co_return;
    }
    if (is_new) problem.distinct_ends.push_back(place);
    problem.end_numbers.push_back(entry->second);
    if ((place + 1) % kItemsPerStep == 0) co_await next_step();
  }
}

}  // namespace

void Problem::take_direct_ways(std::uint32_t start, Range some_ends, std::span<double> costs,
                               std::span<double> lengths) const {
  const Spot from = starts.spot(start);
  const std::optional<std::int64_t> edge_id = from.edge_ahead();
  if (!edge_id) return;
  const auto along = ends.inside_edge(*edge_id);
  for (auto end = std::ranges::lower_bound(along, std::pair(*edge_id, some_ends.begin));
       end != along.end() && end->second < some_ends.end; ++end) {
    const Spot to = ends.spot(end->second);
    const std::size_t i = end->second - some_ends.begin;
    const double cost = direct_cost(from, to);
    if (cost > costs[i] || cost == kInfinity) continue;
    const double length = std::abs(to.fraction - from.fraction) * from.length;
    if (!lengths.empty()) lengths[i] = cost < costs[i] ? length : std::min(lengths[i], length);
    costs[i] = cost;
  }
}

Steps prepare_problem(Input input, Context& context) {
  const Question question = Question::read(input);
  Graph graph;
  co_await find_or_prepare_graph(question, context, graph);
  co_await pose_problem(question, std::move(graph), context);
}

Steps pose_problem(const Question& question, Graph graph, Context& context) {
  const auto problem = std::make_shared<Problem>();
  problem->options = question.options;
  problem->graph = std::move(graph);
  co_await in_weighed_steps(question.points.size(), [&](std::size_t i) {
    check_point(problem->graph, question.points[i]);
    return 2 * kLookupWork;
  });
  if (question.options.through_stops && question.options.goal == Goal::costs) {
    co_await list_all_legs(question, *problem);
  } else if (question.options.through_stops && problem->graph.network->turns) {
    co_await choose_legs(question, *context.workers, *problem);
  } else {
    co_await list_ends(question, *problem);
    co_await list_searches(question, *problem);
    if (problem->pair_count >= kLeastStartsPerEnd) co_await number_few_ends(*problem);
  }
  context.prepared = problem;
}

}  // namespace minima::paths
