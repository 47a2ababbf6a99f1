// Neither climbs nor customization record where a cost came from. But each cost is the minimum of some sums, and so
// equals one of them to the bit. Unpacking finds that sum again.
//
// Nearly every load here misses the cache. So a route is unpacked breadth-first, all its shortcuts a level at a time,
// and their memory is prefetched.
#include "core/paths/hierarchy/unpacking.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/input.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kShortcutsPerStep = 1 << 12;
constexpr std::size_t kShortcutsAtOnce = 64;
constexpr std::uint32_t kFewTriangles = 4;

// An arc of the hierarchy, as a route takes it.
struct Shortcut {
  Rank from;
  Rank to;
  double cost;
  bool is_own = false;  // known to be one of the graph's own arcs
};

// Appends the arcs by which a climb reached its ancestor at the depth `top`, from that ancestor downward. In each arc,
// `from` is the lower rank.
void trace_climb(const Climbs& climbs, const Climb& climb, Depth top, std::vector<Shortcut>& arcs) {
  const Hierarchy& hierarchy = climbs.hierarchy();
  std::vector<Rank> ancestors;
  hierarchy.list_ancestors(climb.lowest, ancestors);
  const std::span<const double> labels = climbs.labels().subspan(climb.first_label, ancestors.size());
  std::size_t depth = top;
  for (std::size_t lower = labels.size();
       labels[depth] != access_cost(climbs.accesses(0), hierarchy.states[ancestors[depth]]);) {
    if (--lower == depth) throw Input::malformed();
    if (labels[lower] > labels[depth]) continue;
    const std::span<const Depth> heads = hierarchy.heads_from(ancestors[lower]);
    const auto head = std::ranges::lower_bound(heads, depth);
    if (head == heads.end() || *head != depth) continue;
    const double cost = climbs.costs().row(ancestors[lower])[static_cast<std::size_t>(head - heads.begin())];
    if (labels[lower] + cost != labels[depth]) continue;
    arcs.push_back({.from = ancestors[lower], .to = ancestors[depth], .cost = cost});
    depth = std::exchange(lower, labels.size());
  }
}

bool is_own_arc(Digraph graph, State tail, State head, double cost) {
  const Range parallel = graph.arcs->between(tail, head);
  for (Arc arc = parallel.begin; arc < parallel.end; ++arc) {
    if (graph.costs->at(tail, arc) == cost) return true;
  }
  return false;
}

BothWays<double> costs_of(const BothWays<ArcCosts>& costs, Triangle triangle) {
  return {.forward = costs.forward.row(triangle.middle)[triangle.to],
          .backward = costs.backward.row(triangle.middle)[triangle.from]};
}

// Finds a lower triangle whose cost equals the shortcut's. The highest triangles are the likeliest, and are normally
// tried first. But among zero-cost shortcuts all triangles tie, and only taking the lowest keeps the path from growing
// without bound.
Triangle find_triangle(const Hierarchy& hierarchy, const BothWays<ArcCosts>& costs, Shortcut shortcut,
                       bool lowest_first) {
  const Rank* const tails = hierarchy.tails.data();
  Range a = hierarchy.below(shortcut.from);
  Range b = hierarchy.below(shortcut.to);
  Range& higher = shortcut.from > shortcut.to ? a : b;
  higher.end = static_cast<Arc>(
      std::lower_bound(tails + higher.begin, tails + higher.end, std::min(shortcut.from, shortcut.to)) - tails);
  while (!a.empty() && !b.empty()) {
    const Arc i = lowest_first ? a.begin : a.end - 1;
    const Arc j = lowest_first ? b.begin : b.end - 1;
    if (tails[i] == tails[j]) {
      const Triangle triangle{.middle = tails[i], .from = hierarchy.places[i], .to = hierarchy.places[j]};
      if (const auto [up, down] = costs_of(costs, triangle); down + up == shortcut.cost) return triangle;
    }
    if (lowest_first) {
      a.begin += static_cast<Arc>(tails[i] <= tails[j]);
      b.begin += static_cast<Arc>(tails[j] <= tails[i]);
    } else {
      a.end -= static_cast<Arc>(tails[i] >= tails[j]);
      b.end -= static_cast<Arc>(tails[j] >= tails[i]);
    }
  }
  throw Input::malformed();
}

// The shortcut's slot in the memo. Null if the shortcut has so few triangles that trying them all is as quick.
std::atomic<Triangle>* memo_slot(const Graph& graph, const Hierarchy& hierarchy, const Shortcut& shortcut) {
  if (hierarchy.below(std::min(shortcut.from, shortcut.to)).size() <= kFewTriangles) return nullptr;
  return graph.weights->triangles ? graph.weights->triangles->slot(shortcut.from, shortcut.to) : nullptr;
}

// Checks a triangle from the memo. An empty slot matches no shortcut, since its `from` and `to` are equal.
bool is_triangle_of(const Hierarchy& hierarchy, Triangle triangle, const Shortcut& shortcut) {
  const std::span<const Depth> heads = hierarchy.heads_from(triangle.middle);
  return triangle.from != triangle.to && heads[triangle.from] == hierarchy.depths[shortcut.from] &&
         heads[triangle.to] == hierarchy.depths[shortcut.to] &&
         hierarchy.is_within(triangle.middle, std::min(shortcut.from, shortcut.to));
}

// Appends the two arcs of the shortcut's triangle. A memo of one set of weights only ever gives the triangle that
// find_triangle() would, so the route does not depend on what it holds.
void split(const Graph& graph, const Hierarchy& hierarchy, Shortcut shortcut, bool lowest_first,
           std::vector<Shortcut>& arcs) {
  std::atomic<Triangle>* const slot = lowest_first ? nullptr : memo_slot(graph, hierarchy, shortcut);
  Triangle triangle = slot != nullptr ? slot->load(std::memory_order_relaxed) : Triangle();
  const auto has_its_cost = [&] {
    const auto [up, down] = costs_of(graph.weights->shortcuts, triangle);
    return down + up == shortcut.cost;
  };
  if (slot == nullptr || !is_triangle_of(hierarchy, triangle, shortcut) || !has_its_cost()) {
    triangle = find_triangle(hierarchy, graph.weights->shortcuts, shortcut, lowest_first);
    if (slot != nullptr) slot->store(triangle, std::memory_order_relaxed);
  }
  const auto [up, down] = costs_of(graph.weights->shortcuts, triangle);
  arcs.push_back({.from = shortcut.from, .to = triangle.middle, .cost = down});
  arcs.push_back({.from = triangle.middle, .to = shortcut.to, .cost = up});
}

// Prefetches for splitting these shortcuts, in two passes: the second reads what the first has prefetched. It must be
// inlined, since g++ would drop the call of a function that only prefetches.
[[gnu::always_inline]] inline void fetch_ahead(const Graph& graph, const Hierarchy& hierarchy,
                                               std::span<const Shortcut> open) {
  const auto [arcs, costs] = graph.along(Direction::forward);
  for (const Shortcut& arc : open) {
    __builtin_prefetch(&arcs->first[hierarchy.states[arc.from]]);
    __builtin_prefetch(memo_slot(graph, hierarchy, arc));
    for (const Rank rank : {arc.from, arc.to}) {
      const Arc last = std::max(hierarchy.first_down[rank + 1], 1U) - 1;
      __builtin_prefetch(hierarchy.tails.data() + last);
      __builtin_prefetch(hierarchy.places.data() + last);
    }
  }
  for (const Shortcut& arc : open) {
    __builtin_prefetch(arcs->heads_from(hierarchy.states[arc.from]).data());
    __builtin_prefetch(costs->row(hierarchy.states[arc.from]).data());
    const auto fetch = [&](Triangle triangle) __attribute__((always_inline)) {
      __builtin_prefetch(hierarchy.heads_from(triangle.middle).data() + triangle.to);
      __builtin_prefetch(graph.weights->shortcuts.backward.row(triangle.middle).data() + triangle.from);
      __builtin_prefetch(graph.weights->shortcuts.forward.row(triangle.middle).data() + triangle.to);
    };
    const Range below = hierarchy.below(std::min(arc.from, arc.to));
    if (const std::atomic<Triangle>* const slot = memo_slot(graph, hierarchy, arc)) {
      fetch(slot->load(std::memory_order_relaxed));
      continue;
    }
    for (Arc i = below.end - std::min(below.size(), kFewTriangles); i < below.end; ++i) {
      fetch({.middle = hierarchy.tails[i], .from = hierarchy.places[i], .to = hierarchy.places[i]});
    }
  }
}

// Splits the route's shortcuts a level at a time, until only the graph's own arcs are left.
Steps split_all(const Graph& graph, const Hierarchy& hierarchy, double negligible, std::vector<Shortcut>& route) {
  std::vector<Shortcut> next;
  std::vector<Shortcut> open;
  for (std::size_t work = 0; next.size() != route.size(); route.swap(next)) {
    next.clear();
    for (std::size_t first = 0; first < route.size(); first += kShortcutsAtOnce) {
      const auto some = std::span(route).subspan(first, std::min(kShortcutsAtOnce, route.size() - first));
      open.clear();
      std::ranges::remove_copy_if(some, std::back_inserter(open), &Shortcut::is_own);
      fetch_ahead(graph, hierarchy, open);
      for (Shortcut& arc : some) {
        arc.is_own = arc.is_own || is_own_arc(graph.along(Direction::forward), hierarchy.states[arc.from],
                                              hierarchy.states[arc.to], arc.cost);
        arc.is_own ? next.push_back(arc) : split(graph, hierarchy, arc, arc.cost <= negligible, next);
      }
      if (work += open.size() + 1; work < kShortcutsPerStep) continue;
      work = 0;
      co_await next_step();
    }
  }
}

void cut_out_loops(std::vector<State>& states) {
  tsl::robin_map<State, std::size_t> last_places(2 * states.size());
  for (std::size_t i = 0; i < states.size(); ++i) last_places[states[i]] = i;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < states.size(); i = last_places[states[i]] + 1) states[kept++] = states[i];
  states.resize(kept);
}

}  // namespace

Steps unpack_route(const Graph& graph, const Climbs& start, const Climbs& end, Meeting meeting,
                   std::vector<State>& states) {
  const Hierarchy& hierarchy = start.hierarchy();
  std::vector<Shortcut> route;
  trace_climb(start, *meeting.from_start, meeting.depth, route);
  std::ranges::reverse(route);
  const std::size_t climbed = route.size();
  trace_climb(end, *meeting.from_end, meeting.depth, route);
  for (Shortcut& arc : std::span(route).subspan(climbed)) std::swap(arc.from, arc.to);
  const double negligible = meeting.cost * 1e-9;
  co_await split_all(graph, hierarchy, negligible, route);

  Rank top = meeting.from_start->lowest;
  while (route.empty() && hierarchy.depths[top] != meeting.depth) top = hierarchy.parents[top];
  states.reserve(route.size() + 1);
  states.push_back(hierarchy.states[route.empty() ? top : route.front().from]);
  double cheapest = kInfinity;
  for (const Shortcut& arc : route) {
    states.push_back(hierarchy.states[arc.to]);
    cheapest = std::min(cheapest, arc.cost);
  }
  // Only a loop that costs nothing, up to rounding, can be part of a shortest route.
  if (cheapest <= negligible) cut_out_loops(states);
}

}  // namespace minima::paths
