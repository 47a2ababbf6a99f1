#include "core/index/nearest.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <vector>

#include "core/index/codes.hpp"
#include "core/slices/methods.hpp"
#include "core/stepwise.hpp"
#include "core/vectors/sums.hpp"

namespace minima::index {
namespace {

// The number of each segment's first block, followed by the total number of blocks.
std::vector<std::uint32_t> first_blocks(const Lookup& lookup) {
  std::vector<std::uint32_t> firsts{0};
  for (const LiveSegment& segment : lookup.segments()) firsts.push_back(firsts.back() + blocks_in(segment));
  return firsts;
}

// The exact distance from a row to the value. A hash of another length gets minus
// infinity and so comes first. If the query keeps that row, it then raises the distance function's own error.
class ExactDistance {
 public:
  explicit ExactDistance(const Lookup& lookup)
      : lookup_(&lookup), sum_(slices::simd::sum_function(slices::Metric::hamming)) {}

  double operator()(Bytes row) const {
    const Bytes value = lookup_->value;
    const Question& question = lookup_->question;
    if (row.size() != value.size()) return -std::numeric_limits<double>::infinity();
    if (question.measure == Measure::floats) {
      const double distance = vectors::sums_of(question.metric, {row}, {value}).distance(question.metric);
      return std::isnan(distance) ? question.null_distance() : distance;
    }
    double bits = 0;
    for (std::size_t done = 0; done < row.size(); done += slices::kMaxSliceBytes) {
      bits += sum_(&row[done], &value[done], std::min<std::size_t>(slices::kMaxSliceBytes, row.size() - done));
    }
    return bits;
  }

 private:
  const Lookup* lookup_;
  slices::simd::SumFunction sum_;
};

Range rows_of_block(const LiveSegment& segment, std::uint32_t block) {
  return Range{0, segment.values().corpus.size()}.piece(block * kBlockRows, kBlockRows);
}

// Float vectors are bounded from their codes. Hashes are no larger than codes would be, so a block's bound is simply
// the least of its exact distances.
class CpuBounder final : public Bounder {
 public:
  CpuBounder(const Lookup& lookup, Workers& workers) : lookup_(&lookup), workers_(&workers) {}

  Steps bound(std::span<float> blocks) override {
    const bool of_floats = lookup_->question.measure == Measure::floats;
    std::vector<float> components;
    const Probe probe = of_floats ? probe_for(lookup_->question, lookup_->value, components) : Probe();
    const auto blocks_per_task =
        static_cast<std::uint32_t>(divide_up<std::size_t>(1 << 16, lookup_->value.size() + 64));
    std::vector<Task> tasks;
    for (float* bounds = blocks.data(); const LiveSegment& segment : lookup_->segments()) {
      const auto codes = of_floats ? segment.shared->form<Codes>(segment.values()) : nullptr;
      if (codes) co_await codes->finish(*workers_);
      for (std::uint32_t first = 0; first < blocks_in(segment); first += blocks_per_task) {
        tasks.push_back({&segment, codes, Range{0, blocks_in(segment)}.piece(first, blocks_per_task), bounds});
      }
      bounds += blocks_in(segment);
    }
    const auto run = [&](std::size_t i) {
      const Task& task = tasks[i];
      task.codes ? task.codes->bound(probe, task.blocks, task.bounds) : bound_hashes(task);
    };
    co_await tasks_in_steps(*workers_, tasks.size(), run);
  }

 private:
  struct Task {
    const LiveSegment* segment;
    std::shared_ptr<const Codes> codes;
    Range blocks;
    float* bounds;  // the segment's
  };

  void bound_hashes(const Task& task) const {
    constexpr double kMostExact = 1 << 24;  // a float holds every integer up to this
    const ExactDistance distance(*lookup_);
    for (std::uint32_t block = task.blocks.begin; block < task.blocks.end; ++block) {
      double least = kMostExact;
      const Range rows = rows_of_block(*task.segment, block);
      for (std::uint32_t row = rows.begin; row < rows.end; ++row)
        least = std::min(least, distance(task.segment->values().corpus.vector(row)));
      task.bounds[block] = static_cast<float>(least);
    }
  }

  const Lookup* lookup_;
  Workers* workers_;
};

struct ClosedBlock {
  float bound;
  std::uint32_t number;

  bool operator>(const ClosedBlock& other) const { return bound > other.bound; }
};

// The rows of a block that are not yet handed out.
struct OpenRows {
  std::array<Hit, kBlockRows> hits;  // a heap
  std::size_t count;
};

class NearestFirst {
 public:
  NearestFirst(const Lookup& lookup, Workers& workers)
      : lookup_(&lookup), workers_(&workers), firsts_(first_blocks(lookup)) {}

  Steps bound(Bounder& bounder) {
    std::vector<float> bounds(firsts_.back());
    co_await bounder.bound(bounds);
    closed_.resize(bounds.size());
    for (std::uint32_t i = 0; i < bounds.size(); ++i) closed_[i] = {.bound = bounds[i], .number = i};
    std::ranges::make_heap(closed_, std::greater());
  }

  // Each round opens twice as many blocks as the one before, up to a limit. The first is enough for a LIMIT of some
  // tens.
  Steps deliver(Output& output) {
    constexpr std::size_t kFirstBlocks = 64;
    constexpr std::size_t kMostBlocks = 2048;
    std::vector<Hit> sure;
    for (std::size_t blocks = kFirstBlocks; !closed_.empty() || !open_.empty();
         blocks = std::min(2 * blocks, kMostBlocks)) {
      if (!has_sure_row()) co_await open_blocks(std::min(blocks, closed_.size()));
      for (sure.clear(); sure.size() < kBlockRows * blocks && has_sure_row();) sure.push_back(take_nearest());
      if (sure.empty()) co_await next_step();
      co_await deliver_hits(output, *lookup_, sure);
    }
  }

 private:
  [[nodiscard]] bool has_sure_row() const {
    return !open_.empty() && (closed_.empty() || open_.top().first.distance < closed_.front().bound);
  }

  Steps open_blocks(std::size_t count) {
    std::vector<std::uint32_t> blocks;
    for (; blocks.size() < count; closed_.pop_back()) {
      blocks.push_back(closed_.front().number);
      std::ranges::pop_heap(closed_, std::greater());
    }
    std::vector<OpenRows>& opened = rounds_.emplace_back(count);
    const ExactDistance distance(*lookup_);
    const auto open = [&](std::size_t i) {
      const auto number = static_cast<std::size_t>(std::ranges::upper_bound(firsts_, blocks[i]) - firsts_.begin() - 1);
      const LiveSegment& segment = lookup_->segments()[number];
      const Range rows = rows_of_block(segment, blocks[i] - firsts_[number]);
      OpenRows& own = opened[i];
      for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
        if (segment.is_live(row))
          own.hits[own.count++] = {.distance = distance(segment.values().corpus.vector(row)),
                                   .row = row_number(number, row)};
      }
      std::ranges::make_heap(std::span(own.hits).first(own.count), std::greater());
    };
    co_await tasks_in_steps(*workers_, count, open);
    for (OpenRows& rows : opened) {
      if (rows.count > 0) open_.emplace(rows.hits.front(), &rows);
    }
  }

  Hit take_nearest() {
    const auto [hit, rows] = open_.top();
    open_.pop();
    std::ranges::pop_heap(std::span(rows->hits).first(rows->count--), std::greater());
    if (rows->count > 0) open_.emplace(rows->hits.front(), rows);
    return hit;
  }

  const Lookup* lookup_;
  Workers* workers_;
  std::vector<std::uint32_t> firsts_;
  std::vector<ClosedBlock> closed_;  // a heap
  std::vector<std::vector<OpenRows>> rounds_;
  using OpenBlock = std::pair<Hit, OpenRows*>;  // with its nearest row
  std::priority_queue<OpenBlock, std::vector<OpenBlock>, std::greater<>> open_;
};

}  // namespace

std::uint32_t blocks_in(const LiveSegment& segment) { return divide_up(segment.values().corpus.size(), kBlockRows); }

std::unique_ptr<Bounder> make_cpu_bounder(const Lookup& lookup, Workers& workers) {
  return std::make_unique<CpuBounder>(lookup, workers);
}

// Empty rows cannot be compared either, and so come first with the unfit ones.
Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers) {
  const Question& question = lookup->question;
  const bool has_no_cosine = question.measure == Measure::floats && question.metric == vectors::Metric::cosine &&
                             vectors::FloatVector{lookup->value}.is_zero();
  NearestFirst rows(*lookup, *workers);
  // This comes before any row is handed out, since only until then can the backend recover from a lack of memory.
  if (!has_no_cosine) co_await rows.bound(*bounder);
  co_await deliver_blanks(output, *lookup, [](const Row& row) { return row.is_null == 0; });
  const auto is_null = [](const Row& row) { return row.is_null == 1; };
  if (question.nulls_first) co_await deliver_blanks(output, *lookup, is_null);
  const auto has_value = [&](RowNumber row) {
    return static_cast<std::uint32_t>(row) < lookup->values_of(row).rows.size();
  };
  if (has_no_cosine) co_await deliver_rows(output, *lookup, has_value);
  co_await rows.deliver(output);
  if (!question.nulls_first) co_await deliver_blanks(output, *lookup, is_null);
}

}  // namespace minima::index
