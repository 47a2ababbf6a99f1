// A short tour through many stops, by iterated local search: disturb the tour in one area, repair it with chains of
// moves, and keep the result unless it is much worse.
//
// The random numbers are its own, and effort is counted rather than timed. So the tour depends only on the input.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <numeric>
#include <random>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "core/stepwise.hpp"
#include "core/tours/chain.hpp"
#include "core/tours/tour.hpp"

namespace minima::tours {
namespace heuristic {

// Stops or their stances in the order of a tour, with home last.
using Order = std::vector<std::uint32_t>;

class Search final : public Immovable {
 public:
  Search(const Legs& legs, const Order& stops, std::uint64_t seed)
      : legs_(&legs),
        ring_(legs, stops),
        accepted_(ring_),
        best_(ring_),
        joiner_(legs, ring_),
        chain_(legs, ring_, joiner_),
        random_(seed),
        is_awake_(stops.size()) {}

  [[nodiscard]] const Ring& best() const { return best_; }

  Steps run(std::uint64_t effort) {
    for (std::uint32_t place = 0; place < ring_.size(); ++place) wake(place);
    fit_all_stances();
    co_await descend(effort);
    accepted_ = best_ = ring_;
    const Weight tolerance = typical_leg() * kTolerancePercent / 100;
    for (std::uint32_t kicks = 1; work() < effort; ++kicks) {
      kick();
      co_await descend(effort);
      // The tolerance falls to nothing, so that the search first roams and then settles.
      const auto percent_left = static_cast<Weight>(100 - std::min<std::uint64_t>(100, 100 * work() / effort));
      keep_or_undo(tolerance * percent_left / 100);
      if (kicks % ring_.size() == 0) fit_all_stances();
    }
  }

 private:
  static constexpr std::uint64_t kWorkPerStep = 100'000;  // about a millisecond
  static constexpr std::uint64_t kWorkPerKick = 50;       // so that the effort runs out even if no move is ever tried
  static constexpr std::uint32_t kKickScales = 6;         // a kick reaches over 1, 2, 4 ... 32 legs
  static constexpr std::uint32_t kKicksPerReversal = 4;
  static constexpr Weight kTolerancePercent = 100;  // of a typical leg: by how much a kick may worsen the tour at first

  [[nodiscard]] std::uint64_t work() const { return chain_.work() + work_; }
  std::uint32_t random_below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }

  // The mean, without U-turns, legs of no length and the few longest legs, which may be huge.
  [[nodiscard]] Weight typical_leg() const {
    std::vector<Weight> weights(ring_.size());
    for (std::uint32_t i = 0; i < ring_.size(); ++i) weights[i] = ring_.leg(i, ring_.next(i)) % kUTurnWeight;
    std::erase(weights, 0);
    if (weights.size() < 2) return 0;
    std::ranges::sort(weights);
    weights.resize(weights.size() - (weights.size() / 16) - 1);
    return std::accumulate(weights.begin(), weights.end(), Weight{0}) / std::ssize(weights);
  }

  void wake(std::uint32_t place) {
    const std::uint32_t stop = ring_.stop_at(place);
    if (!is_awake_[stop]) awake_.push_back(stop);
    is_awake_[stop] = true;
  }

  // Changes the ring, and wakes the stops that get a new leg.
  void join(std::span<const Piece> pieces) {
    std::uint32_t before = pieces.back().last;
    for (const Piece piece : pieces) {
      if (!ring_.are_adjacent(before, piece.first)) {
        wake(before);
        wake(piece.first);
      }
      before = piece.last;
    }
    joiner_.join(ring_, pieces);
  }

  // Joins change only the stances near them, which misses a change that pays only along many stops.
  void fit_all_stances() {
    std::vector<Piece> pieces(ring_.size());
    for (std::uint32_t place = 0; place < ring_.size(); ++place) pieces[place] = {.first = place, .last = place};
    joiner_.join(ring_, pieces);
    accepted_ = ring_;
  }

  // Applies chains until no stop is awake.
  Steps descend(std::uint64_t effort) {
    while (!awake_.empty() && work() < effort) {
      const std::uint32_t stop = awake_.front();
      awake_.pop_front();
      is_awake_[stop] = false;
      std::span<const Piece> pieces = chain_.improve(stop, false);
      if (pieces.empty()) pieces = chain_.improve(stop, true);
      if (!pieces.empty()) join(pieces);
      if (work() < next_pause_) continue;
      next_pause_ = work() + kWorkPerStep;
      co_await next_step();
    }
  }

  // A stop near the given one, on the map or along the tour.
  std::uint32_t wander(std::uint32_t stop, std::uint32_t legs) {
    for (std::uint32_t i = 0; i < legs; ++i) {
      const std::span<const Legs::Neighbor> neighbors = legs_->neighbors(stop, random_below(2) == 0);
      const std::uint32_t choice = random_below(neighbors.size() + 1);
      stop = choice < neighbors.size() ? neighbors[choice].stop : ring_.stop_at(ring_.next(ring_.place_of(stop)));
    }
    return stop;
  }

  // Where the longest of `count` legs from `place` on ends. Such legs decide the tour's shape, but are few.
  [[nodiscard]] std::uint32_t after_longest_leg(std::uint32_t place, std::uint32_t count) const {
    std::pair<Weight, std::uint32_t> longest{0, ring_.next(place)};
    for (; count > 0; --count, place = ring_.next(place)) {
      longest = std::max(longest, {ring_.leg(place, ring_.next(place)), ring_.next(place)});
    }
    return longest.second;
  }

  // Cuts the ring in one area, of any size. Mostly it makes a double bridge, which no single chain can undo: four parts
  // in the opposite order, each in its own direction. Sometimes it reverses one of two parts, since that rarely pays
  // before the part has been fitted to its new direction.
  void kick() {
    const std::uint32_t size = ring_.size();
    const bool reverses = random_below(kKicksPerReversal) == 0;
    const std::uint32_t window = 1U << random_below(kKickScales);
    const std::uint32_t legs = 1U << random_below(kKickScales);
    const std::uint32_t origin = after_longest_leg(random_below(size), window);
    std::vector<std::uint32_t> cuts{0};
    while (cuts.size() < std::min(size, reverses ? 2U : 4U)) {
      std::uint32_t cut =
          (after_longest_leg(ring_.place_of(wander(ring_.stop_at(origin), legs)), window) + size - origin) % size;
      while (std::ranges::find(cuts, cut) != cuts.end()) cut = ring_.next(cut);
      cuts.push_back(cut);
    }
    std::ranges::sort(cuts, std::greater());
    Draft opened;
    Draft kicked;
    opened.open_after((origin + size - 1) % size, size);
    std::uint32_t end = size;
    for (const std::uint32_t cut : cuts) {
      if (reverses) kicked.reverse_from(0);
      kicked.append(opened, {.begin = cut, .end = std::exchange(end, cut)});
    }
    join(kicked.pieces());
    wake(origin);
  }

  void keep_or_undo(Weight tolerance) {
    if (ring_.weight() < best_.weight()) best_ = ring_;
    if (ring_.weight() <= accepted_.weight() + tolerance) {
      accepted_ = ring_;
    } else {
      ring_ = accepted_;
    }
    work_ += kWorkPerKick + (ring_.size() / 8);
  }

  const Legs* legs_;
  Ring ring_;
  Ring accepted_;
  Ring best_;
  Joiner joiner_;
  Chain chain_;
  std::mt19937_64 random_;
  std::deque<std::uint32_t> awake_;  // the stops from which a chain is still to be tried
  std::vector<bool> is_awake_;
  std::uint64_t work_ = 0;
  std::uint64_t next_pause_ = 0;
};

// Counts the stops that each stop has a route to, itself included.
inline Steps count_reached(Tour tour, std::vector<std::uint32_t>& reached) {
  reached.assign(tour.stops(), 0);
  co_await in_weighed_steps(tour.stops(), [&](std::size_t stop) {
    const Range own = tour.stances_of(static_cast<std::uint32_t>(stop));
    for (std::uint32_t other = 0; other < tour.stops(); ++other) {
      const Range others = tour.stances_of(other);
      bool has_route = other == stop;
      for (std::uint32_t from = own.begin; from < own.end && !has_route; ++from) {
        for (std::uint32_t to = others.begin; to < others.end; ++to) has_route |= !std::isinf(tour.cost(from, to));
      }
      reached[stop] += has_route ? 1 : 0;
    }
    return std::size_t{own.size()} * tour.home();
  });
}

// Goes to the nearest of the remaining stops that reach the most others. If reachability is transitive, that leaves no
// stop behind to which there is no way back.
inline Steps order_greedily(Tour tour, Order& stops) {
  std::vector<std::uint32_t> reached;
  co_await count_reached(tour, reached);
  std::uint32_t from = tour.home();
  co_await in_weighed_steps(tour.stops(), [&](std::size_t /*place*/) {
    std::tuple<std::int64_t, double, std::uint32_t, std::uint32_t> best{0, 0, 0, 0};
    for (std::uint32_t stop = 0; stop < tour.stops(); ++stop) {
      for (std::uint32_t to = tour.stances_of(stop).begin; to < tour.stances_of(stop).end && reached[stop] > 0; ++to) {
        best = std::min(best, {-std::int64_t{reached[stop]}, std::abs(tour.cost(from, to)), stop, to});
      }
    }
    stops.push_back(std::get<2>(best));
    reached[stops.back()] = 0;
    from = std::get<3>(best);
    return tour.home();
  });
  stops.push_back(tour.stops());
}

// The best stances for an order of stops. It works on the costs themselves, so that no rounding to weights remains.
inline Steps best_stances(Tour tour, const Order& stops, Order& stances) {
  std::vector<Length> lengths(tour.home() + 1);
  std::vector<std::uint32_t> parents(tour.home() + 1);
  Range before = stances_or_home(tour, stops.back());
  co_await in_weighed_steps(stops.size(), [&](std::size_t place) {
    const Range own = stances_or_home(tour, stops[place]);
    for (std::uint32_t to = own.begin; to < own.end; ++to) {
      for (std::uint32_t from = before.begin; from < before.end; ++from) {
        const Length length = lengths[from].plus(tour.cost(from, to));
        if (from > before.begin && length >= lengths[to]) continue;
        lengths[to] = length;
        parents[to] = from;
      }
    }
    return std::size_t{own.size()} * std::exchange(before, own).size();
  });
  stances.assign(stops.size(), tour.home());
  for (std::size_t place = stops.size() - 1; place > 0; --place) stances[place - 1] = parents[stances[place]];
}

// The work of one search, in the units of Chain::work(). A small tour needs less for each stop.
inline std::uint64_t effort_for(std::uint64_t stops) {
  constexpr std::uint64_t kLeastPerStop = 75'000;
  constexpr std::uint64_t kMorePerPair = 100;
  constexpr std::uint64_t kMostPerStop = 150'000;
  return stops * std::min(kLeastPerStop + (stops * kMorePerPair), kMostPerStop);
}

// Replaces an order and its stances with the best that two independent searches find from it.
inline Steps shorten(Tour tour, Workers& workers, std::uint64_t effort, Order& stops, Order& stances) {
  Legs legs(tour, Scale(tour, stances));
  co_await legs.prepare(workers);
  std::array searches{Search(legs, stops, effort), Search(legs, stops, effort + 1)};
  co_await in_parallel(workers, searches.size(), [&](std::size_t i) { return searches[i].run(effort); });
  co_await next_step();
  const Ring& best = std::ranges::min_element(searches, {}, [](const Search& s) { return s.best().weight(); })->best();
  std::uint32_t place = best.place_of(tour.stops());
  for (std::uint32_t& stop : stops) stop = best.stop_at(place = best.next(place));
  co_await best_stances(tour, stops, stances);
}

}  // namespace heuristic

// Fills `stances` with one stance of each stop, in the order of the tour, without `home`.
inline Steps find_short_order(Tour tour, Workers& workers, std::vector<std::uint32_t>& stances) {
  heuristic::Order stops;
  co_await heuristic::order_greedily(tour, stops);
  co_await heuristic::best_stances(tour, stops, stances);
  if (tour.stops() > 1) {
    // The greedy tour may have avoidable huge legs. A brief search finds a better one to scale the weights by.
    const std::uint64_t effort = heuristic::effort_for(tour.stops());
    co_await heuristic::shorten(tour, workers, effort / 16, stops, stances);
    co_await heuristic::shorten(tour, workers, effort, stops, stances);
  }
  stances.pop_back();
}

}  // namespace minima::tours
