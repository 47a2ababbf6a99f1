#include "core/index/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

#include "core/index/codes.hpp"
#include "core/slices/methods.hpp"
#include "core/stepwise.hpp"
#include "core/vectors/sums.hpp"

namespace minima::index {
namespace {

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

Range block_around(const LiveSegment& segment, std::uint32_t row) {
  return Range{0, segment.values().corpus.size()}.piece(row - (row % kBlockRows), kBlockRows);
}

// Float vectors are bounded from their codes. Hashes are no larger than codes would be, so their bounds are simply
// their exact distances.
class CpuBounder final : public Bounder {
 public:
  CpuBounder(const Lookup& lookup, Workers& workers) : lookup_(&lookup), workers_(&workers) {}

  Steps bound(bool /*all*/, Bounds& bounds) override {
    const bool of_floats = lookup_->question.measure == Measure::floats;
    std::vector<float> components;
    const Probe probe = of_floats ? probe_for(lookup_->question, lookup_->value, components) : Probe();
    const auto blocks_per_task =
        static_cast<std::uint32_t>(divide_up<std::size_t>(1 << 16, lookup_->value.size() + 64));
    std::vector<Task> tasks;
    std::size_t count = 0;
    for (std::uint32_t number = 0; const LiveSegment& segment : lookup_->segments()) {
      const auto codes = of_floats ? segment.shared->form<Codes>(segment.values()) : nullptr;
      if (codes) co_await codes->finish(*workers_);
      for (std::uint32_t first = 0; first < blocks_in(segment); first += blocks_per_task) {
        tasks.push_back({number, codes, Range{0, blocks_in(segment)}.piece(first, blocks_per_task), count});
      }
      count += blocks_in(segment);
      ++number;
    }
    bounds.blocks.resize(count);
    const auto run = [&](std::size_t i) {
      const Task& task = tasks[i];
      const LiveSegment& segment = lookup_->segments()[task.segment];
      for (std::uint32_t block = task.blocks.begin; block < task.blocks.end; ++block) {
        const Range rows = block_around(segment, block * kBlockRows);
        BlockBound& own = bounds.blocks[task.blocks_before + block];
        own = task.codes ? task.codes->bound(probe, rows) : bound_hashes(segment, rows);
        own.segment = task.segment;
      }
    };
    co_await tasks_in_steps(*workers_, tasks.size(), run);
  }

 private:
  struct Task {
    std::uint32_t segment;
    std::shared_ptr<const Codes> codes;
    Range blocks;
    std::size_t blocks_before;  // those of the earlier segments
  };

  [[nodiscard]] BlockBound bound_hashes(const LiveSegment& segment, Range rows) const {
    static constexpr double kMostExact = 1 << 24;  // a float holds every integer up to this
    const ExactDistance distance(*lookup_);
    return BlockBound::of(rows, [&](std::uint32_t row) {
      return static_cast<float>(std::min(distance(segment.values().corpus.vector(row)), kMostExact));
    });
  }

  const Lookup* lookup_;
  Workers* workers_;
};

class NearestFirst {
 public:
  NearestFirst(const Lookup& lookup, Bounder& bounder, Workers& workers)
      : lookup_(&lookup), bounder_(&bounder), workers_(&workers) {}

  Steps begin() {
    co_await bounder_->bound(false, closed_);
    if (is_partial()) known_ = closed_.blocks;
    std::ranges::make_heap(closed_.blocks, std::greater(), &BlockBound::least);
  }

  // The first batch is enough for a usual LIMIT, and each later one is larger, up to a limit.
  Steps deliver(Output& output) {
    constexpr std::size_t kFirstRows = 16;
    constexpr std::size_t kMostRows = 1 << 14;
    constexpr std::size_t kMostOpened = 2048;
    std::vector<Hit> sure;
    for (std::size_t wanted = kFirstRows; !closed_.blocks.empty() || !open_.empty() || is_partial();
         wanted = std::min(4 * wanted, kMostRows)) {
      for (sure.clear(); sure.size() < wanted;) {
        if (has_sure_row()) {
          sure.push_back(open_.top());
          open_.pop();
        } else if (!closed_.blocks.empty() && closed_.blocks.front().least < closed_.others) {
          co_await open(std::clamp(opened_ / 2, kFirstRows, kMostOpened));
          co_await next_step();
        } else if (sure.empty() && is_partial()) {
          co_await add_other_blocks();
        } else {
          break;
        }
      }
      co_await deliver_hits(output, *lookup_, sure);
    }
  }

 private:
  // Marks a block whose row `row` is open, so that `least` is for the rest.
  static constexpr float kRowIsOpen = std::numeric_limits<float>::infinity();

  [[nodiscard]] bool is_partial() const { return closed_.others < std::numeric_limits<float>::infinity(); }

  [[nodiscard]] bool has_sure_row() const {
    if (open_.empty()) return false;
    const double distance = open_.top().distance;
    return (closed_.blocks.empty() || distance < closed_.blocks.front().least) &&
           (!is_partial() || distance < closed_.others);
  }

  Steps add_other_blocks() {
    const auto place = [](const BlockBound& block) { return row_number(block.segment, block.row / kBlockRows); };
    Bounds all;
    co_await bounder_->bound(true, all);
    std::ranges::sort(known_, {}, place);
    std::erase_if(all.blocks,
                  [&](const auto& own) { return std::ranges::binary_search(known_, place(own), {}, place); });
    all.blocks.insert(all.blocks.end(), closed_.blocks.begin(), closed_.blocks.end());
    closed_ = std::move(all);
    std::ranges::make_heap(closed_.blocks, std::greater(), &BlockBound::least);
  }

  // Lists the live rows of the lowest bound: a block's one row, or else its others.
  void take_lowest(std::vector<Hit>& hits) {
    std::ranges::pop_heap(closed_.blocks, std::greater(), &BlockBound::least);
    BlockBound& block = closed_.blocks.back();
    const LiveSegment& segment = lookup_->segments()[block.segment];
    const bool is_rest = block.rest == kRowIsOpen;
    const Range rows = is_rest ? block_around(segment, block.row) : Range{block.row, block.row + 1};
    for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
      if (is_rest == (row != block.row) && segment.is_live(row)) hits.push_back({0, row_number(block.segment, row)});
    }
    if (is_rest) {
      closed_.blocks.pop_back();
    } else {
      block.least = std::exchange(block.rest, kRowIsOpen);
      std::ranges::push_heap(closed_.blocks, std::greater(), &BlockBound::least);
    }
  }

  Steps open(std::size_t bounds) {
    std::vector<Hit> hits;
    for (const std::size_t end = opened_ + bounds; opened_ < end && !closed_.blocks.empty(); ++opened_)
      take_lowest(hits);
    const ExactDistance distance(*lookup_);
    const auto rows_per_task = divide_up<std::size_t>(1 << 19, lookup_->value.size() + 64);
    const auto value_of = [&](std::size_t i) {
      return lookup_->values_of(hits[i].row).corpus.vector(static_cast<std::uint32_t>(hits[i].row));
    };
    const auto measure = [&](std::size_t task) {
      constexpr std::size_t kMostPrefetched = 2048;
      const std::size_t end = std::min((task + 1) * rows_per_task, hits.size());
      for (std::size_t i = task * rows_per_task; i < end; ++i) {
        const Bytes next = value_of(std::min(i + 1, end - 1));
        for (std::size_t at = 0; at < std::min(next.size(), kMostPrefetched); at += 64) __builtin_prefetch(&next[at]);
        hits[i].distance = distance(value_of(i));
      }
    };
    co_await tasks_in_steps(*workers_, divide_up(hits.size(), rows_per_task), measure);
    for (const Hit& hit : hits) open_.push(hit);
  }

  const Lookup* lookup_;
  Bounder* bounder_;
  Workers* workers_;
  Bounds closed_;                  // its blocks are a heap
  std::vector<BlockBound> known_;  // the blocks of a first list that leaves some out
  std::priority_queue<Hit, std::vector<Hit>, std::greater<>> open_;
  std::size_t opened_ = 0;  // the bounds taken so far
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
  NearestFirst rows(*lookup, *bounder, *workers);
  // This comes before any row is handed out, since only until then can the backend recover from a lack of memory.
  if (!has_no_cosine) co_await rows.begin();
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
