// Each spur search is a forward Dijkstra search, so that costs are added up from the start as everywhere else. One
// backward search from the end gives lower bounds, which prune all spur searches to a narrow corridor.
#include "core/paths/answers/detours.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace minima::paths {
namespace {

constexpr std::uint32_t kAlongOneEdge = 0xffffffff;
constexpr std::size_t kHopsPerStep = 1 << 13;

Vertex vertex_of(const Network& network, const Places& places) {
  return places.spot(0).is_inside_edge() || places.accesses(0).empty()
             ? kNoVertex
             : network.vertex_at(places.accesses(0).front().state);
}

}  // namespace

Detours::Detours(const Problem& problem)
    : problem_(&problem),
      network_(problem.graph.network.get()),
      start_(problem.state_count()),
      end_(start_ + 1),
      spots_{problem.starts.spot(0), problem.ends.spot(0)},
      vertices_{vertex_of(*network_, problem.starts), vertex_of(*network_, problem.ends)},
      rounding_(problem.has_exact_sums() ? 0 : problem.graph.rounding()),
      backward_(problem.state_count()),
      guide_{.labels = backward_.labels(), .radius = 0},
      followed_costs_{0},
      positions_(end_ + 1),
      visits_(end_ + 1) {}

// Runs the backward search. If sums can overflow it is skipped, and the guide's bound stays 0 for every state.
Steps Detours::prepare() {
  if (rounding_ == kInfinity) {
    rounding_ = 0;
    co_return;
  }
  const Dijkstra::Task task{.graph = problem_->graph.along(Direction::backward),
                            .seeds = problem_->ends.accesses(0),
                            .targets = problem_->starts.lists(problem_->starts.all())};
  co_await backward_.run(task);
  guide_ = backward_.as_guide();
}

void Detours::follow(const HopPath& path) {
  for (const Hop& hop : followed_) positions_[hop.head] = 0;
  followed_ = path;
  followed_costs_.resize(1);
  for (const Hop& hop : path) {
    positions_[hop.head] = static_cast<std::uint32_t>(followed_costs_.size());
    followed_costs_.push_back(followed_costs_.back() + hop.cost);
  }
}

// Rejects an arc that would take a path through its own start or end. Without turns, the rule that no vertex is visited
// twice already covers most such arcs. A path may pass a point that is on the other side of the road.
bool Detours::may_take(State tail, Arc arc) const {
  const State head = network_->arcs(Direction::forward).heads[arc];
  if (!network_->is_road(tail, head)) return true;
  if (network_->vertex_at(head) == vertices_.forward || network_->vertex_at(tail) == vertices_.backward) return false;
  const Arc road = network_->road_of(arc);
  const Direction way = network_->roads.is_reversed(road) ? Direction::backward : Direction::forward;
  return std::ranges::none_of(kDirections, [&](Direction side) {
    return spots_[side].costs[way] < kInfinity && spots_[side].edge_id == network_->roads.edge_id(road);
  });
}

// Whether this access passes the other point, when the start and the end are inside one edge. With `forward` it is an
// access of the start, and with `backward` one of the end.
bool Detours::passes_other_point(Direction direction, const Access& access) const {
  const Spot& own = spots_[direction];
  const Spot& other = spots_[opposite(direction)];
  if (!own.is_inside_edge() || !other.is_inside_edge() || own.edge_id != other.edge_id) return false;
  if (other.costs[access.is_by_target ? direction : opposite(direction)] == kInfinity) return false;
  return own.fraction == other.fraction || access.is_by_target == (own.fraction < other.fraction);
}

bool Detours::is_allowed(State tail, Branch branch, const Hop& hop) const {
  return hop.cost < kInfinity && positions_[hop.head] - 1 >= branch.shared &&
         (tail != spur_of(branch) || std::ranges::find(branch.banned, hop) == branch.banned.end());
}

template <class Take>
void Detours::for_each_hop(State tail, Branch branch, const Take& take) const {
  const auto offer = [&](const Hop& hop) {
    if (is_allowed(tail, branch, hop)) take(hop);
  };
  const Direction side = tail == start_ ? Direction::forward : Direction::backward;
  const std::span<const Access> accesses = (tail == start_ ? problem_->starts : problem_->ends).accesses(0);
  for (std::uint32_t i = 0; i < accesses.size(); ++i) {
    if ((tail != start_ && accesses[i].state != tail) || passes_other_point(side, accesses[i])) continue;
    offer({.head = tail == start_ ? accesses[i].state : end_, .number = i, .cost = accesses[i].cost});
  }
  if (tail == start_) {
    offer({.head = end_, .number = kAlongOneEdge, .cost = direct_cost(spots_.forward, spots_.backward)});
  } else {
    for_each_arc(tail, branch, take);
  }
}

// Calls take(hop) once for each neighbour of `tail`. Among the allowed parallel arcs to it, the hop is the cheapest,
// and on a tie the one with the smallest edge id.
template <class Take>
void Detours::for_each_arc(State tail, Branch branch, const Take& take) const {
  const bool is_spur = tail == spur_of(branch);
  const auto [arcs, costs] = problem_->graph.along(Direction::forward);
  // With turns no arcs are parallel. Without turns, a road stored as two rows with one id must not give the same path
  // twice, so a ban covers all parallel arcs of the same cost and edge id.
  const auto rank = [&](const Hop& hop) {
    return std::pair(hop.cost, network_->turns ? 0 : network_->roads.edge_id(hop.number));
  };
  const auto repeats_a_ban = [&](const Hop& hop) {
    return is_spur && std::ranges::any_of(branch.banned, [&](const Hop& ban) {
             return ban.head == hop.head && rank(ban) == rank(hop);
           });
  };
  Hop best{.head = 0, .number = 0, .cost = kInfinity};
  for (Arc arc = arcs->first[tail], end = arcs->first[tail + 1]; arc < end; ++arc) {
    const Hop hop{.head = arcs->heads[arc], .number = arc, .cost = costs->at(tail, arc)};
    if (is_allowed(tail, branch, hop) && may_take(tail, arc) && !repeats_a_ban(hop) && rank(hop) < rank(best))
      best = hop;
    if (best.cost == kInfinity || (arc + 1 < end && arcs->heads[arc + 1] == hop.head)) continue;
    take(best);
    best.cost = kInfinity;
  }
}

double Detours::bound_via(State state, double cost) const {
  return state == end_ ? cost : (cost + guide_.from(state)) * (1 - rounding_);
}

double Detours::lower_bound(Branch branch) const {
  double least = kInfinity;
  for_each_hop(spur_of(branch), branch, [&](const Hop& hop) {
    least = std::min(least, bound_via(hop.head, followed_costs_[branch.shared] + hop.cost));
  });
  return least;
}

Steps Detours::search(Branch branch, double limit, HopPath& found, double& cost) {
  for (const State state : visited_) visits_[state].label = kUnreached;
  visited_.assign(1, spur_of(branch));
  visits_[spur_of(branch)].label = label_of(followed_costs_[branch.shared]);
  std::priority_queue<std::pair<Label, State>> queue;
  queue.emplace(label_of(followed_costs_[branch.shared]), spur_of(branch));
  found.clear();
  cost = kInfinity;

  for (std::size_t work = 0; !queue.empty() && queue.top().second != end_;) {
    const Label label = queue.top().first;
    const State tail = queue.top().second;
    queue.pop();
    if (label != visits_[tail].label) continue;
    for_each_hop(tail, branch, [&](const Hop& hop) {
      ++work;
      const double total = cost_of(label) + hop.cost;
      if (label_of(total) <= visits_[hop.head].label) return;
      if (const double bound = bound_via(hop.head, total); bound > limit) {
        cost = std::min(cost, bound);
        return;
      }
      queue.emplace(label_of(total), hop.head);
      visits_[hop.head] = {.label = label_of(total), .tail = tail, .hop = hop};
      visited_.push_back(hop.head);
    });
    if (++work < kHopsPerStep) continue;
    work = 0;
    co_await next_step();
  }
  if (queue.empty()) co_return;

  cost = cost_of(visits_[end_].label);
  for (State state = end_; state != spur_of(branch); state = visits_[state].tail) found.push_back(visits_[state].hop);
  std::ranges::reverse(found);
}

}  // namespace minima::paths
