#include "core/paths/solver.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "core/steps.hpp"

namespace minima::paths {
namespace {

constexpr std::uint64_t kArcsPerStep = 1 << 14;
constexpr std::size_t kRecordsPerStep = 1 << 12;

template <Plain Record>
void append(Records& out, const Record& record) {
  const Bytes bytes = bytes_of(std::span(&record, 1));
  out.insert(out.end(), bytes.begin(), bytes.end());
}

}  // namespace

Solver::Solver(const Problem& problem, const Waves* waves)
    : problem_(&problem),
      graph_(problem.graph.get()),
      waves_(waves),
      dijkstra_(problem),
      tree_(*graph_, dijkstra_.labels()) {}

Steps Solver::solve(std::size_t search, Records& out) {
  const Search& found = problem_->searches[search];
  const Goal goal = problem_->options.goal;
  if (waves_ == nullptr) {
    dijkstra_.start(found);
    while (dijkstra_.advance(kArcsPerStep)) co_await next_step();
  } else if (goal != Goal::costs) {
    waves_->read_labels(search, dijkstra_.labels());
  }

  if (goal == Goal::costs) {
    for (Steps steps = list_costs(search, out); steps.advance();) co_await next_step();
    co_return;
  }
  tree_.plant(problem_->seeds_of(found));
  for (const Vertex root : problem_->seeds_of(found)) {
    Steps steps = goal == Goal::paths ? list_paths(found, out) : list_tree(root, out);
    while (steps.advance()) co_await next_step();
    co_await next_step();
  }
}

Steps Solver::list_costs(std::size_t search, Records& out) const {
  const Vertex start = problem_->seeds_of(problem_->searches[search]).front();
  const std::span<const Vertex> targets = problem_->targets_of(problem_->searches[search]);
  const std::span<const double> found = waves_ != nullptr ? waves_->target_costs(search) : std::span<const double>();
  out.reserve(std::min(targets.size(), kRecordsPerStep) * sizeof(CostRecord));
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const double cost = waves_ != nullptr ? found[i] : cost_to(targets[i]);
    if (cost < kInfinity && targets[i] != start) {
      append(out,
             CostRecord{.start = graph_->vertex_ids[start], .end = graph_->vertex_ids[targets[i]], .agg_cost = cost});
    }
    if ((i + 1) % kRecordsPerStep == 0) co_await next_step();
  }
}

Steps Solver::list_paths(const Search& search, Records& out) {
  const Vertex start = problem_->seeds_of(search).front();
  for (Steps steps = tree_.aim_at(problem_->targets_of(search)); steps.advance();) co_await next_step();
  for (Steps steps = tree_.grow(start); steps.advance();) co_await next_step();

  for (const Vertex end : problem_->targets_of(search)) {
    if (cost_to(end) == kInfinity || end == start) continue;
    co_await add_path(start, end, out);
    co_await next_step();
  }
}

Steps Solver::add_path(Vertex start, Vertex end, Records& out) {
  path_.assign(1, end);
  while (path_.back() != start) {
    path_.push_back(tree_.predecessor(path_.back()));
    if (path_.size() % kArcsPerStep == 0) co_await next_step();
  }
  std::ranges::reverse(path_);

  for (std::size_t i = 0; i < path_.size(); ++i) {
    StepRecord step{.start = graph_->vertex_ids[start],
                    .other = graph_->vertex_ids[end],
                    .node = graph_->vertex_ids[path_[i]],
                    .edge = -1,
                    .cost = 0,
                    .agg_cost = cost_to(path_[i]),
                    .depth = static_cast<std::int64_t>(i)};
    if (path_[i] != end) {
      const std::uint64_t arc = graph_->arc_between(path_[i], path_[i + 1]);
      step.edge = graph_->edge_ids[arc];
      step.cost = graph_->costs[arc];
    }
    append(out, step);
    if ((i + 1) % kRecordsPerStep == 0) co_await next_step();
  }
}

// A heap does the sorting, since a sort could not be interrupted.
Steps Solver::list_tree(Vertex root, Records& out) {
  const std::size_t first = tree_.nodes().size();
  for (Steps steps = tree_.grow(root); steps.advance();) co_await next_step();

  using Entry = std::tuple<double, Vertex, std::uint32_t>;
  std::vector<Entry> by_cost;
  by_cost.reserve(tree_.nodes().size() - first);
  for (const Tree::Node& node : tree_.nodes().subspan(first + 1)) {
    by_cost.emplace_back(cost_to(node.vertex), node.vertex, node.depth);
    std::ranges::push_heap(by_cost, std::greater());
    if (by_cost.size() % kRecordsPerStep == 0) co_await next_step();
  }

  const std::int64_t start = graph_->vertex_ids[root];
  append(out,
         StepRecord{.start = start, .other = start, .node = start, .edge = -1, .cost = 0, .agg_cost = 0, .depth = 0});
  for (; !by_cost.empty(); by_cost.pop_back()) {
    std::ranges::pop_heap(by_cost, std::greater());
    const auto [agg_cost, vertex, depth] = by_cost.back();
    const Vertex predecessor = tree_.predecessor(vertex);
    const std::uint64_t arc = graph_->arc_between(predecessor, vertex);
    append(out, StepRecord{.start = start,
                           .other = graph_->vertex_ids[predecessor],
                           .node = graph_->vertex_ids[vertex],
                           .edge = graph_->edge_ids[arc],
                           .cost = graph_->costs[arc],
                           .agg_cost = agg_cost,
                           .depth = depth});
    if (by_cost.size() % kRecordsPerStep == 0) co_await next_step();
  }
}

}  // namespace minima::paths
