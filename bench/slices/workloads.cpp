#include "slices/workloads.hpp"

#include <algorithm>
#include <set>

#include "core/slices/cpu_scanner.hpp"
#include "core/slices/job.hpp"
#include "core/slices/operation.hpp"
#include "core/slices/reference.hpp"
#include "core/slices/tuning.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "kernels/slices/operation.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using slices::Goal;
using slices::Match;

constexpr std::uint32_t kSampleRows = 16;

template <class Record>
std::vector<Record> solve_on_cpu(const slices::Search& search) {
  engine::PooledWorkers workers(0);
  return testing::drain<Record>(*start_job(search, slices::cpu_tuning(workers.count()),
                                           make_cpu_scanner(search, workers), {.workers = &workers}));
}

std::vector<Match> rows_of(const std::vector<Match>& sorted, std::uint32_t a) {
  const auto rows = std::ranges::equal_range(sorted, a, {}, &Match::a);
  return {rows.begin(), rows.end()};
}

}  // namespace

const testing::Vectors& Workload::vectors() {
  if (!vectors_) vectors_ = testing::Random(1).vectors(rows_, shortest_, longest_);
  return *vectors_;
}

slices::Search Workload::search(Goal goal) {
  slices::Options options{.goal = goal, .slicing = kSlicing, .k = kNeighbors};
  if (goal == Goal::pairs) options.max_distance = kThreshold;
  return slices::Search::within(options, vectors().corpus());
}

double Workload::useful_differences(std::uint32_t rows) {
  double slice_pairs = 0;
  double later_slices = 0;
  for (std::uint32_t a = rows_; a-- > 0;) {
    const double slices = kSlicing.slices_in(vectors().corpus().length(a));
    if (a < rows) slice_pairs += slices * later_slices;
    later_slices += slices;
  }
  return slice_pairs * kSlicing.size_bytes;
}

const std::vector<std::vector<Match>>& Workload::sample() {
  if (!sample_.empty()) return sample_;
  const testing::Vectors& all = vectors();
  sample_.resize(kSampleRows);
  engine::PooledWorkers(0).run(kSampleRows, [&](std::size_t i) {
    const auto row = static_cast<std::uint32_t>(i * (rows_ - 1) / (kSampleRows - 1));
    for (std::uint32_t other = 0; other < rows_; ++other) {
      if (other == row) continue;
      Match match =
          slices::reference::closest_slices(all[std::min(row, other)], all[std::max(row, other)], {.slicing = kSlicing})
              .value();
      if (other < row) match = match.mirrored();
      match.a = row;
      match.b = other;
      sample_[i].push_back(match);
    }
  });
  return sample_;
}

void Workload::check_sample(const std::vector<Match>& neighbors) {
  require(neighbors.size() == std::size_t{rows_} * kNeighbors, "the number of neighbors");
  for (const std::vector<Match>& row : sample()) {
    require(rows_of(neighbors, row.front().a) == slices::reference::neighbors(row, kNeighbors, false), "neighbors");
  }
}

const std::vector<Match>& Workload::neighbors() {
  if (!neighbors_.empty()) return neighbors_;
  std::vector<Match> found = solve_on_cpu<Match>(search(Goal::neighbors));
  check_sample(found);
  return neighbors_ = std::move(found);
}

const std::vector<float>& Workload::matrix() {
  if (!matrix_.empty()) return matrix_;
  std::vector<float> found = solve_on_cpu<float>(search(Goal::matrix));
  for (const std::vector<Match>& row : sample()) {
    for (const Match& match : row) {
      const auto [a, b] = std::minmax(match.a, match.b);
      require(found.at(slices::triangle_start(a, rows_) + b - a - 1) == static_cast<float>(match.distance),
              "the matrix");
    }
  }
  return matrix_ = std::move(found);
}

// Too few pairs pass for a sample of rows to say much, so the matrix vouches for their number and the reference for
// each of them.
const std::vector<Match>& Workload::pairs() {
  if (!pairs_.empty()) return pairs_;
  std::vector<Match> found = by_pair(solve_on_cpu<Match>(search(Goal::pairs)));
  require(std::ssize(found) == std::ranges::count_if(matrix(), [](float distance) { return distance <= kThreshold; }),
          "the number of pairs");
  for (const Match& match : found) {
    Match expected = slices::reference::closest_slices(vectors()[match.a], vectors()[match.b], {.slicing = kSlicing})
                         .value_or(Match{});
    expected.a = match.a;
    expected.b = match.b;
    require(match == expected, "a pair");
  }
  return pairs_ = std::move(found);
}

void check_some_neighbors(const slices::Search& search, const std::vector<Match>& neighbors) {
  require(neighbors.size() == std::size_t{search.a.size()} * search.options.k, "the number of neighbors");
  const auto match_by = [&](const auto& closest, std::uint32_t a, std::uint32_t b) {
    Match match = search.counts(a, b)
                      ? closest(search.a.vector(a), search.b.vector(b), search.options).value()
                      : closest(search.b.vector(b), search.a.vector(a), search.options).value().mirrored();
    match.a = a;
    match.b = b;
    return match;
  };
  const auto simd = [](Bytes a, Bytes b, slices::Options options) {
    options.goal = Goal::pairs;
    return slices::closest_slices(a, b, options, [] {});
  };

  engine::PooledWorkers workers(0);
  for (const std::uint32_t a : std::set{0U, search.a.size() / 3, search.a.size() - 1}) {
    std::vector<Match> row(search.b.size());
    workers.run(row.size(), [&](std::size_t b) { row[b] = match_by(simd, a, static_cast<std::uint32_t>(b)); });
    if (search.within_one_corpus) row.erase(row.begin() + a);
    row = slices::reference::neighbors(row, search.options.k, false);
    require(rows_of(neighbors, a) == row, "neighbors");
    workers.run(row.size(), [&](std::size_t i) {
      require(row[i] == match_by(slices::reference::closest_slices, a, row[i].b), "a neighbor");
    });
  }
}

slices::Tuning tuning_of(Device device, const Workers& workers) {
  if constexpr (gpu::kBuiltWithCuda) {
    if (device == Device::gpu) return slices::tuning_of_card();
  }
  return slices::cpu_tuning(workers.count());
}

std::unique_ptr<Job> start_loaded(const slices::Search& search, Device device, const slices::Tuning& tuning,
                                  Workers& workers) {
  if constexpr (gpu::kBuiltWithCuda) {
    if (device == Device::gpu) {
      auto scanner = make_gpu_scanner(search, tuning, workers);
      scanner->load().finish();
      return start_job(search, tuning, std::move(scanner), {.workers = &workers});
    }
  }
  return start_job(search, tuning, make_cpu_scanner(search, workers), {.workers = &workers});
}

void load_once(Workload& workload) {
  static std::set<Workload*> loaded;
  if (loaded.insert(&workload).second) testing::Session().create_table(workload.name(), workload.vectors());
}

Workload& uniform() {
  static Workload workload("uniform", 7'000, 4'000, 4'000);
  return workload;
}

Workload& mixed() {
  static Workload workload("mixed", 7'000, 500, 8'000);
  return workload;
}

Workload& large() {
  static Workload workload("large", 100'000, 4'000, 4'000);
  return workload;
}

}  // namespace minima::bench
