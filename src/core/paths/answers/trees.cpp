// The goal trees. With turns a vertex has several states, and its record comes from the one in which the search arrives
// at the vertex (see Network::seed_at). A point is always a leaf.
#include <tsl/robin_map.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/paths/answers/lister.hpp"
#include "core/paths/routers/tree.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

class TreeLister final : public Lister {
 public:
  TreeLister(const Problem& problem, std::unique_ptr<Router> router)
      : problem_(&problem),
        network_(problem.graph.network.get()),
        router_(std::move(router)),
        tree_(problem.graph, problem.direction()) {}

  Steps list(std::size_t search, Records& out) override {
    const Range starts = problem_->searches[search].starts;
    co_await router_->find_labels(search, labels_);
    tree_.plant(labels_);
    direct_costs_.clear();
    co_await in_weighed_steps(starts.size(),
                              [&](std::size_t i) { return announce(starts.begin + static_cast<std::uint32_t>(i)); });
    for (start_ = starts.begin; start_ < starts.end; ++start_) {
      if (!problem_->starts.is_known(start_)) continue;
      co_await list_tree(out);
      if (start_ + 1 < starts.end) co_await next_step();
    }
  }

 private:
  static constexpr double kListed = -1;
  static constexpr std::uint32_t kVertex = 0xffffffff;
  static constexpr State kFromStart = 0xffffffff;

  // A vertex or point that will get a record. Entries are sorted by cost and id.
  struct Entry {
    double cost;
    std::int64_t id;
    Tree::Node node;      // for a point, the node before it, whose state may be kFromStart
    std::uint32_t point;  // the point's index in Problem::ends, or kVertex
  };

  // Calls visit(place, cost) for the points on a start's edge.
  template <class Visit>
  void for_each_point_beside(std::uint32_t start, const Visit& visit) const {
    const Spot own = problem_->starts.spot(start);
    if (!own.is_inside_edge()) return;
    for (const auto& [edge, point] : problem_->ends.inside_edge(own.edge_id)) {
      const Spot other = problem_->ends.spot(point);
      visit(point, problem_->options.inward ? direct_cost(other, own) : direct_cost(own, other));
    }
  }

  template <class Visit>
  void for_each_own_state(std::uint32_t start, const Visit& visit) const {
    if (problem_->starts.spot(start).is_point) return;
    for (const Access& seed : problem_->starts.accesses(start)) {
      for (const Direction direction : kDirections)
        visit(network_->seed_at(network_->vertex_at(seed.state), direction));
    }
  }

  // Keeps a start out of the other starts' trees, and notes its direct cost to each point on its edge. Returns the work
  // that it took.
  std::size_t announce(std::uint32_t start) {
    for_each_own_state(start, [&](State state) { tree_.reserve(state); });
    if (problem_->starts.spot(start).is_point) direct_costs_[problem_->starts.id(start)] = kListed;
    std::size_t work = 0;
    for_each_point_beside(start, [&](std::uint32_t point, double cost) {
      const auto entry = direct_costs_.try_emplace(problem_->ends.id(point), cost).first;
      entry.value() = std::min(entry->second, cost);
      work += 8;
    });
    return work;
  }

  // A point goes to the first tree that reaches it at its least cost.
  void offer_point(std::uint32_t point, double cost, Tree::Node before) {
    if (cost > problem_->options.max_cost || cost == kInfinity) return;
    if (cost > best_access(labels_, problem_->ends.accesses(point)).cost) return;
    const auto entry = direct_costs_.try_emplace(problem_->ends.id(point), kInfinity).first;
    if (cost > entry->second) return;
    entry.value() = kListed;
    entries_.push_back({.cost = cost, .id = problem_->ends.id(point), .node = before, .point = point});
  }

  void enter(Tree::Node node) {
    const double cost = tree_.cost_to(node.state);
    const Vertex vertex = network_->vertex_at(node.state);
    const std::int64_t id = network_->roads.vertex_ids[vertex];
    if (node.state == network_->seed_at(vertex, opposite(problem_->direction())) && id != problem_->starts.id(start_)) {
      entries_.push_back({.cost = cost, .id = id, .node = node, .point = kVertex});
    }
    const auto& points = problem_->points_by_state;
    for (auto next = std::ranges::lower_bound(points, std::pair(node.state, 0U));
         next != points.end() && next->first == node.state; ++next) {
      offer_point(next->second, cost + access_cost(problem_->ends.accesses(next->second), node.state), node);
    }
  }

  Steps list_tree(Records& out) {
    const std::size_t first = tree_.nodes().size();
    for_each_own_state(start_, [&](State state) { tree_.release(state); });
    co_await tree_.grow(problem_->starts.accesses(start_), problem_->starts.spot(start_).is_point ? 1 : 0);

    const std::span<const Tree::Node> nodes = tree_.nodes().subspan(first);
    entries_.clear();
    entries_.reserve(std::min(nodes.size(), network_->roads.vertex_ids.size()));
    for_each_point_beside(start_, [&](std::uint32_t point, double cost) { offer_point(point, cost, {kFromStart, 0}); });
    co_await in_steps(nodes.size(), [&](std::size_t i) { enter(nodes[i]); });
    co_await sort_in_steps(entries_, [](const Entry& entry) { return std::tie(entry.cost, entry.id); });

    const std::int64_t id = problem_->starts.id(start_);
    append(out, PathRecord{.start = id, .other = id, .node = id, .edge = -1, .cost = 0, .agg_cost = 0, .depth = 0});
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      append(out, record_of(entries_[i]));
      if ((i + 1) % kRecordsPerStep == 0) co_await next_step();
    }
  }

  [[nodiscard]] PathRecord record_of(const Entry& entry) const {
    const std::int64_t start = problem_->starts.id(start_);
    PathRecord step{.start = start,
                    .other = start,
                    .node = entry.id,
                    .edge = problem_->starts.spot(start_).edge_id,
                    .cost = entry.cost,
                    .agg_cost = entry.cost,
                    .depth = entry.node.depth};
    State state = entry.node.state;
    if (entry.point != kVertex) {
      step.edge = problem_->ends.spot(entry.point).edge_id;
      ++step.depth;
      if (state == kFromStart) return step;
      step.other = network_->id_at(state);
      step.cost = access_cost(problem_->ends.accesses(entry.point), state);
      return step;
    }

    if (!network_->is_road(tree_.predecessor(state), state)) state = tree_.predecessor(state);
    const State before = tree_.predecessor(state);
    if (before == state) return step;  // by the start's own edge
    const auto [tail, head] = problem_->options.inward ? std::pair(state, before) : std::pair(before, state);
    const Arc arc = problem_->graph.best_arc(tail, head);
    step.other = network_->id_at(before);
    step.edge = network_->roads.edge_id(network_->road_of(arc));
    step.cost = problem_->graph.along(Direction::forward).costs->at(tail, arc);
    return step;
  }

  const Problem* problem_;
  const Network* network_;
  std::unique_ptr<Router> router_;
  Tree tree_;
  std::span<const Label> labels_;
  tsl::robin_map<std::int64_t, double>
      direct_costs_;  // by point id: the least cost from a start on the point's edge, or kListed
  std::uint32_t start_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace

std::unique_ptr<Lister> make_tree_lister(const Problem& problem, std::unique_ptr<Router> router) {
  return std::make_unique<TreeLister>(problem, std::move(router));
}

}  // namespace minima::paths
