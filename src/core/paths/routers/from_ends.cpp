// A backward search adds up a path's costs in reverse order, which can change the last bits. That is allowed on a
// contracted graph, and cannot happen where sums are exact, so in those cases its costs are the result.
//
// Otherwise, and for paths, its labels only prune a forward search. That search keeps to the arcs that lie on a
// shortest path up to rounding, and gives the same costs and paths as an unpruned one.
#include "core/paths/routers/from_ends.hpp"

#include <optional>
#include <utility>
#include <vector>

#include "core/paths/hierarchy/sweep.hpp"
#include "core/paths/routers/label_router.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

class GuidedRouter final : public DijkstraRouter {
 public:
  GuidedRouter(const Problem& problem, std::span<const Guide> guides)
      : DijkstraRouter(problem),
        guides_(guides),
        trusts_guides_(problem.graph.network->hierarchy || problem.has_exact_sums()) {}

  Steps find_costs(std::size_t search, std::span<double> costs) override {
    const Search own = problem().searches[search];
    settled_ = 0;
    for (std::uint32_t end = own.ends.begin; end < own.ends.end; ++end) {
      double& cost = costs[end - own.ends.begin];
      cost = guided_cost(own.starts, end);
      if (trusts_guides_ || cost == kInfinity) continue;
      if (has_lost_its_gain()) {
        co_await DijkstraRouter::find_costs(search, costs);
        co_return;
      }
      co_await search_forward(own.starts, end, cost);
      cost = best_access(dijkstra().labels(), problem().ends.accesses(end)).cost;
    }
  }

  Steps begin_routes(std::size_t /*search*/) override {
    settled_ = 0;
    has_whole_tree_ = false;
    return {};
  }

  Steps find_route(std::size_t search, std::uint32_t end, Route& route) override {
    const Range starts = problem().searches[search].starts;
    const double cost = guided_cost(starts, end);
    route = {};
    if (cost == kInfinity) co_return;
    if (!has_lost_its_gain()) {
      co_await search_forward(starts, end, cost);
      co_await grow_tree(dijkstra().labels(), {.starts = starts, .ends = {.begin = end, .end = end + 1}});
    } else if (!std::exchange(has_whole_tree_, true)) {
      co_await DijkstraRouter::begin_routes(search);
    }
    co_await DijkstraRouter::find_route(search, end, route);
  }

 private:
  [[nodiscard]] const Guide& guide_to(std::uint32_t end) const { return guides_[problem().end_numbers[end]]; }
  [[nodiscard]] double guided_cost(Range starts, std::uint32_t end) const {
    return best_access(guide_to(end).labels, problem().starts.accesses(starts)).cost;
  }

  // Where many paths tie, the guided searches from one start can together settle more states than a single unguided
  // search to all its ends would.
  [[nodiscard]] bool has_lost_its_gain() const { return settled_ > problem().state_count(); }

  Steps search_forward(Range starts, std::uint32_t end, double guided) {
    Dijkstra::Task task = task_of(problem(), {.starts = starts, .ends = {.begin = end, .end = end + 1}});
    task.max_cost = guided + (guided * problem().graph.rounding());
    task.guide = &guide_to(end);
    co_await dijkstra().run(task);
    settled_ += dijkstra().settled_count();
    co_await next_step();
  }

  std::span<const Guide> guides_;
  bool trusts_guides_;
  std::uint64_t settled_ = 0;
  bool has_whole_tree_ = false;
};

class FromEnds final : public Routing {
 public:
  FromEnds(const Problem& problem, Workers& workers)
      : problem_(&problem), workers_(&workers), found_(problem.distinct_ends.size()), guides_(found_.size()) {}

  Steps prepare(std::size_t& ready) override {
    ready = problem_->searches.size();
    return find_guides(*workers_);
  }
  [[nodiscard]] std::unique_ptr<Router> make_router() const override {
    return std::make_unique<GuidedRouter>(*problem_, guides_);
  }

 private:
  // The storage behind one end's Guide, whose labels belong either to `dijkstra` or to `swept`.
  struct Found {
    Places starts;  // the starts that are paired with this end; empty for a matrix, where all are
    std::optional<Dijkstra> dijkstra;
    ZeroedArray<Label> swept;
  };

  Steps find_guides(Workers& workers) {
    if (!problem_->is_matrix()) {
      co_await in_weighed_steps(problem_->searches.size(), [&](std::size_t i) {
        const auto [starts, ends] = problem_->searches[i];
        for (std::uint32_t end = ends.begin; end < ends.end; ++end) {
          found_[problem_->end_numbers[end]].starts.add_copy(problem_->starts, starts.begin);
        }
        return 8 * std::size_t{ends.size()};
      });
    }
    co_await in_parallel(workers, found_.size(), [&](std::size_t number) { return find_guide(number); });
  }

  Steps find_guide(std::size_t number) {
    Found& found = found_[number];
    const std::span<const Access> seeds = problem_->ends.accesses(problem_->distinct_ends[number]);
    if (problem_->graph.network->hierarchy) {
      found.swept = ZeroedArray<Label>(problem_->state_count());
      co_await sweep(problem_->graph, Direction::backward, seeds, kInfinity, found.swept.view());
      guides_[number] = {.labels = found.swept.view(), .radius = kInfinity};
      co_return;
    }
    const Places& starts = problem_->is_matrix() ? problem_->starts : found.starts;
    Dijkstra& dijkstra = found.dijkstra.emplace(problem_->state_count());
    const Dijkstra::Task task{
        .graph = problem_->graph.along(Direction::backward), .seeds = seeds, .targets = starts.lists(starts.all())};
    co_await dijkstra.run(task);
    guides_[number] = dijkstra.as_guide();
  }

  const Problem* problem_;
  Workers* workers_;
  std::vector<Found> found_;
  std::vector<Guide> guides_;
};

}  // namespace

std::unique_ptr<Routing> route_from_ends(const Problem& problem, Workers& workers) {
  return std::make_unique<FromEnds>(problem, workers);
}

}  // namespace minima::paths
