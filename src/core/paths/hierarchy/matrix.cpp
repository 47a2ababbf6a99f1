#include "core/paths/hierarchy/matrix.hpp"

#include <algorithm>
#include <utility>

#include "core/job.hpp"
#include "core/stepwise.hpp"

namespace minima::paths {
namespace {

constexpr std::uint32_t kMostStripStarts = 4096;
constexpr std::uint32_t kPlacesPerTask = 8;

Steps climb_all(const Places& all, Range taken, Workers& workers, Climbs& climbs) {
  const AccessLists places = all.lists(taken);
  climbs.clear();
  co_await in_weighed_steps(places.size(), [&](std::size_t i) {
    climbs.add(places[i]);
    return std::size_t{256};
  });
  co_await climbs.make_room();
  co_await tasks_in_steps(workers, divide_up(climbs.size(), kPlacesPerTask), [&](std::size_t task) {
    const Range some = Range{0, climbs.size()}.piece(static_cast<std::uint32_t>(task) * kPlacesPerTask, kPlacesPerTask);
    for (std::uint32_t place = some.begin; place < some.end; ++place) {
      climbs.climb(place);
      climbs.measure(place, all.spot(taken.begin + place));
    }
  });
}

Steps deliver_with_lengths(Output& output, const Problem& problem, const Multiplier& multiplier, Range strip) {
  const std::size_t width = problem.ends.size();
  std::vector<double> rows;
  co_await grow_in_steps(rows, 2 * width * strip.size());
  multiplier.read(0, rows);
  for (std::uint32_t i = 0; i < strip.size(); ++i) {
    const std::span<double> row = std::span(rows).subspan(2 * width * i, 2 * width);
    problem.take_direct_ways(strip.begin + i, problem.ends.all(), row.first(width), row.last(width));
  }
  co_await output.deliver<double>(rows);
}

Steps fill_matrix(Output& output, const Problem* problem, Workers* workers, std::unique_ptr<Multiplier> multiplier) {
  const std::uint32_t width = problem->ends.size();
  output.expect_work(problem->starts.size());
  Climbs ends(problem->graph, Direction::backward);
  co_await climb_all(problem->ends, problem->ends.all(), *workers, ends);
  co_await multiplier->take_ends(ends);

  Climbs starts(problem->graph, Direction::forward);
  const std::uint32_t height = strip_starts(*problem, multiplier->strip_costs());
  for (Range strip = problem->starts.all().piece(0, height); !strip.empty();
       strip = problem->starts.all().piece(strip.end, height)) {
    co_await climb_all(problem->starts, strip, *workers, starts);
    co_await multiplier->multiply(starts);
    const auto read = [&](std::size_t first, std::span<double> costs) {
      multiplier->read(first, costs);
      while (problem->starts.has_points() && !costs.empty()) {
        const Range some = problem->ends.all().piece(static_cast<std::uint32_t>(first % width),
                                                     static_cast<std::uint32_t>(costs.size()));
        problem->take_direct_ways(strip.begin + static_cast<std::uint32_t>(first / width), some, costs);
        first += some.size();
        costs = costs.subspan(some.size());
      }
    };
    if (problem->graph.lengths) {
      co_await deliver_with_lengths(output, *problem, *multiplier, strip);
    } else {
      co_await output.deliver<double>(std::size_t{strip.size()} * width, read);
    }
    output.set_work_done(strip.end);
  }
}

}  // namespace

std::uint32_t strip_starts(const Problem& problem, std::uint64_t strip_costs) {
  const std::uint64_t most = std::clamp(problem.starts.size(), 1U, kMostStripStarts);
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(strip_costs / std::max(problem.ends.size(), 1U), 1, most));
}

std::unique_ptr<Job> start_matrix(const Problem& problem, Workers& workers, std::unique_ptr<Multiplier> multiplier) {
  return Job::of(fill_matrix, &problem, &workers, std::move(multiplier));
}

}  // namespace minima::paths
