#include "core/paths/routers/hierarchy_router.hpp"

#include "core/paths/costs.hpp"
#include "core/paths/hierarchy/sweep.hpp"
#include "core/paths/hierarchy/unpacking.hpp"
#include "core/paths/routers/label_router.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {

HierarchyRouter::HierarchyRouter(const Problem& problem)
    : problem_(&problem), start_(problem.graph, Direction::forward), end_(problem.graph, Direction::backward) {}

Steps HierarchyRouter::sweep_from(const Search& search) {
  if (swept_.view().empty()) swept_ = ZeroedArray<Label>(problem_->state_count());
  return sweep(problem_->graph, problem_->direction(), problem_->starts.accesses(search.starts),
               problem_->options.max_cost, swept_.view());
}

Steps HierarchyRouter::find_costs(std::size_t search, std::span<double> costs) {
  const Search& own = problem_->searches[search];
  const AccessLists ends = problem_->ends.lists(own.ends);
  const Hierarchy& hierarchy = start_.hierarchy();
  if (sweep_ms(hierarchy) < climb_ms(hierarchy) * static_cast<double>(ends.size())) {
    co_await sweep_from(own);
    co_await in_steps(costs.size(), [&](std::size_t i) { costs[i] = best_access(swept_.view(), ends[i]).cost; });
    co_return;
  }
  start_.climb_from(problem_->starts.accesses(own.starts));
  co_await in_weighed_steps(costs.size(), [&](std::size_t i) {
    end_.climb_from(ends[i]);
    costs[i] = find_meeting(start_, end_).cost;
    return static_cast<std::size_t>(hierarchy.mean_climb);
  });
}

Steps HierarchyRouter::begin_routes(std::size_t search) {
  start_.climb_from(problem_->starts.accesses(problem_->searches[search].starts));
  return {};
}

Steps HierarchyRouter::find_route(std::size_t /*search*/, std::uint32_t end, Route& route) {
  end_.climb_from(problem_->ends.accesses(end));
  const Meeting meeting = find_meeting(start_, end_);
  route.cost = meeting.cost;
  route.states.clear();
  return meeting.cost < kInfinity ? unpack_route(problem_->graph, start_, end_, meeting, route.states) : Steps();
}

// A tree's predecessors are found by testing costs for exact equality, so a sweep serves only where no sum is rounded.
// With a max_cost, Dijkstra's algorithm first runs for as long as a sweep would take, which is enough for a small tree.
Steps HierarchyRouter::find_labels(std::size_t search, std::span<const Label>& labels) {
  constexpr std::uint64_t kArcsAtOnce = 1 << 12;
  const Dijkstra::Task task = task_of(*problem_, problem_->searches[search]);
  const double sweeping_ms =
      sweep_ms(start_.hierarchy()) + (climb_ms(start_.hierarchy()) * static_cast<double>(task.seeds.size()));
  const bool may_sweep = problem_->has_exact_sums() && sweeping_ms < dijkstra_ms(problem_->graph) / 2;
  Dijkstra& dijkstra = dijkstra_ ? *dijkstra_ : dijkstra_.emplace(problem_->state_count());
  labels = dijkstra.labels();
  dijkstra.start(task);
  while (dijkstra.advance(kArcsAtOnce)) {
    const double spent_ms =
        dijkstra_ms(problem_->graph) * static_cast<double>(dijkstra.settled_count()) / problem_->state_count();
    if (may_sweep && (task.max_cost == kInfinity || spent_ms > sweeping_ms)) {
      co_await sweep_from(problem_->searches[search]);
      labels = swept_.view();
      co_return;
    }
    co_await next_step();
  }
}

}  // namespace minima::paths
