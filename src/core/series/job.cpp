// The part of a series job that all devices share. It turns the nearest neighbours or the distances that a device has
// found into the records of each Goal.
#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "core/series/ranking.hpp"
#include "core/series/scanner.hpp"
#include "core/series/simd.hpp"

namespace minima::series {
namespace {

// With normalizing, the filter leaves flat windows out, so their pairs are offered here. A flat window is at distance 0
// from every flat window, and at one fixed distance from all others. Ties go to the earliest window, so only the
// earliest that a row may be compared with needs to be offered.
Steps offer_flat_windows(const Sides& sides, std::span<Nearest> nearest) {
  const Windows& columns = sides.columns();
  if (!sides.rows.has_flat && !columns.has_flat) co_return;
  std::vector<std::uint32_t> flat;
  std::vector<std::uint32_t> whole;  // without a gap
  co_await in_steps(columns.count(), [&](std::size_t i) {
    if (columns.scales[i].inverse == 0) flat.push_back(static_cast<std::uint32_t>(i));
    if (!columns.has_gap(static_cast<std::uint32_t>(i))) whole.push_back(static_cast<std::uint32_t>(i));
  });
  const Join join = sides.join();
  const auto offer_first = [&](std::uint32_t row, std::span<const std::uint32_t> windows) {
    auto first = windows.begin();
    if (first != windows.end() && !join.compares(*first, row)) {
      first = std::ranges::partition_point(windows, [&](std::uint32_t column) { return !join.compares(row, column); });
    }
    if (first == windows.end()) return;
    const Nearest found{.distance = pair_distance(join, row, *first), .window = *first};
    if (found.beats(nearest[row])) nearest[row] = found;
  };
  co_await in_steps(nearest.size(), [&](std::size_t i) {
    const auto row = static_cast<std::uint32_t>(i);
    if (!sides.rows.has_gap(row)) offer_first(row, flat);
    if (sides.rows.scales[row].inverse == 0) offer_first(row, whole);
  });
}

// Finds a window's nearest neighbour by brute force, among the windows whose key is still finite.
Steps find_nearest_left(const Sides& sides, std::uint32_t row, std::span<const double> keys, Workers& workers,
                        Nearest& nearest) {
  const Join join = sides.join();
  std::mutex mutex;
  nearest = {};
  co_await for_each_run(workers, sides.rows.count(), join.size, [&](Range run) {
    Nearest best;
    for (std::uint32_t other = run.begin; other < run.end && best.distance > 0; ++other) {
      if (keys[other] == kInfinity || !join.compares(std::min(row, other), std::max(row, other))) continue;
      if (const double distance = pair_distance(join, row, other); distance < best.distance)
        best = {.distance = distance, .window = other};
    }
    const std::scoped_lock lock(mutex);
    if (best.beats(nearest)) nearest = best;
  });
}

Steps put(Output& output, Match match) {
  std::span<Match> room;
  while ((room = output.claim<Match>(1)).empty()) co_await next_step();
  room.front() = match;
}

// Writes the top k motifs or discords. Both windows of a motif must not have been dropped yet. So a window whose
// neighbour has been dropped searches for a new one when its turn comes.
Steps rank_profile(Output& output, const Sides& sides, std::span<Nearest> nearest, Workers& workers) {
  const bool wants_motifs = sides.options.goal == Goal::motifs;
  std::vector<double> keys;
  keys.reserve(nearest.size());
  co_await in_steps(nearest.size(), [&](std::size_t i) {
    keys.push_back(wants_motifs || nearest[i].window == kNoWindow ? nearest[i].distance : -nearest[i].distance);
  });
  Ranking ranking(keys);
  co_await ranking.build();
  std::optional<std::uint32_t> best;
  for (std::uint32_t taken = 0; taken < sides.options.k && (best = ranking.best());) {
    Nearest& own = nearest[*best];
    if (wants_motifs && keys[own.window] == kInfinity) {
      co_await find_nearest_left(sides, *best, keys, workers, own);
      keys[*best] = own.distance;
      co_await next_step();
      continue;
    }
    co_await put(output, {.start = *best, .nearest = own.window, .distance = own.distance});
    ranking.drop_around(*best, exclusion_for(sides.options.size));
    if (wants_motifs) ranking.drop_around(own.window, exclusion_for(sides.options.size));
    if (++taken % 1024 == 0) co_await next_step();
  }
}

Steps find_profile(Output& output, Question question, Workers* workers, std::unique_ptr<Scanner> scanner) {
  output.expect_work(pair_count(question));
  Sides sides{.options = question.options, .rows = {}, .other = std::nullopt};
  co_await prepare_windows(question.series, question.options, *workers, sides.rows);
  if (question.other) co_await prepare_windows(*question.other, question.options, *workers, sides.other.emplace());
  std::vector<Nearest> nearest;
  co_await grow_in_steps(nearest, sides.rows.count());
  if (question.options.normalized) co_await offer_flat_windows(sides, nearest);
  co_await scanner->find_nearest(sides, nearest, output);
  scanner.reset();

  if (question.options.goal != Goal::profile) {
    co_await rank_profile(output, sides, nearest, *workers);
    co_return;
  }
  co_await output.deliver<Match>(nearest.size(), [&](std::size_t first, std::span<Match> matches) {
    for (Match& match : matches) {
      match = {.start = static_cast<std::uint32_t>(first),
               .nearest = nearest[first].window,
               .distance = nearest[first].distance};
      ++first;
    }
  });
}

Steps find_matches(Output& output, Question question, std::unique_ptr<Matcher> matcher) {
  std::vector<double> distances;
  co_await grow_in_steps(distances, question.windows_in(question.series));
  output.expect_work(static_cast<double>(distances.size()));
  co_await matcher->find_distances(question, distances, output);
  matcher.reset();
  Ranking ranking(distances);
  co_await ranking.build();
  std::optional<std::uint32_t> best;
  for (std::uint32_t taken = 0;
       taken < question.options.k && (best = ranking.best()) && distances[*best] <= question.options.max_distance;) {
    co_await put(output, {.start = *best, .nearest = kNoWindow, .distance = distances[*best]});
    ranking.drop_around(*best, exclusion_for(question.options.size));
    if (++taken % 1024 == 0) co_await next_step();
  }
}

}  // namespace

std::unique_ptr<Job> start_profile(const Question& question, Workers& workers, std::unique_ptr<Scanner> scanner) {
  return Output::job_of(find_profile, question, &workers, std::move(scanner));
}

std::unique_ptr<Job> start_matches(const Question& question, std::unique_ptr<Matcher> matcher) {
  return Output::job_of(find_matches, question, std::move(matcher));
}

}  // namespace minima::series
