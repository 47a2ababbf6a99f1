#include "core/slices/cpu_filter.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>

#include "core/bytes.hpp"
#include "core/slices/methods.hpp"

namespace minima::slices {
namespace {

// These sizes keep a task's rows in the L2 cache, and its time at about a millisecond.
constexpr std::uint32_t kRowBytesPerTask = 1 << 17;
constexpr std::uint32_t kMostRowsPerTask = 2048;
constexpr std::uint32_t kComparedBytesPerTask = 1 << 25;
constexpr std::uint32_t kLeastColumnsPerTask = 64;
constexpr std::uint32_t kMostColumnsPerTask = 8192;
constexpr std::uint32_t kLookupsPerTask = 1024;
constexpr std::size_t kSurvivorsPerTask = 512;

// Cuts the runs of some vectors into lists of `size` runs. The last list may be shorter.
std::vector<simd::RunList> cut_runs(const Corpus& corpus, Range vectors, Slicing slicing, Runs runs,
                                    std::uint32_t size) {
  std::vector<simd::RunList> lists;
  for (std::uint32_t vector = vectors.begin; vector < vectors.end; ++vector) {
    const std::uint32_t count = runs.count_in(slicing.slices_in(corpus.length(vector)));
    for (std::uint32_t done = 0; done < count;) {
      if (lists.empty() || lists.back().count == size) {
        lists.push_back({.vectors = {vector, vector}, .first = done, .count = 0});
      }
      const std::uint32_t more = std::min(count - done, size - lists.back().count);
      lists.back().vectors.end = vector + 1;
      lists.back().count += more;
      done += more;
    }
  }
  return lists;
}

// Keeps only the closest match of each pair of vectors.
void keep_closest(std::vector<Match>& matches) {
  std::ranges::sort(matches, {}, [](const Match& match) { return std::tie(match.a, match.b, match); });
  const auto repeats = std::ranges::unique(matches, {}, [](const Match& match) { return std::tie(match.a, match.b); });
  matches.erase(repeats.begin(), repeats.end());
}

}  // namespace

// No survivor is summed before all are listed, so a block that is given up has cost little.
bool CpuFilter::run(const Block& block, const Filter& filter, std::vector<Match>& matches) {
  survivors_.restart(filter);
  if (filter.joins) {
    join(block, filter);
  } else {
    compare_runs(block, filter);
  }
  return !survivors_.is_given_up() && verify(filter, matches);
}

void CpuFilter::compare_runs(const Block& block, const Filter& filter) {
  const Slicing slicing = search_.options.slicing;
  const std::uint32_t bytes = round_up(filter.a.compared_bytes(), 8U);
  std::vector<simd::RunList> rows =
      cut_runs(search_.a, block.a, slicing, filter.a, std::clamp(kRowBytesPerTask / bytes, 16U, kMostRowsPerTask));
  if (rows.empty()) return;
  const std::uint32_t width = round_up(kComparedBytesPerTask / bytes / rows.front().count, kLeastColumnsPerTask);
  std::vector<simd::RunList> columns =
      cut_runs(search_.b, block.b, slicing, filter.b, std::clamp(width, kLeastColumnsPerTask, kMostColumnsPerTask));
  workers_->run(filter.a.are_coded() ? rows.size() + columns.size() : 0, [&](std::size_t task) {
    if (task < rows.size()) simd::code_means(search_.a, slicing, filter.a, Axis::rows, rows[task]);
    if (task >= rows.size()) simd::code_means(search_.b, slicing, filter.b, Axis::columns, columns[task - rows.size()]);
  });
  workers_->run(rows.size() * columns.size(), [&](std::size_t task) {
    const simd::RunList& own_rows = rows[task / columns.size()];
    const simd::RunList& own_columns = columns[task % columns.size()];
    if (survivors_.is_given_up() || !search_.counts(own_rows.vectors.begin, own_columns.vectors.end - 1)) return;
    simd::compare_runs(search_, filter, own_rows, own_columns, survivors_);
  });
}

void CpuFilter::join(const Block& block, const Filter& filter) {
  const Substrings substrings(search_.options, filter.limits.most_sum);
  tables_.resize(substrings.count());
  workers_->run(substrings.count(), [&](std::size_t substring) {
    tables_[substring].fill(search_, block.b, substrings, static_cast<std::uint32_t>(substring));
  });

  const std::size_t tasks_per_substring = divide_up(block.a.size(), kLookupsPerTask);
  workers_->run(substrings.count() * tasks_per_substring, [&](std::size_t task) {
    if (survivors_.is_given_up()) return;
    const auto first = static_cast<std::uint32_t>(block.a.begin + (task % tasks_per_substring * kLookupsPerTask));
    simd::look_up(search_, filter, substrings, tables_[task / tasks_per_substring],
                  block.a.piece(first, kLookupsPerTask), survivors_);
  });
}

bool CpuFilter::verify(const Filter& filter, std::vector<Match>& matches) {
  const std::span<const Survivor> all = survivors_.all();
  std::mutex mutex;
  matches.clear();
  workers_->run(divide_up(all.size(), kSurvivorsPerTask), [&](std::size_t task) {
    if (survivors_.is_given_up()) return;
    const std::size_t first = task * kSurvivorsPerTask;
    std::vector<Match> own =
        simd::verify(search_, filter, all.subspan(first, std::min(kSurvivorsPerTask, all.size() - first)));
    keep_closest(own);
    const std::scoped_lock lock(mutex);
    matches.insert(matches.end(), own.begin(), own.end());
    if (matches.size() > filter.most_matches) survivors_.give_up();
  });
  if (survivors_.is_given_up()) return false;
  keep_closest(matches);
  return true;
}

}  // namespace minima::slices
