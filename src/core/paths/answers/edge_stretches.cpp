// The goal edge_stretches. From each reached state, every road is covered as far as the rest of max_cost allows. The
// covered pieces of one edge are then merged where they touch or overlap.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/paths/answers/lister.hpp"
#include "core/paths/routers/tree.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

class StretchLister final : public Lister {
 public:
  StretchLister(const Problem& problem, std::unique_ptr<Router> router)
      : problem_(&problem),
        network_(problem.graph.network.get()),
        router_(std::move(router)),
        tree_(problem.graph, problem.direction()) {}

  Steps list(std::size_t search, Records& out) override {
    const std::uint32_t start = problem_->searches[search].starts.begin;
    start_id_ = problem_->starts.id(start);
    std::span<const Label> labels;
    co_await router_->find_labels(search, labels);
    tree_.plant(labels);
    co_await tree_.grow(problem_->starts.accesses(start), 0);

    pieces_.clear();
    cover_own_edge(problem_->starts.spot(start));
    co_await in_weighed_steps(tree_.nodes().size(), [&](std::size_t i) {
      make_room_if_long(pieces_, problem_->graph.along(Direction::forward).arcs->heads.size() + 2);
      return 8 * cover_roads_at(tree_.nodes()[i].state);
    });
    co_await sort_in_steps(pieces_);
    co_await require_own_ids();

    for (std::size_t next = 0; next < pieces_.size();) {
      EdgeStretch stretch = pieces_[next];
      for (; next < pieces_.size() && pieces_[next].edge == stretch.edge &&
             pieces_[next].from_fraction <= stretch.to_fraction;
           ++next) {
        stretch.to_fraction = std::max(stretch.to_fraction, pieces_[next].to_fraction);
      }
      append(out, stretch);
      if (out.size() % (kRecordsPerStep * sizeof stretch) == 0) co_await next_step();
    }
  }

 private:
  // A fraction says nothing about an id that several edges have.
  Steps require_own_ids() {
    std::span<const EdgeIndex::Entry> found;
    co_await in_steps(pieces_.size(), [&](std::size_t i) {
      const std::int64_t id = pieces_[i].edge;
      if (found.empty() || found.front().id != id) found = problem_->graph.edges->find(id, found);
      if (found.size() == 1 || std::ranges::distance(problem_->graph.present(found)) == 1) return;
      throw Error(Failure::bad_data,
                  fmt::format("vertex {} reaches edge {}, which is more than once in the graph", start_id_, id),
                  "A stretch needs an edge with an id of its own.");
    });
  }

  // Adds the piece of an edge that starts at the fraction `from` and runs towards `toward`, which is 0 or 1. `spent` is
  // the route's cost at `from`, and `cost` is the cost of the whole edge.
  void cover(std::int64_t edge, double from, double toward, double spent, double cost, bool reaches_its_end) {
    if (cost == kInfinity || spent > problem_->options.max_cost) return;
    double to = toward;
    if (!reaches_its_end) {
      const double share = (problem_->options.max_cost - spent) / cost;
      to = std::clamp(toward > from ? from + share : from - share, 0.0, 1.0);
    }
    if (to != from)
      pieces_.push_back(
          {.start = start_id_, .edge = edge, .from_fraction = std::min(from, to), .to_fraction = std::max(from, to)});
  }

  void cover_own_edge(const Spot& spot) {
    if (!spot.is_inside_edge()) return;
    for (const Direction way : kDirections) {
      const double toward = way == problem_->direction() ? 1 : 0;
      const double whole = std::abs(toward - spot.fraction) * spot.costs[way];
      cover(spot.edge_id, spot.fraction, toward, 0, spot.costs[way], whole <= problem_->options.max_cost);
    }
  }

  // Covers a road from its tail, or from its head if `from_tail` is false.
  void cover_road(Arc road, bool from_tail, double spent, double penalty, double cost) {
    const double from = network_->roads.is_reversed(road) == from_tail ? 1 : 0;
    cover(network_->roads.edge_id(road), from, 1 - from, spent + penalty, cost,
          spent + (penalty + cost) <= problem_->options.max_cost);
  }

  // Covers the roads at a state, and returns about how many there are, as a measure of the work.
  std::size_t cover_roads_at(State state) {
    const double spent = tree_.cost_to(state);
    const BothWays<ArcCosts>& costs = problem_->graph.weights->roads;
    const Arcs& roads = network_->roads.arcs;
    if (!network_->turns) {
      const Range row = roads.from(state);
      for (Arc road = row.begin; road < row.end; ++road)
        cover_road(road, true, spent, 0, costs[problem_->direction()].at(state, road));
      return row.size();
    }

    const Turns& turns = *network_->turns;
    if (problem_->options.inward) {
      const Arc road = turns.road_before(state);
      if (road != kNoArc && turns.after(road) == state)
        cover_road(road, false, spent, 0, costs.forward.at(roads.tail_of(road), road));
      return 4;
    }
    for (const State next : turns.arcs.forward.heads_from(state)) {
      const Arc road = turns.road_before(next);
      if (road == kNoArc) continue;
      const double penalty = turns.penalties[turns.arcs.backward.between(next, state).begin];
      cover_road(road, true, spent, penalty, costs.forward.at(network_->vertex_at(state), road));
    }
    return turns.arcs.forward.from(state).size();
  }

  const Problem* problem_;
  const Network* network_;
  std::unique_ptr<Router> router_;
  Tree tree_;  // to list the states that were reached
  std::int64_t start_id_ = 0;
  std::vector<EdgeStretch> pieces_;
};

}  // namespace

std::unique_ptr<Lister> make_stretch_lister(const Problem& problem, std::unique_ptr<Router> router) {
  return std::make_unique<StretchLister>(problem, std::move(router));
}

}  // namespace minima::paths
