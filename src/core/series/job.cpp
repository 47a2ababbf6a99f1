// The part of a series job that all devices share. It turns the nearest neighbours or the distances that a device has
// found into the records of each Goal.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "core/series/pairs_left.hpp"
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
    if (columns.is_flat(i)) flat.push_back(static_cast<std::uint32_t>(i));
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
    if (sides.rows.is_flat(row)) offer_first(row, whole);
  });
}

Steps put(Output& output, Match match) {
  std::span<Match> room;
  while ((room = output.claim<Match>(1)).empty()) co_await next_step();
  room.front() = match;
}

// Writes the k motifs. A pair belongs to its earlier window, and a window's key is a lower bound on the distances of
// its pairs. When the least key is not that of a pair which is left, the keys of that window's block are raised.
Steps rank_motifs(Output& output, const Sides& sides, std::span<Nearest> nearest, Workers& workers) {
  std::vector<double> keys;
  keys.reserve(nearest.size());
  co_await in_steps(nearest.size(), [&](std::size_t i) { keys.push_back(nearest[i].distance); });
  Ranking ranking(keys);
  co_await ranking.build();
  PairsLeft left(sides, workers);
  std::optional<std::uint32_t> best;
  for (std::uint32_t taken = 0; taken < sides.options.k && (best = ranking.best());) {
    if (const Nearest own = nearest[*best]; own.distance == keys[*best] && left.has(own.window)) {
      co_await put(output, {.start = *best, .nearest = own.window, .distance = own.distance});
      for (const std::uint32_t window : {*best, own.window})
        left.drop(ranking.drop_around(window, exclusion_for(sides.options.size)));
      if (++taken % 1024 == 0) co_await next_step();
      continue;
    }
    std::optional<Nearest> found;
    co_await left.find_nearby(*best, keys[*best], found);
    if (found) {
      nearest[*best] = *found;
      keys[*best] = found->distance;
      co_await next_step();
      continue;
    }
    Match closest{};
    co_await left.find_closest(*best, closest);
    const Range block = left.block_of(*best);
    for (std::uint32_t window = block.begin; window < block.end; ++window) {
      const double least = window < closest.start ? std::nextafter(closest.distance, kInfinity) : closest.distance;
      keys[window] = std::max(keys[window], least);
    }
    if (closest.start != kNoWindow) nearest[closest.start] = {.distance = closest.distance, .window = closest.nearest};
    co_await next_step();
  }
}

Steps rank_discords(Output& output, Options options, std::span<const Nearest> nearest) {
  std::vector<double> keys;
  keys.reserve(nearest.size());
  co_await in_steps(nearest.size(), [&](std::size_t i) {
    keys.push_back(nearest[i].window == kNoWindow ? kInfinity : -nearest[i].distance);
  });
  Ranking ranking(keys);
  co_await ranking.build();
  std::optional<std::uint32_t> best;
  for (std::uint32_t taken = 0; taken < options.k && (best = ranking.best());) {
    co_await put(output, {.start = *best, .nearest = nearest[*best].window, .distance = nearest[*best].distance});
    ranking.drop_around(*best, exclusion_for(options.size));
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

  if (question.options.goal == Goal::motifs) co_await rank_motifs(output, sides, nearest, *workers);
  if (question.options.goal == Goal::discords) co_await rank_discords(output, question.options, nearest);
  if (question.options.goal != Goal::profile) co_return;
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
  return Job::of(find_profile, question, &workers, std::move(scanner));
}

std::unique_ptr<Job> start_matches(const Question& question, std::unique_ptr<Matcher> matcher) {
  return Job::of(find_matches, question, std::move(matcher));
}

}  // namespace minima::series
