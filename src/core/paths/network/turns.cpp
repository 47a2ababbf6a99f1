#include "core/paths/network/turns.hpp"

#include <fmt/core.h>

#include <map>

#include "core/error.hpp"
#include "core/paths/network/restrictions.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::uint64_t kMostTurns = 500'000'000;

// Writes the forward arcs, a state's row at a time, and numbers the extra states as it meets them.
class TurnWriter {
 public:
  using Prefix = RestrictionMatcher::Prefix;

  TurnWriter(const Roads& roads, const RestrictionMatcher& matcher, Turns& turns)
      : roads_(&roads), matcher_(&matcher), turns_(&turns) {}

  Steps write_all(std::vector<double>& penalties) {
    penalties_ = &penalties;
    const Arcs& roads = roads_->arcs;
    turns_->arcs.forward.first.push_back(0);
    co_await in_weighed_steps(turns_->vertex_count,
                              [&](std::size_t vertex) { return write_row(static_cast<Vertex>(vertex), {}); });
    co_await in_steps(turns_->vertex_count, [&](std::size_t /*vertex*/) { end_row(); });
    Vertex tail = 0;
    co_await in_weighed_steps(turns_->road_count, [&](std::size_t i) {
      const auto road = static_cast<Arc>(i);
      while (roads.first[tail + 1] <= road) ++tail;
      const Prefix prefix = matcher_->take(RestrictionMatcher::kNone, roads_->edge_id(road)).prefix;
      return write_row(roads.heads[road], {.road = road, .tail = tail, .prefix = prefix});
    });
    for (std::size_t done = 0; done < extras_.size();) {
      const std::size_t first = std::exchange(done, extras_.size());
      co_await in_weighed_steps(done - first, [&](std::size_t i) {
        return write_row(roads.heads[extras_[first + i].road], extras_[first + i]);
      });
      require_few_turns(penalties.size() / 4);
    }
    for (const auto& [key, state] : extra_states_) turns_->extras_by_road.emplace_back(key.first, state);
    co_await sort_in_steps(turns_->extras_by_road);
  }

 private:
  // How a route has come to a vertex.
  struct Arrival {
    Arc road = kNoArc;
    Vertex tail = kNoVertex;
    Prefix prefix = RestrictionMatcher::kNone;
  };

  void note_u_turn(const Arrival& after, double penalty) {
    if (penalty == 0 && !matcher_->is_long(after.prefix)) return;
    const auto before = static_cast<State>(turns_->arcs.forward.first.size() - 1);
    turns_->restricted_u_turns.push_back(
        {{before, after.road}, {.state = penalty < kInfinity ? state_after(after) : before, .penalty = penalty}});
  }

  State state_after(const Arrival& arrival) {
    if (!matcher_->is_long(arrival.prefix)) return turns_->after(arrival.road);
    const auto [entry, is_new] =
        extra_states_.try_emplace({arrival.road, arrival.prefix}, turns_->after(turns_->road_count) + extras_.size());
    if (is_new) {
      extras_.push_back(arrival);
      turns_->extra_roads.push_back(arrival.road);
    }
    return entry->second;
  }

  std::size_t write_row(Vertex vertex, Arrival arrival) {
    const Range roads = roads_->arcs.from(vertex);
    row_.assign({{turns_->destination(vertex), 0}});
    for (Arc road = roads.begin; road < roads.end; ++road) {
      RestrictionMatcher::Move move{.prefix = RestrictionMatcher::kNone, .penalty = 0};
      if (arrival.prefix != RestrictionMatcher::kNone) move = matcher_->take(arrival.prefix, roads_->edge_id(road));
      const Arrival after{.road = road, .tail = vertex, .prefix = move.prefix};
      if (roads_->is_u_turn(arrival.tail, arrival.road, road)) {
        note_u_turn(after, move.penalty);
        move.penalty += turns_->u_turn_cost;
      }
      if (move.penalty == kInfinity) continue;
      row_.emplace_back(state_after(after), move.penalty);
    }
    std::ranges::sort(row_);
    for (const auto& [head, penalty] : row_) {
      turns_->arcs.forward.heads.push_back(head);
      penalties_->push_back(penalty);
      if (penalty > 0) turns_->summary.add(penalty);
    }
    end_row();
    return 4 * std::size_t{roads.size()};
  }

  void end_row() { turns_->arcs.forward.first.push_back(static_cast<Arc>(penalties_->size())); }

  const Roads* roads_;
  const RestrictionMatcher* matcher_;
  Turns* turns_;
  std::vector<double>* penalties_ = nullptr;
  std::vector<std::pair<State, double>> row_;
  std::vector<Arrival> extras_;
  std::map<std::pair<Arc, Prefix>, State> extra_states_;
};

// Transposes a graph. `values` has a value for each arc, and `reordered` gets them in the order of the reversed arcs.
Steps reverse_arcs(const Arcs& arcs, std::span<const double> values, Arcs& reversed, std::vector<double>& reordered) {
  co_await grow_in_steps(reversed.heads, values.size());
  co_await grow_in_steps(reordered, values.size());
  const auto list = [&](std::size_t tail, const auto& emit) {
    for (Arc arc = arcs.first[tail]; arc < arcs.first[tail + 1]; ++arc) emit(arcs.heads[arc], tail, values[arc]);
  };
  const auto put = [&](Arc arc, std::size_t tail, double value) {
    reversed.heads[arc] = static_cast<State>(tail);
    reordered[arc] = value;
  };
  co_await group_in_steps(arcs.state_count(), arcs.state_count(), reversed.first, list, put);
}

}  // namespace

Turns::Turn Turns::turn_around(State state, Arc road) const {
  const std::pair key(state, road);
  const auto found = std::ranges::lower_bound(restricted_u_turns, key, {}, [](const auto& own) { return own.first; });
  return found != restricted_u_turns.end() && found->first == key ? found->second
                                                                  : Turn{.state = after(road), .penalty = 0};
}

void require_few_turns(std::uint64_t count) {
  if (count <= kMostTurns) return;
  throw Error(Failure::past_limit, fmt::format("the graph is past the limit of {} turns", kMostTurns),
              "A vertex with n edges has n * n turns.");
}

Steps prepare_turns(const Roads& roads, TurnRules rules, Turns& turns) {
  turns.u_turn_cost = rules.u_turn_cost;
  turns.vertex_count = roads.arcs.state_count();
  turns.road_count = static_cast<Arc>(roads.ways.size());
  std::uint64_t count = 0;
  co_await in_steps(turns.vertex_count, [&](std::size_t vertex) {
    const std::uint64_t degree = roads.arcs.from(static_cast<Vertex>(vertex)).size();
    count += degree * degree;
  });
  require_few_turns(count);
  RestrictionMatcher matcher;
  co_await matcher.build(rules);

  // Reserve for the turns, the arcs of the origins and destinations, and a guess at the arcs of the extra states.
  count += turns.vertex_count + (4 * rules.edge_ids.size());
  count += turns.road_count * std::uint64_t{rules.u_turn_cost == kInfinity ? 1U : 2U};
  std::vector<double> penalties;
  penalties.reserve(count);
  turns.arcs.forward.heads.reserve(count);
  turns.arcs.forward.first.reserve(turns.after(turns.road_count) + rules.edge_ids.size() + 1);
  TurnWriter writer(roads, matcher, turns);
  co_await writer.write_all(penalties);
  co_await reverse_arcs(turns.arcs.forward, penalties, turns.arcs.backward, turns.penalties);
}

Steps weigh_turns(const Turns& turns, const ArcCosts& roads, BothWays<ArcCosts>& costs) {
  const Arcs& into = turns.arcs.backward;
  std::vector<double> backward;
  co_await grow_in_steps(backward, into.heads.size());
  std::vector<double> road_costs;
  co_await grow_in_steps(road_costs, turns.road_count);
  roads.read(0, road_costs);
  co_await in_weighed_steps(into.state_count(), [&](std::size_t state) {
    const Arc road = turns.road_before(static_cast<State>(state));
    const Range row = into.from(static_cast<State>(state));
    for (Arc arc = row.begin; arc < row.end; ++arc)
      backward[arc] = road == kNoArc ? 0 : turns.penalties[arc] + road_costs[road];
    return row.size();
  });

  Arcs again;
  std::vector<double> forward;
  co_await reverse_arcs(into, backward, again, forward);
  co_await costs.forward.adopt(turns.arcs.forward.first, std::move(forward));
  co_await costs.backward.adopt(into.first, std::move(backward));
}

}  // namespace minima::paths
