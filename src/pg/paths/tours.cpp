// tour and short_tour. One job finds the costs between the stops, and a second their order.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "core/paths/network/arcs.hpp"
#include "core/tours/operation.hpp"
#include "pg/paths/graph_call.hpp"

namespace minima::pg {
namespace {

struct Stops {
  std::vector<std::int64_t> between;  // ascending, without repeats
  std::int64_t first = 0;
  std::optional<std::int64_t> last;  // none if the tour may end anywhere

  // In a Tour both ends have this number.
  [[nodiscard]] std::size_t home() const { return between.size(); }
  [[nodiscard]] std::vector<std::int64_t> followed_by(std::int64_t id) const {
    std::vector<std::int64_t> all = between;
    all.push_back(id);
    return all;
  }
};

Stops stops_of(const Arguments& arguments, std::span<const std::int64_t> given) {
  Stops stops{.between = {given.begin(), given.end()}, .first = given.front(), .last = std::nullopt};
  if (arguments.is_true("round_trip")) stops.last = stops.first;
  const bool is_short = arguments.has("end_vid");
  if (is_short && !arguments.is_null("end_vid")) stops.last = arguments.bigint("end_vid");
  std::erase_if(stops.between, [&](std::int64_t id) { return id == stops.first || id == stops.last; });
  Interrupts(check_for_interrupts).sort(stops.between);
  stops.between.erase(std::ranges::unique(stops.between).begin(), stops.between.end());
  const std::size_t count = stops.between.size() + (stops.last.value_or(stops.first) == stops.first ? 1 : 2);
  if (const std::size_t most = is_short ? tours::kMostStops : tours::kMostExactStops; count > most) {
    throw Error(Failure::past_limit, fmt::format("a tour of {} stops is past the limit of {}", count, most),
                is_short ? "Split it, or give the rows of cost_matrix() to a solver."
                         : "Each further stop doubles the time of an exact answer. short_tour() takes more.");
  }
  return stops;
}

Error no_tour(const std::string& why) { return {Failure::bad_data, "there is no tour: " + why, kNoRouteHint}; }

// Which stops a leg leads between, in any of their stances.
class Links {
 public:
  explicit Links(std::size_t count) : count_(count), bits_(count * count) {}

  void add(std::size_t from, std::size_t to) { bits_[(from * count_) + to] = true; }
  [[nodiscard]] bool has(std::size_t from, std::size_t to) const { return bits_[(from * count_) + to]; }

  // The first stop that no legs lead to from home, or backward that no legs lead home from.
  [[nodiscard]] std::optional<std::size_t> cut_off(paths::Direction direction) const {
    std::vector<bool> seen(count_);
    std::vector<std::size_t> queue{count_ - 1};
    seen.back() = true;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (std::size_t other = 0; other < count_; ++other) {
        if (seen[other] ||
            !(direction == paths::Direction::forward ? has(queue[next], other) : has(other, queue[next])))
          continue;
        seen[other] = true;
        queue.push_back(other);
      }
    }
    return queue.size() < count_
               ? std::optional(static_cast<std::size_t>(std::ranges::find(seen, false) - seen.begin()))
               : std::nullopt;
  }

 private:
  std::size_t count_;
  std::vector<bool> bits_;
};

// Takes the counts that come before the costs, and returns a Tour's first_stances.
std::vector<std::uint32_t> read_stances(Call& call, const Stops& stops) {
  constexpr std::int64_t kMostStances = 1 << 20;
  std::vector<std::int64_t> ids = stops.followed_by(stops.first);
  ids.push_back(stops.last.value_or(stops.first));
  std::vector<std::int64_t> counts(ids.size());
  call.fill(std::span(counts));
  std::vector<std::uint32_t> first{0};
  for (std::size_t stop = 0; stop < ids.size(); ++stop) {
    if (counts[stop] == paths::kUnknownStop) throw no_tour(fmt::format("stop {} is not in the graph", ids[stop]));
    if (counts[stop] < 0 || counts[stop] > kMostStances) throw malformed_results();
    if (stop < stops.home()) first.push_back(first.back() + static_cast<std::uint32_t>(counts[stop]));
  }
  return first;
}

// Passes the first job's costs on to the second job's input.
Links pass_costs_on(Call& call, const Stops& stops, std::span<const std::uint32_t> first_stances,
                    Reservation& reservation) {
  std::vector<std::size_t> stop_of;
  for (std::size_t stop = 0; stop < stops.home(); ++stop) stop_of.resize(first_stances[stop + 1], stop);
  stop_of.push_back(stops.home());
  reservation.cover(stop_of.size() * stop_of.size() * sizeof(double));
  Links links(stops.home() + 1);
  std::vector<double> row(stop_of.size());
  for (const std::size_t from : stop_of) {
    check_for_interrupts();
    call.fill(std::span(row));
    if (!stops.last) row.back() = 0;
    for (std::size_t to = 0; to < row.size(); ++to) {
      if (std::isfinite(row[to])) links.add(from, stop_of[to]);
    }
    call.input().append(bytes_of<double>(row));
  }
  call.input().close_array();
  call.input().add_array(first_stances);
  return links;
}

void require_all_linked(const Links& links, const Stops& stops) {
  if (const auto stop = links.cut_off(paths::Direction::forward))
    throw no_tour(fmt::format("stop {} cannot be reached from {}", stops.between[*stop], stops.first));
  if (const auto stop = links.cut_off(paths::Direction::backward)) {
    throw no_tour(fmt::format("no route leads {}from stop {} to {}", stops.last == stops.first ? "back " : "",
                              stops.between[*stop], stops.last.value_or(0)));
  }
}

Error no_order(const Links& links, const Stops& stops) {
  if (stops.between.empty())
    return no_tour(fmt::format("stop {} cannot be reached from {}", stops.last.value_or(0), stops.first));
  for (std::size_t a = 0; a < stops.home(); ++a) {
    for (std::size_t b = a + 1; b < stops.home(); ++b) {
      if (!links.has(a, b) && !links.has(b, a))
        return no_tour(fmt::format("no route leads from stop {} to {}, or back", stops.between[a], stops.between[b]));
    }
  }
  return no_tour(stops.home() < tours::kMostExactStops ? "every order has a leg without a route"
                                                       : "every order that was tried has a leg without a route");
}

std::unique_ptr<RowSource> tour_rows(const char* function, const Arguments& arguments) {
  const auto given = arguments.array<std::int64_t>("vids").elements;
  if (given.empty()) return nullptr;
  const Stops stops = stops_of(arguments, given);
  Call call(function);
  Endpoints legs =
      Endpoints::of_all(stops.followed_by(stops.first), stops.followed_by(stops.last.value_or(stops.first)));
  legs.are_stops = true;
  start_search(call, arguments, paths::Goal::costs, legs);
  std::optional<Reservation> of_input(std::in_place);
  const Links links = pass_costs_on(call, stops, read_stances(call, stops), *of_input);
  if (call.next<double>()) throw malformed_results();
  require_all_linked(links, stops);
  of_input.reset();
  call.start(tours::kOperation);

  std::vector<Row> rows{{1, stops.first, 0.0, 0.0}};
  double total = 0;
  bool has_tour = false;
  while (const auto leg = call.next<tours::Leg>()) {
    if (leg->stop > stops.home()) throw malformed_results();
    has_tour = leg->stop == stops.home();
    const std::optional<std::int64_t> id = has_tour ? stops.last : stops.between[leg->stop];
    if (!id || (stops.between.empty() && id == stops.first)) continue;
    rows.push_back({static_cast<std::int32_t>(rows.size() + 1), *id, leg->cost, total += leg->cost});
  }
  if (!has_tour) throw no_order(links, stops);
  return rows_of(std::move(rows));
}

}  // namespace

MINIMA_FUNCTION(tour) {
  return return_rows(fcinfo, [](const Arguments& arguments) { return tour_rows("tour", arguments); });
}

MINIMA_FUNCTION(short_tour) {
  return return_rows(fcinfo, [](const Arguments& arguments) { return tour_rows("short_tour", arguments); });
}

}  // namespace minima::pg
