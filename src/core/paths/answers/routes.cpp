// The goals costs and paths.
#include <algorithm>
#include <utility>

#include "core/paths/answers/lister.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kStepsAhead = 6;

// Prefetches the ids for two later states of a path, since each lookup would miss the cache. An edge id takes two
// dependent loads, so the first is prefetched for the state `far` and the second for `near`.
[[gnu::always_inline]] inline void fetch_ahead(const Network& network, State near, State far) {
  if (network.turns) return;
  const Roads& roads = network.roads;
  __builtin_prefetch(&roads.vertex_ids[far]);
  __builtin_prefetch(&roads.ways[roads.arcs.first[far]]);
  const Range row = roads.arcs.from(near);
  for (Arc arc = row.begin; arc < row.piece(row.begin, 4).end; ++arc)
    __builtin_prefetch(&roads.edge_ids[roads.ways[arc] / 2]);
}

class CostLister final : public Lister {
 public:
  CostLister(const Problem& problem, std::unique_ptr<Router> router) : problem_(&problem), router_(std::move(router)) {}

  Steps list(std::size_t search, Records& out) override {
    const auto [starts, ends] = problem_->searches[search];
    co_await grow_in_steps(costs_, ends.size());
    co_await router_->find_costs(search, costs_);
    problem_->take_direct_ways(starts.begin, ends, costs_);
    for (std::span<const double> left = costs_; !left.empty();) {
      const std::size_t count = std::min(left.size(), kItemsPerStep);
      append(out, left.first(count));
      left = left.subspan(count);
      if (!left.empty()) co_await next_step();
    }
  }

 private:
  const Problem* problem_;
  std::unique_ptr<Router> router_;
  std::vector<double> costs_;
};

class PathLister final : public Lister {
 public:
  PathLister(const Problem& problem, std::unique_ptr<Router> router) : problem_(&problem), router_(std::move(router)) {}

  Steps list(std::size_t search, Records& out) override {
    const Search own = problem_->searches[search];
    co_await router_->begin_routes(search);
    for (std::uint32_t end = own.ends.begin; end < own.ends.end; ++end) {
      if (end > own.ends.begin) co_await next_step();
      Itinerary itinerary{.start = own.starts.begin, .end = end, .states = {}};
      if (problem_->starts.id(itinerary.start) != problem_->ends.id(end)) {
        co_await router_->find_route(search, end, route_);
        if (!choose_way(itinerary)) continue;
      }
      co_await list_steps(*problem_, itinerary, out);
    }
  }

 private:
  // Fills the itinerary with the cheaper of the router's route and the direct way along one edge. Returns false if
  // neither exists.
  bool choose_way(Itinerary& itinerary) const {
    itinerary.arrival = direct_cost(problem_->starts.spot(itinerary.start), problem_->ends.spot(itinerary.end));
    if (itinerary.arrival <= route_.cost) return itinerary.arrival < kInfinity;
    itinerary.states = route_.states;
    itinerary.departure = access_cost(problem_->starts.accesses(itinerary.start), route_.states.front());
    itinerary.arrival = access_cost(problem_->ends.accesses(itinerary.end), route_.states.back());
    return true;
  }

  const Problem* problem_;
  std::unique_ptr<Router> router_;
  Route route_;
};

}  // namespace

Steps list_steps(const Problem& problem, Itinerary itinerary, Records& out) {
  const Network& network = *problem.graph.network;
  const std::int64_t start = problem.starts.id(itinerary.start);
  const std::int64_t end = problem.ends.id(itinerary.end);
  PathRecord step{.start = start, .other = end, .node = start, .edge = -1, .cost = 0, .agg_cost = 0, .depth = 0};
  const auto go = [&](std::int64_t edge, double cost, std::int64_t next) {
    step.edge = edge;
    step.cost = cost;
    append(out, step);
    step.node = next;
    step.agg_cost += cost;
    ++step.depth;
  };

  const std::span<const State> states = itinerary.states;
  out.reserve(out.empty() ? std::min(states.size() + 2, kRecordsPerStep) * sizeof step : 0);
  const Spot from = problem.starts.spot(itinerary.start);
  if (from.is_point && from.turned) go(from.edge_id, 0, network.roads.vertex_ids[from.turned->vertex]);
  if ((from.is_point || from.turned) && !states.empty())
    go(from.edge_ahead().value_or(from.edge_id), itinerary.departure, network.id_at(states.front()));
  const ArcCosts& costs = *problem.graph.along(Direction::forward).costs;
  for (std::size_t i = 1; i < states.size(); ++i) {
    if (i + (2 * kStepsAhead) < states.size())
      fetch_ahead(network, states[i + kStepsAhead], states[i + (2 * kStepsAhead)]);
    if (!network.is_road(states[i - 1], states[i])) continue;
    const Arc arc = itinerary.arcs.empty() ? problem.graph.best_arc(states[i - 1], states[i]) : itinerary.arcs[i - 1];
    go(network.roads.edge_id(network.road_of(arc)), costs.at(states[i - 1], arc), network.id_at(states[i]));
    if (i % kRecordsPerStep == 0) co_await next_step();
  }
  if (const Spot spot = problem.ends.spot(itinerary.end); spot.is_point && start != end)
    go(spot.edge_id, itinerary.arrival, end);
  go(-1, 0, end);
}

std::unique_ptr<Lister> make_cost_lister(const Problem& problem, std::unique_ptr<Router> router) {
  return std::make_unique<CostLister>(problem, std::move(router));
}

std::unique_ptr<Lister> make_path_lister(const Problem& problem, std::unique_ptr<Router> router) {
  return std::make_unique<PathLister>(problem, std::move(router));
}

}  // namespace minima::paths
