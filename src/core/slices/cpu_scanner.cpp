#include "core/slices/cpu_scanner.hpp"
#include "core/budget.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <numeric>
#include <optional>
#include <vector>

#include "core/slices/candidates.hpp"
#include "core/slices/cpu_filter.hpp"
#include "core/slices/methods.hpp"
#include "core/slices/tuning.hpp"
#include "core/stepwise.hpp"

namespace minima::slices {
namespace {

// Threads take a block in subblocks, which shrink as less of the block is left, so that all threads finish together. No
// subblock is so small that listing its slices takes most of its time, nor so large that its rows leave the L2 cache.
constexpr double kSubblocksAhead = 3;
constexpr double kLeastSubblockCost = 2e7;
constexpr double kMostSubblockCost = 4e8;

// Rows, or columns, that one task goes over after a scan.
constexpr std::uint32_t kLinesPerTask = 32;

void scan_with_simd(const Cells& cells, const PlannedBlock& subblock) {
  if (subblock.work.method == Method::tiles) simd::scan_tiles(cells, subblock.block);
  if (subblock.work.method == Method::diagonals) simd::scan_diagonals(cells, subblock.block);
  if (subblock.work.direct) simd::scan_direct(cells, subblock);
}

// Heaps that fit only by evicting residents must also leave room for a block's cells. Otherwise the search would be
// refused a moment later, with the residents gone.
void make_room_for_heaps(const Search& search, std::uint64_t heap_bytes, std::uint32_t threads) {
  if (heap_bytes <= host_budget().free_bytes()) return;
  const std::optional<PlannedBlock> first = Planner(search, cpu_tuning(threads), {whole_block(search)}).next();
  const Lease both(host_budget(), heap_bytes + (first ? first->block.cells() * sizeof(Grade) : 0));
}

class CpuScanner final : public Scanner {
 public:
  CpuScanner(const Search& search, Workers& workers)
      : workers_(&workers), cells_{.search = search, .block = {}, .grades = nullptr}, filter_(search, workers) {
    if (search.options.keeps_heaps()) heap_entries_ = std::size_t{search.a.size()} * search.options.k;
    make_room_for_heaps(search, heap_entries_ * sizeof(Match), workers.count());
    heaps_.reserve(heap_entries_);
  }

  Steps load() override { return grow_in_steps(heaps_, heap_entries_, no_neighbor<Match>()); }

  void scan(const PlannedBlock& planned) override {
    const Block& block = planned.block;
    if (grades_.size() < block.cells()) grades_.resize(block.cells());
    cells_.block = block;
    cells_.grades = grades_.data();
    for_each_line(block.a,
                  [&](std::uint32_t a) { std::fill_n(&cells_.at(a, block.b.begin), block.b.size(), kNoGrade); });

    if (planned.work.cost <= kLeastSubblockCost) {
      scan_with_simd(cells_, planned);
      return;
    }
    Planner planner(cells_.search, cpu_tuning(1), {block});
    double cost_left = planned.work.cost;
    const auto next_subblock = [&] {
      const std::scoped_lock lock(mutex_);
      planner.set_step_cost(std::clamp((cost_left + planner.added_cost()) / (workers_->count() * kSubblocksAhead),
                                       kLeastSubblockCost, kMostSubblockCost));
      const std::optional<PlannedBlock> subblock = planner.next();
      if (subblock) cost_left -= subblock->work.cost;
      return subblock;
    };
    workers_->run(workers_->count(), [&](std::size_t /*thread*/) {
      while (const auto subblock = next_subblock()) scan_subblock(*subblock);
    });
  }

  Grade first_grade() override { return grades_.front(); }

  bool filter(const Block& block, const Filter& filter, std::vector<Match>& matches) override {
    Filter own = filter;
    if (cells_.search.options.keeps_heaps()) own.limits.heaps = heaps_.data();
    return filter_.run(block, own, matches);
  }

  std::size_t select_pairs(std::span<const std::uint32_t> groups) override {
    const Block& block = cells_.block;
    selected_.resize(block.cells());
    const Grade bound = bound_for(cells_.search.options.max_distance);
    selected_before_.assign(block.a.size() + 1, 0);
    for_each_line(block.a, [&](std::uint32_t a) {
      const std::size_t row = a - block.a.begin;
      std::size_t count = 0;
      for (std::uint32_t b = block.b.begin; b < block.b.end; ++b) {
        if (cells_.at(a, b) > bound) continue;
        if (cells_.is_result(a, b, groups.empty() ? nullptr : groups.data()))
          selected_[(row * block.b.size()) + count++] = b;
      }
      selected_before_[row + 1] = count;
    });
    std::partial_sum(selected_before_.begin(), selected_before_.end(), selected_before_.begin());
    return selected_before_.back();
  }

  void read_pairs(std::size_t first, std::span<Match> out) override {
    const Block& block = cells_.block;
    std::uint32_t row = 0;
    for (std::size_t i = first; i < first + out.size(); ++i) {
      while (selected_before_[row + 1] <= i) ++row;
      const std::uint32_t b = selected_[(std::size_t{row} * block.b.size()) + i - selected_before_[row]];
      out[i - first] = cells_.match(block.a.begin + row, b);
    }
  }

  void keep_neighbors() override {
    offer_to_rows();
    if (cells_.search.within_one_corpus) offer_to_columns();
  }

  void offer(std::span<const Match> matches) override {
    const auto offer_to_a = [this](const Match& match) {
      const NeighborHeap heap = heap_of(cells_.search.options, heaps_.data(), match.a);
      if (heap.admits(match.distance, match.b)) heap.insert(match);
    };
    for (const Match& match : matches) {
      offer_to_a(match);
      if (cells_.search.within_one_corpus) offer_to_a(match.mirrored());
    }
  }

  std::vector<double> reaches(std::span<const std::uint32_t> vectors) override {
    std::vector<double> all(vectors.size());
    std::ranges::transform(vectors, all.begin(), [this](std::uint32_t a) {
      return heap_of(cells_.search.options, heaps_.data(), a).reach();
    });
    return all;
  }

  Reach reach(const Block& block) override {
    Reach all{.least = cells_.search.options.max_distance, .most = 0};
    for (const Range owners : {block.a, cells_.search.within_one_corpus ? block.b : Range{}}) {
      for (std::uint32_t owner = owners.begin; owner < owners.end; ++owner) {
        const double own = heap_of(cells_.search.options, heaps_.data(), owner).reach();
        all = {.least = std::min(all.least, own), .most = std::max(all.most, own)};
      }
    }
    return all;
  }

  void read_neighbors(std::size_t first, std::span<Match> out) override {
    std::ranges::copy(std::span(heaps_).subspan(first, out.size()), out.begin());
  }

  void store_distances(Range rows) override {
    distances_.resize(strip_size(rows, cells_.search.a.size()));
    const Strip strip{.rows = rows, .distances = distances_.data()};
    for_each_line(cells_.block.a, [&](std::uint32_t a) {
      for (std::uint32_t b = cells_.block.b.begin; b < cells_.block.b.end; ++b) strip.store(cells_, a, b);
    });
  }

  void read_distances(std::size_t first, std::span<float> out) override {
    std::ranges::copy(std::span(distances_).subspan(first, out.size()), out.begin());
  }

 private:
  template <class Visit>
  void for_each_task(Range lines, const Visit& visit) {
    workers_->run(divide_up(lines.size(), kLinesPerTask), [&](std::size_t task) {
      visit(lines.piece(lines.begin + (static_cast<std::uint32_t>(task) * kLinesPerTask), kLinesPerTask));
    });
  }

  template <class Visit>
  void for_each_line(Range lines, const Visit& visit) {
    for_each_task(lines, [&](Range some) {
      for (std::uint32_t line = some.begin; line < some.end; ++line) visit(line);
    });
  }

  // Each subblock has its cells to itself, except that the windows of one pair share a cell, and so need the lock.
  void scan_subblock(const PlannedBlock& subblock) {
    if (!subblock.block.has_windows()) {
      scan_with_simd(cells_, subblock);
      return;
    }
    Grade grade = kNoGrade;
    Cells own = cells_;
    own.block.a = subblock.block.a;
    own.block.b = subblock.block.b;
    own.grades = &grade;
    scan_with_simd(own, subblock);
    const std::scoped_lock lock(mutex_);
    Grade& cell = cells_.at(subblock.block.a.begin, subblock.block.b.begin);
    cell = std::min(cell, grade);
  }

  // An upper bound on the grades within `distance`, for pairs of any slice size. Testing it first spares most cells a
  // division.
  [[nodiscard]] Grade bound_for(double distance) const {
    const double sum = std::min<double>((distance * cells_.search.options.slicing.size_bytes) + 1, kUnbounded);
    return make_grade(static_cast<std::uint32_t>(sum), kUnbounded);
  }

  // Offers one cell to the owner's heap, and returns the new bound on the grades that the heap may admit.
  Grade offer_one(const Candidates& candidates, std::uint32_t owner, std::uint32_t other) {
    const NeighborHeap heap = heap_of(cells_.search.options, heaps_.data(), owner);
    if (heap.admits(candidates.distance(owner, other), other)) heap.insert(candidates.match(owner, other));
    return bound_for(heap.reach());
  }

  void offer_to_rows() {
    const Candidates candidates{.cells = cells_, .mirrored = false};
    for_each_line(cells_.block.a, [&](std::uint32_t a) {
      const Range columns = candidates.others(a);
      const Grade* const grades = &cells_.at(a, columns.begin);
      Grade bound = kNoGrade;
      for (std::uint32_t i = 0; i < columns.size(); ++i) {
        if (grades[i] <= bound) bound = offer_one(candidates, a, columns.begin + i);
      }
    });
  }

  // Like offer_to_rows(), this reads the cells in row-major order, so each task keeps a bound for each of its columns.
  void offer_to_columns() {
    const Candidates candidates{.cells = cells_, .mirrored = true};
    for_each_task(cells_.block.b, [&](Range columns) {
      std::array<Grade, kLinesPerTask> bounds{};
      bounds.fill(kNoGrade);
      const Range rows = candidates.others(columns.end - 1);
      for (std::uint32_t a = rows.begin; a < rows.end; ++a) {
        const Grade* const grades = &cells_.at(a, columns.begin);
        for (std::uint32_t i = 0; i < columns.size(); ++i) {
          if (grades[i] <= bounds[i] && a < columns.begin + i) bounds[i] = offer_one(candidates, columns.begin + i, a);
        }
      }
    });
  }

  Workers* workers_;
  Cells cells_;
  CpuFilter filter_;
  std::vector<Grade> grades_;
  std::mutex mutex_;                          // guards the planner of subblocks, and a cell that several share
  std::vector<std::uint32_t> selected_;       // each row's selected columns, at the start of that row
  std::vector<std::size_t> selected_before_;  // for each row, how many pairs the rows above it have selected
  std::size_t heap_entries_ = 0;
  std::vector<Match> heaps_;
  std::vector<float> distances_;
};

}  // namespace

std::unique_ptr<Scanner> make_cpu_scanner(const Search& search, Workers& workers) {
  return std::make_unique<CpuScanner>(search, workers);
}

}  // namespace minima::slices
