// The matrix profile on the CPU. A thread takes a patch, in strips of columns that stay in the L1 cache while all rows
// pass. The running sums that leave one strip enter the next. Candidates wait in a list, where later candidates rule
// most of them out before their exact distance is computed.
#include <algorithm>
#include <array>
#include <limits>
#include <mutex>
#include <utility>
#include <vector>

#include "core/series/scanner.hpp"
#include "core/series/simd.hpp"

namespace minima::series {
namespace {

constexpr std::uint32_t kStripColumns = 512;
constexpr std::uint32_t kUsualPatchWindows = 4096;
constexpr std::size_t kMostCandidates = 1 << 14;

// The ceilings and nearest neighbours so far of some consecutive windows, from `first` on.
struct Known {
  std::uint32_t first = 0;
  std::vector<double> ceilings;
  std::vector<Nearest> nearest;

  [[nodiscard]] bool may_gain(std::uint32_t window, std::uint32_t other, double floor) const {
    return floor <= ceilings[window - first] && !nearest[window - first].is_final_from(other);
  }
  void lower_ceiling(std::uint32_t window, double ceiling) {
    ceilings[window - first] = std::min(ceilings[window - first], ceiling);
  }

  // Keeps `found` if it beats the window's neighbour. `others` are the windows that this one may still be compared
  // with. If none of them can win any more, the ceiling is set to rule out every pair.
  void offer(std::uint32_t window, Nearest found, Range others) {
    Nearest& own = nearest[window - first];
    if (found.beats(own)) own = found;
    if (own.is_final_from(others.begin)) ceilings[window - first] = -kInfinity;
  }
};

// The ceilings and neighbours of the whole profile. Each patch copies its part, and merges it back when it is done.
class SharedKnown {
 public:
  explicit SharedKnown(std::span<Nearest> nearest) : nearest_(nearest) {}
  Steps make_room() {
    ceilings_.reserve(nearest_.size());
    return in_steps(nearest_.size(), [this](std::size_t /*i*/) { ceilings_.push_back(kInfinity); });
  }

  Known copy(Range windows, Range others) {
    const std::scoped_lock lock(mutex_);
    Known known{.first = windows.begin,
                .ceilings = {ceilings_.begin() + windows.begin, ceilings_.begin() + windows.end},
                .nearest = {nearest_.begin() + windows.begin, nearest_.begin() + windows.end}};
    for (std::uint32_t window = windows.begin; window < windows.end; ++window) known.offer(window, {}, others);
    return known;
  }

  void add(const Known& known) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t i = 0, window = known.first; i < known.nearest.size(); ++i, ++window) {
      if (known.nearest[i].beats(nearest_[window])) nearest_[window] = known.nearest[i];
      ceilings_[window] = std::min(ceilings_[window], std::max(known.ceilings[i], 0.0));
    }
  }

 private:
  std::mutex mutex_;
  std::span<Nearest> nearest_;
  std::vector<double> ceilings_;
};

class PatchScan {
 public:
  // In a join with another series only the rows need neighbours, so the columns get ceilings that rule out every pair.
  // NOLINTNEXTLINE(*-member-init): filling the strip's arrays would take longer than a short series does
  PatchScan(const Join& join, const Patch& patch, SharedKnown& shared)
      : join_(join),
        patch_(patch),
        rows_(shared.copy(patch.rows, patch.columns)),
        edge_(patch.rows.size()),
        sums_(edge_.size() + kStripColumns + kStripLanes) {
    if (join.is_self) {
      columns_ = shared.copy(patch.columns, patch.rows);
    } else {
      columns_ = {
          .first = patch.columns.begin, .ceilings = std::vector(patch.columns.size(), -kInfinity), .nearest = {}};
    }
    columns_.ceilings.resize(patch.columns.size() + kStripLanes);
  }

  Steps run(SharedKnown& shared) {
    co_await in_weighed_steps(edge_.size(), [&](std::size_t i) {
      edge_[i] = pair_sum(join_, patch_.rows.begin + static_cast<std::uint32_t>(i), patch_.columns.begin);
      return std::size_t{join_.size} / 4;
    });
    for (Range strip = patch_.columns.piece(patch_.columns.begin, kStripColumns); !strip.empty();
         strip = patch_.columns.piece(strip.end, kStripColumns)) {
      co_await scan_strip(strip);
    }
    co_await settle();
    shared.add(rows_);
    shared.add(columns_);
  }

 private:
  Strip lay_out(Range columns) {
    for (std::uint32_t i = 0; i < round_up(columns.size(), kStripLanes); ++i) {
      const Terms terms = i < columns.size() ? join_.columns.terms[columns.begin + i]
                                             : Terms{0, 0, std::numeric_limits<double>::quiet_NaN()};
      x_[i] = terms.x;
      y_[i] = terms.y;
      weights_[i] = terms.weight;
    }
    return {.x = x_.data(),
            .y = y_.data(),
            .weights = weights_.data(),
            .ceilings = &columns_.ceilings[columns.begin - columns_.first],
            .count = columns.size()};
  }

  // A diagonal's running sum keeps its index in sums_, so each row's sums begin one index before those of the row
  // above. For the patch's first strip, edge_[i] is the first sum of row i. For a later strip, it is the last sum of
  // row i - 1 in the strip before.
  Steps scan_strip(Range columns) {
    const Strip strip = lay_out(columns);
    double* const top = &sums_[edge_.size()];
    co_await in_weighed_steps(columns.size(), [&](std::size_t i) {
      top[i] = pair_sum(join_, patch_.rows.begin, columns.begin + static_cast<std::uint32_t>(i));
      return std::size_t{join_.size} / 4;
    });
    const std::uint32_t fresh = columns.begin == patch_.columns.begin ? 1 : 0;
    for (std::uint32_t i = 0; i < edge_.size(); ++i) {
      double* const sums = top - i;
      if (i > 0) sums[0] = std::exchange(edge_[i], sums[columns.size()]);
      const std::uint32_t row = patch_.rows.begin + i;
      const StripRow own{.terms = join_.rows.terms[row],
                         .ceiling = rows_.ceilings[i],
                         .tolerance = patch_.tolerance,
                         .fresh = i == 0 ? columns.size() : fresh,
                         .sums = sums};
      const std::uint32_t count = scan_row(join_.normalized, strip, own, found_.data(), floors_.data());
      for (std::uint32_t hit = 0; hit < count; ++hit)
        note({.row = row, .column = columns.begin + found_[hit], .floor = floors_[hit]});
      if (candidates_.size() >= kMostCandidates) co_await settle();
      if (i % 1024 == 1023) co_await next_step();
    }
  }

  [[nodiscard]] bool may_gain(const Candidate& pair) const {
    return rows_.may_gain(pair.row, pair.column, pair.floor) ||
           (join_.is_self && columns_.may_gain(pair.column, pair.row, pair.floor));
  }

  void note(const Candidate& pair) {
    if (!join_.compares(pair.row, pair.column) || !may_gain(pair)) return;
    candidates_.push_back(pair);
    rows_.lower_ceiling(pair.row, pair.floor + (2 * patch_.tolerance));
    columns_.lower_ceiling(pair.column, pair.floor + (2 * patch_.tolerance));
  }

  Steps settle() {
    co_await in_weighed_steps(candidates_.size(), [&](std::size_t i) -> std::size_t {
      const Candidate& pair = candidates_[i];
      if (!may_gain(pair)) return 1;
      const double distance = pair_distance(join_, pair.row, pair.column);
      rows_.offer(pair.row, {.distance = distance, .window = pair.column}, patch_.columns);
      if (join_.is_self) columns_.offer(pair.column, {.distance = distance, .window = pair.row}, patch_.rows);
      return join_.size / 2;
    });
    candidates_.clear();
  }

  alignas(64) std::array<double, kStripColumns> x_;
  alignas(64) std::array<double, kStripColumns> y_;
  alignas(64) std::array<double, kStripColumns> weights_;
  std::array<std::uint32_t, kStripColumns + 1> found_;
  std::array<double, kStripColumns + 1> floors_;
  Join join_;
  Patch patch_;
  Known rows_;
  Known columns_;
  std::vector<double> edge_;
  std::vector<double> sums_;
  std::vector<Candidate> candidates_;
};

Steps scan_patch(Join join, Patch patch, SharedKnown& shared) {
  const auto scan = std::make_unique<PatchScan>(join, patch, shared);
  co_await scan->run(shared);
}

class CpuScanner final : public Scanner {
 public:
  CpuScanner(Workers& workers, std::uint32_t patch_windows) : workers_(&workers), patch_windows_(patch_windows) {}

  // Starting a patch's running sums takes `size` operations for each row and each column, so large windows need large
  // patches.
  Steps find_nearest(const Sides& sides, std::span<Nearest> nearest, Output& output) override {
    constexpr std::size_t kPatchesPerThread = 64;
    const std::uint32_t for_all_threads = std::max(sides.rows.count() / (2 * workers_->count()), kStripColumns);
    const std::uint32_t most = std::max(std::min(kUsualPatchWindows, for_all_threads), 4 * sides.options.size);
    Patches patches;
    co_await patches.cut(sides, patch_windows_ != 0 ? patch_windows_ : most);
    SharedKnown shared(nearest);
    co_await shared.make_room();
    for (std::vector<Patch> some;; some.clear()) {
      for (std::optional<Patch> patch; some.size() < kPatchesPerThread * workers_->count() && (patch = patches.next());)
        some.push_back(*patch);
      if (some.empty()) co_return;
      co_await in_parallel(*workers_, some.size(),
                           [&](std::size_t i) { return scan_patch(sides.join(), some[i], shared); });
      output.set_work_done(std::min(patches.pairs_handed_out(), output.progress().total));
      co_await next_step();
    }
  }

 private:
  Workers* workers_;
  std::uint32_t patch_windows_;
};

class CpuMatcher final : public Matcher {
 public:
  explicit CpuMatcher(Workers& workers) : workers_(&workers) {}

  Steps find_distances(const Question& question, std::span<double> distances, Output& output) override {
    const Window pattern = pattern_of(question);
    std::mutex mutex;
    co_await for_each_run(
        *workers_, static_cast<std::uint32_t>(distances.size()), question.options.size, [&](Range run) {
          series::find_distances(pattern, question.series.data(), question.options, run, distances.data());
          const std::scoped_lock lock(mutex);
          output.count_work(run.size());
        });
  }

 private:
  Workers* workers_;
};

}  // namespace

std::unique_ptr<Job> start_on_cpu(const Question& question, Workers& workers, std::uint32_t patch_windows) {
  if (question.options.goal == Goal::matches) return start_matches(question, std::make_unique<CpuMatcher>(workers));
  return start_profile(question, workers, std::make_unique<CpuScanner>(workers, patch_windows));
}

}  // namespace minima::series
