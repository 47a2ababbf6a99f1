#include "core/paths/stops/legs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/paths/operation.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::size_t kStopWork = 512;
constexpr std::size_t kCostsPerStep = 1 << 12;

bool forbids_u_turns(const Graph& graph) {
  return graph.network->turns && graph.network->turns->u_turn_cost == kInfinity;
}

void add_search(Problem& problem, Range ends) {
  const std::uint32_t place = problem.starts.size() - 1;
  problem.searches.push_back({.starts = {.begin = place, .end = place + 1}, .ends = ends});
  problem.pair_count += ends.size();
}

void add_arrivals(const Stop& stop, Problem& problem) {
  for (std::uint32_t stance = 0; stance < stop.stance_count(); ++stance) stop.add_arrival(stance, problem.ends);
}

void add_departures(const Stop& stop, Range ends, Problem& problem) {
  for (const Departure departure : stop.departures()) {
    stop.add_departure(departure, problem.starts);
    problem.departures.push_back(departure);
    add_search(problem, ends);
  }
}

// The best way into one stance.
struct Arrived {
  std::pair<std::uint64_t, double> turns_and_cost{0, kInfinity};
  Departure from;

  [[nodiscard]] bool exists() const { return turns_and_cost.second < kInfinity; }
  [[nodiscard]] bool beats(const Arrived& other) const {
    return exists() && (!other.exists() || turns_and_cost < other.turns_and_cost);
  }
};

// The stops of a route, without those that repeat the one before.
Steps list_stops(const Question& question, const Graph& graph, std::vector<Stop>& stops) {
  std::vector<std::int64_t> ids{question.starts.front().id};
  co_await in_steps(question.ends.size(), [&](std::size_t i) {
    if (question.ends[i] != ids.back()) ids.push_back(question.ends[i]);
  });
  stops.reserve(ids.size());
  Vertex start = stops.emplace_back(graph, question.points, ids.front()).vertex();
  co_await in_weighed_steps(ids.size() - 1, [&](std::size_t leg) {
    const std::int64_t id = ids[leg + 1];
    stops.push_back(leg + 2 == ids.size() ? Stop(graph, question.points, id) : Stop(graph, question.points, id, start));
    if (stops.back().vertex() != start) start = kNoVertex;
    return kStopWork;
  });
}

// A shortest path through the layers of stances. best[i] is for stop i.
Steps find_best_arrivals(std::span<const Stop> stops, const Graph& graph, Workers& workers,
                         std::vector<std::vector<Arrived>>& best) {
  Problem legs;
  legs.graph = graph;
  std::vector<std::uint32_t> stop_of_search;
  co_await in_weighed_steps(stops.size() - 1, [&](std::size_t leg) {
    const std::uint32_t first = legs.ends.size();
    add_arrivals(stops[leg + 1], legs);
    add_departures(stops[leg], {.begin = first, .end = legs.ends.size()}, legs);
    stop_of_search.resize(legs.searches.size(), static_cast<std::uint32_t>(leg));
    best.emplace_back(stops[leg + 1].stance_count());
    return kStopWork;
  });
  co_await legs.ends.index_edges();
  std::vector<double> costs;
  costs.reserve(legs.pair_count);
  const std::unique_ptr<Job> job = start_by_method(legs, workers, method_for(legs));
  co_await job->run<double>(kCostsPerStep,
                            [&](std::span<const double> some) { costs.insert(costs.end(), some.begin(), some.end()); });

  auto cost = costs.begin();
  co_await in_steps(legs.searches.size(), [&](std::size_t search) {
    const Departure from = legs.departures[search];
    const auto [turns, spent] = best[stop_of_search[search]][from.stance].turns_and_cost;
    for (Arrived& known : best[stop_of_search[search] + 1]) {
      const Arrived offer{
          .turns_and_cost = {turns + (from.turns_around && forbids_u_turns(graph) ? 1 : 0), spent + *cost++},
          .from = from};
      if (offer.beats(known)) known = offer;
    }
  });
}

Steps take_costs(Job& job, std::span<double> missing) {
  while (!missing.empty()) {
    const StepResult step = job.step({reinterpret_cast<std::uint8_t*>(missing.data()), missing.size_bytes()});
    missing = missing.subspan(step.written_bytes / sizeof(double));
    if (step.finished && !missing.empty()) throw Input::malformed();
    if (!missing.empty()) co_await next_step();
  }
}

Steps fold_departures(Output& output, const Problem* problem, std::unique_ptr<Job> job) {
  co_await output.deliver<std::int64_t>(problem->stance_counts);
  const std::span<const Departure> departures = problem->departures;
  const bool is_forbidden = forbids_u_turns(problem->graph);
  output.expect_work(static_cast<double>(departures.size()));
  std::vector<double> row(problem->ends.size());
  std::vector<double> turned(row.size());
  for (std::size_t next = 1; next <= departures.size(); ++next) {
    co_await take_costs(*job, row);
    if (next < departures.size() && departures[next].turns_around) {
      co_await take_costs(*job, turned);
      for (std::size_t i = 0; i < row.size(); ++i) {
        if (turned[i] < row[i] && (!is_forbidden || row[i] == kInfinity))
          row[i] = is_forbidden ? -turned[i] : turned[i];
      }
      ++next;
    }
    output.set_work_done(static_cast<double>(next));
    co_await output.deliver<double>(row);
  }
}

}  // namespace

Steps choose_legs(const Question& question, Workers& workers, Problem& problem) {
  if (question.starts.empty()) co_return;
  std::vector<Stop> stops;
  co_await list_stops(question, problem.graph, stops);
  if (!stops.front().is_known()) co_return;
  std::vector<std::vector<Arrived>> best{{{.turns_and_cost = {0, 0}, .from = {}}}};
  co_await find_best_arrivals(stops, problem.graph, workers, best);

  while (std::ranges::none_of(best.back(), &Arrived::exists)) best.pop_back();
  std::vector<std::uint32_t> stances(best.size());
  stances.back() =
      static_cast<std::uint32_t>(std::ranges::find_if(best.back(), &Arrived::exists) - best.back().begin());
  for (std::size_t stop = best.size(); stop-- > 1;) stances[stop - 1] = best[stop][stances[stop]].from.stance;

  std::size_t stop = 0;
  co_await in_weighed_steps(question.ends.size(), [&](std::size_t leg) {
    const std::int64_t id = question.starts[leg].id;
    if (id != question.ends[leg]) ++stop;
    if (stop >= best.size()) return kStopWork;
    if (id == question.ends[leg]) {
      problem.starts.add(problem.graph, question.points, id, Direction::forward);
      problem.ends.add(problem.graph, question.points, id, Direction::backward);
    } else {
      stops[stop - 1].add_departure(best[stop][stances[stop]].from, problem.starts);
      stops[stop].add_arrival(stances[stop], problem.ends);
    }
    add_search(problem, {.begin = problem.ends.size() - 1, .end = problem.ends.size()});
    return kStopWork;
  });
}

Steps list_all_legs(const Question& question, Problem& problem) {
  if (question.starts.empty() || question.starts.size() != question.ends.size()) throw Input::malformed();
  const Stop first(problem.graph, question.points, question.starts.back().id);
  const Stop last(problem.graph, question.points, question.ends.back());
  std::vector<Stop> stops;
  const auto count = [&](const Stop& stop) {
    problem.stance_counts.push_back(stop.is_known() ? std::int64_t{stop.stance_count()} : kUnknownStop);
  };
  co_await in_weighed_steps(question.ends.size() - 1, [&](std::size_t i) {
    count(stops.emplace_back(problem.graph, question.points, question.ends[i], first.vertex()));
    add_arrivals(stops.back(), problem);
    return kStopWork;
  });
  count(first);
  count(last);
  add_arrivals(last, problem);
  stops.push_back(first);
  co_await in_weighed_steps(stops.size(), [&](std::size_t i) {
    add_departures(stops[i], problem.ends.all(), problem);
    return kStopWork;
  });
  co_await problem.ends.index_edges();
}

std::unique_ptr<Job> as_costs_of_tour(const Problem& problem, std::unique_ptr<Job> job) {
  return job && !problem.stance_counts.empty() ? Job::of(fold_departures, &problem, std::move(job)) : std::move(job);
}

}  // namespace minima::paths
