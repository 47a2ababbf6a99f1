#include "core/vectors/cpu_scanner.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/machine.hpp"
#include "core/neighbors.hpp"
#include "core/vectors/sums.hpp"
#include "core/vectors/tiles.hpp"

namespace minima::vectors {
namespace {

// The target time of a step. If the filter rules out nothing, a step takes some ten times as long.
constexpr double kStepMs = 8;
constexpr std::uint32_t kMostStripRows = 1024;
constexpr std::uint32_t kMostStripComponents = 1 << 21;
constexpr std::uint32_t kMostBlockPairs = 1 << 22;  // bounds memory, since all of them may be selected
// A pair of short vectors that passes the filter costs far more than its components, so their number bounds a step too.
constexpr double kMostPairsPerThread = 1 << 20;
// This size keeps a task's columns in the L2 cache while it goes through the panels of rows.
constexpr std::uint32_t kTaskComponents = 24 << 10;
constexpr std::uint32_t kMostTaskColumns = 32 * kColumnGroup;
constexpr std::uint32_t kLeastTasksPerThread = 4;

std::uint32_t task_columns(const Search& search) {
  return std::min(round_up(divide_up(kTaskComponents, search.dimensions), kColumnGroup), kMostTaskColumns);
}

class CpuScanner final : public Scanner {
 public:
  CpuScanner(const Search& search, const Cuts& cuts, Workers& workers)
      : search_(search),
        workers_(&workers),
        center_(center_of(search)),
        preparation_{.search = &search_, .filter = Filter(search, Precision::float32), .center = center_},
        terms_(divide_up(std::min(cuts.strip_rows, search.a.size()), kPanelRows)),
        components_(terms_.size() * search.dimensions),
        heap_locks_(terms_.size() * kPanelRows) {}

  Steps load_strip(Range rows) override {
    strip_ = rows;
    workers_->run(divide_up(rows.size(), kPanelRows),
                  [&](std::size_t panel) { pack_panels(preparation_, panels(panel, 1)); });
    if (search_.options.keeps_heaps()) {
      matches_.assign(std::size_t{rows.size()} * search_.options.k, no_neighbor<Match>());
    }
    return {};
  }

  Steps load_slab(Range /*columns*/) override { return {}; }

  // Tasks divide the columns, and the rows too if the columns alone give too few tasks.
  std::size_t scan(Range /*rows*/, Range columns) override {
    const bool selects = !search_.options.keeps_heaps();
    if (selects) matches_.clear();
    const std::uint32_t width = task_columns(search_);
    const std::uint32_t across = divide_up(columns.size(), width);
    const std::uint32_t panel_count = divide_up(strip_.size(), kPanelRows);
    const std::uint32_t height = divide_up(panel_count, divide_up(kLeastTasksPerThread * workers_->count(), across));
    workers_->run(std::size_t{across} * divide_up(panel_count, height), [&](std::size_t task) {
      const Panels rows = panels(task / across * height, height);
      const Range own = columns.piece(columns.begin + (static_cast<std::uint32_t>(task % across) * width), width);
      if (selects) {
        select_pairs(rows, own);
      } else {
        filter_pairs(preparation_, rows, own, [this](std::uint32_t a, std::uint32_t b) { offer_to_heap(match(a, b)); });
      }
    });
    return selects ? matches_.size() : 0;
  }

  void read(std::size_t first, std::span<Match> out) override {
    std::ranges::copy(std::span(matches_).subspan(first, out.size()), out.begin());
  }

 private:
  Panels panels(std::size_t first, std::uint32_t most) {
    return {.rows = strip_.piece(strip_.begin + (static_cast<std::uint32_t>(first) * kPanelRows), most * kPanelRows),
            .components = std::span(components_).subspan(first * search_.dimensions),
            .terms = std::span(terms_).subspan(first)};
  }

  [[nodiscard]] Match match(std::uint32_t a, std::uint32_t b) const {
    const Metric metric = search_.options.metric;
    return {.distance = sums_of(metric, search_.vector_a(a), search_.vector_b(b)).distance(metric), .a = a, .b = b};
  }

  void select_pairs(const Panels& rows, Range columns) {
    std::vector<Match> selected;
    filter_pairs(preparation_, rows, columns, [&](std::uint32_t a, std::uint32_t b) {
      if (const Match found = match(a, b); found.distance <= search_.options.max_distance) selected.push_back(found);
    });
    const std::scoped_lock lock(selection_lock_);
    matches_.insert(matches_.end(), selected.begin(), selected.end());
  }

  void offer_to_heap(const Match& found) {
    const std::uint32_t row = found.a - strip_.begin;
    const NeighborHeap heap(matches_.data(), row, search_.options.k, search_.options.max_distance);
    const std::scoped_lock lock(heap_locks_[row]);
    if (!heap.admits(found.distance, found.b)) return;
    heap.insert(found);
    terms_[row / kPanelRows].limit[row % kPanelRows].store(preparation_.filter.limit(heap.reach()),
                                                           std::memory_order_relaxed);
  }

  Search search_;
  Workers* workers_;
  std::vector<double> center_;
  Preparation preparation_;
  Range strip_{};
  std::vector<PanelTerms> terms_;
  std::vector<PanelComponents> components_;
  std::vector<Match> matches_;  // the selected pairs, or the heaps
  std::vector<std::mutex> heap_locks_;
  std::mutex selection_lock_;
};

}  // namespace

Cuts cpu_cuts(const Search& search, std::uint32_t threads) {
  const std::uint32_t rows = round_up(
      std::clamp(search.a.size(), 1U, std::min(kMostStripComponents / search.dimensions, kMostStripRows)), kPanelRows);
  const double pairs =
      threads *
      std::min(machine::kVectorCostPerThreadMs * kStepMs / (search.dimensions + kPairOverhead), kMostPairsPerThread);
  const auto columns = static_cast<std::uint32_t>(std::min<double>(pairs, kMostBlockPairs) / rows);
  return {.strip_rows = rows,
          .slab_columns = kMaxCorpusRows,
          .block_rows = rows,
          .block_columns = round_up(std::max(columns, 1U), threads * task_columns(search))};
}

std::unique_ptr<Scanner> make_cpu_scanner(const Search& search, const Cuts& cuts, Workers& workers) {
  return std::make_unique<CpuScanner>(search, cuts, workers);
}

}  // namespace minima::vectors
