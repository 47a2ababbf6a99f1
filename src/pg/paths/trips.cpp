// path_via and tour: routes with several stops. Each leg is a route of its own.
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/paths/tour.hpp"
#include "pg/paths/graph_call.hpp"

namespace minima::pg {
namespace {

constexpr const char* kNoRouteHint =
    "graph_components() with strong => true shows which vertices can reach each other. A stop on an edge also needs "
    "the argument points.";

class ViaRows final : public RowSource {
 public:
  explicit ViaRows(const Arguments& arguments) {
    const auto stops = arguments.array<std::int64_t>("vids").elements;
    reservation_.cover(stops.size() * (sizeof(paths::Start) + sizeof(std::int64_t)));
    for (std::uint32_t i = 1; i < stops.size(); ++i) {
      legs_.starts.push_back({.id = stops[i - 1], .ends = {.begin = i - 1, .end = i}});
      legs_.ends.push_back(stops[i]);
    }
    start_search(call_, arguments, paths::Goal::paths, legs_);
  }

  // A leg without a route has no records, so the first record of each leg is checked against the leg that is due.
  std::optional<Row> next() override {
    const auto step = call_.next<paths::PathRecord>();
    if (!step || step->depth == 0) {
      if (leg_ == legs_.ends.size()) return std::nullopt;
      const std::int64_t from = legs_.starts[leg_].id;
      const std::int64_t to = legs_.ends[leg_++];
      if (!step || step->start != from || step->other != to) {
        throw Error(Failure::bad_data, fmt::format("leg {}, from {} to {}, has no route", leg_, from, to),
                    kNoRouteHint);
      }
    }
    return Row{next_seq(seq_), static_cast<std::int32_t>(leg_),           step->node, step->edge,
               step->cost,     std::exchange(total_, total_ + step->cost)};
  }

 private:
  Call call_{"path_via"};
  Reservation reservation_;
  Endpoints legs_;
  std::size_t leg_ = 0;
  std::int32_t seq_ = 0;
  double total_ = 0;
};

// The stops in the order in which a Tour numbers them: all but the first, ascending and without repeats, and then the
// first.
std::vector<std::int64_t> stops_of(const Arguments& arguments) {
  const auto given = arguments.array<std::int64_t>("vids").elements;
  if (given.empty()) return {};
  std::vector stops(given.begin(), given.end());
  std::erase(stops, given.front());
  Interrupts(check_for_interrupts).sort(stops);
  stops.erase(std::ranges::unique(stops).begin(), stops.end());
  stops.push_back(given.front());
  if (stops.size() > tours::kMostStops) {
    throw Error(
        Failure::past_limit, fmt::format("a tour of {} stops is past the limit of {}", stops.size(), tours::kMostStops),
        "Each further stop doubles the time of an exact answer. Give the matrix of path_cost() to a heuristic solver.");
  }
  return stops;
}

// The error for stops that have no tour. It names an unknown stop, or a pair of stops that no order can join, if there
// is one. A stop is unknown if its cost to itself is infinite.
Error no_tour(const tours::Tour& tour, std::span<const std::int64_t> stops) {
  const auto error = [](const std::string& why) {
    return Error(Failure::bad_data, "there is no tour: " + why, kNoRouteHint);
  };
  const auto lacks = [&](std::size_t from, std::size_t to) { return tour.costs.at(from).at(to) == paths::kInfinity; };
  for (std::size_t stop = 0; stop < stops.size(); ++stop) {
    if (lacks(stop, stop)) return error(fmt::format("stop {} is not in the graph", stops[stop]));
  }
  for (std::size_t stop = 0; stop < tour.others; ++stop) {
    if (lacks(tour.others, stop))
      return error(fmt::format("stop {} cannot be reached from {}", stops[stop], stops.back()));
    if (tour.round_trip && lacks(stop, tour.others))
      return error(fmt::format("no route leads back from stop {} to {}", stops[stop], stops.back()));
  }
  for (std::size_t a = 0; a < tour.others; ++a) {
    for (std::size_t b = a + 1; b < tour.others; ++b) {
      if (lacks(a, b) && lacks(b, a))
        return error(fmt::format("no route leads from stop {} to {}, or back", stops[a], stops[b]));
    }
  }
  return error("every order has a leg without a route");
}

std::unique_ptr<RowSource> tour_rows(const Arguments& arguments) {
  const std::vector<std::int64_t> stops = stops_of(arguments);
  if (stops.empty()) return nullptr;
  Call call("tour");
  tours::Tour tour{.others = static_cast<std::uint32_t>(stops.size() - 1),
                   .round_trip = arguments.is_true("round_trip")};
  start_search(call, arguments, paths::Goal::costs, Endpoints::of_all(stops, stops));
  for (std::size_t from = 0; from < stops.size(); ++from) call.fill(std::span(tour.costs.at(from)).first(stops.size()));

  tours::Order order{.cost = tour.costs[0][0]};
  if (tour.others > 0) {
    if (call.next<double>()) throw malformed_results();
    call.input().add_value(tour);
    call.start(tours::kOperation);
    call.fill(std::span(&order, 1));
  }
  if (order.cost == paths::kInfinity) throw no_tour(tour, stops);

  std::vector<Row> rows;
  double total = 0;
  std::uint32_t last = tour.others;
  const auto arrive = [&](std::uint32_t stop) {
    if (stop > tour.others) throw malformed_results();
    const double cost = rows.empty() ? 0 : tour.costs.at(last).at(stop);
    rows.push_back({static_cast<std::int32_t>(rows.size() + 1), stops[stop], cost, total += cost});
    last = stop;
  };
  arrive(tour.others);
  for (const std::uint32_t stop : std::span(order.stops).first(tour.others)) arrive(stop);
  if (tour.round_trip && tour.others > 0) arrive(tour.others);
  return rows_of(std::move(rows));
}

}  // namespace

MINIMA_FUNCTION(path_via) {
  return return_rows(fcinfo, [](const Arguments& arguments) { return std::make_unique<ViaRows>(arguments); });
}

MINIMA_FUNCTION(tour) { return return_rows(fcinfo, tour_rows); }

}  // namespace minima::pg
