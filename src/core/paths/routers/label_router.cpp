#include "core/paths/routers/label_router.hpp"

#include <algorithm>
#include <utility>

#include "core/stepwise.hpp"

namespace minima::paths {

Steps LabelRouter::find_costs(std::size_t search, std::span<double> costs) {
  co_await find_labels(search, labels_);
  const AccessLists ends = problem_->ends.lists(problem_->searches[search].ends);
  co_await in_steps(costs.size(), [&](std::size_t i) { costs[i] = best_access(labels_, ends[i]).cost; });
}

Steps LabelRouter::begin_routes(std::size_t search) {
  co_await find_labels(search, labels_);
  co_await grow_tree(labels_, problem_->searches[search]);
}

Steps LabelRouter::grow_tree(std::span<const Label> labels, Search search) {
  labels_ = labels;
  const AccessLists ends = problem_->ends.lists(search.ends);
  std::vector<State> reached;
  co_await in_steps(ends.size(), [&](std::size_t i) {
    if (const Access best = best_access(labels, ends[i]); best.cost < kInfinity) reached.push_back(best.state);
  });
  Tree& tree = tree_ ? *tree_ : tree_.emplace(problem_->graph, Direction::forward);
  tree.plant(labels);
  co_await tree.aim_at(std::move(reached));
  co_await tree.grow(problem_->starts.accesses(search.starts), 0);
}

Steps LabelRouter::find_route(std::size_t /*search*/, std::uint32_t end, Route& route) {
  const Access last = best_access(labels_, problem_->ends.accesses(end));
  route.cost = last.cost;
  route.states.clear();
  if (last.cost == kInfinity || !tree_) co_return;
  const Tree& tree = *tree_;
  route.states.push_back(last.state);
  while (tree.predecessor(route.states.back()) != route.states.back()) {
    route.states.push_back(tree.predecessor(route.states.back()));
    if (route.states.size() % kItemsPerStep == 0) co_await next_step();
  }
  std::ranges::reverse(route.states);
}

Dijkstra::Task task_of(const Problem& problem, const Search& search) {
  Dijkstra::Task task{.graph = problem.graph.along(problem.direction()),
                      .seeds = problem.starts.accesses(search.starts),
                      .max_cost = problem.options.max_cost};
  if (has_ends(problem.options.goal)) task.targets = problem.ends.lists(search.ends);
  return task;
}

Steps DijkstraRouter::find_labels(std::size_t search, std::span<const Label>& labels) {
  labels = dijkstra_.labels();
  return dijkstra_.run(task_of(problem(), problem().searches[search]));
}

}  // namespace minima::paths
