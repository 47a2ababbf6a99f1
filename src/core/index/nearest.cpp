#include "core/index/nearest.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <queue>
#include <utility>
#include <vector>

#include "core/slices/methods.hpp"
#include "core/stepwise.hpp"
#include "core/vectors/sums.hpp"

namespace minima::index {
namespace {

// The exact distance from a row to the value. A hash of another length gets minus infinity and so comes first. If the
// query keeps that row, it then raises the distance function's own error.
class ExactDistance {
 public:
  explicit ExactDistance(const Lookup& lookup)
      : lookup_(&lookup), sum_(slices::simd::sum_function(slices::Metric::hamming)) {}

  double operator()(vectors::FloatVector vector) const {
    const Bytes row = vector.bytes;
    const Bytes value = lookup_->value;
    const Question& question = lookup_->question;
    if (question.measure == Measure::floats) {
      const double distance =
          vectors::sums_of(question.metric, vector, lookup_->float_value()).distance(question.metric);
      return std::isnan(distance) ? question.null_distance() : distance;
    }
    if (row.size() != value.size()) return -std::numeric_limits<double>::infinity();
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
  return Range{0, static_cast<std::uint32_t>(segment.values().rows.size())}.piece(block * kBlockRows, kBlockRows);
}

// Hashes are no larger than codes would be, so their bounds are simply their exact distances.
Steps bound_hashes(const Lookup& lookup, Workers& workers, std::vector<PlacedBound>& bounds) {
  static constexpr double kMostExact = 1 << 24;  // a float holds every integer up to this
  for (std::uint32_t segment = 0; segment < lookup.segments().size(); ++segment) {
    for (std::uint32_t block = 0; block * kBlockRows < lookup.segments()[segment].values().rows.size(); ++block)
      bounds.push_back({{}, segment, block});
  }
  const ExactDistance distance(lookup);
  const auto per_task = divide_up<std::size_t>(1 << 16, lookup.value.size() + 64);
  const auto bound_some = [&](std::size_t task) {
    for (std::size_t i = task * per_task; i < std::min((task + 1) * per_task, bounds.size()); ++i) {
      const LiveSegment& segment = lookup.segments()[bounds[i].segment];
      const Range rows = rows_of_block(segment, bounds[i].block);
      Ranks ranks;
      ranks.fill(kNoRank);
      for (std::uint32_t place = 0; place < rows.size(); ++place) {
        const double bits = distance({segment.values().corpus.vector(rows.begin + place)});
        ranks[place] = rank_of(static_cast<float>(std::min(bits, kMostExact)), place);
      }
      static_cast<BlockBound&>(bounds[i]) = BlockBound::of(ranks);
    }
  };
  co_await tasks_in_steps(workers, divide_up(bounds.size(), per_task), bound_some);
}

// Gives the live rows in the order of their bounds.
class ClosedRows {
 public:
  ClosedRows(const Lookup& lookup, Bounder* bounder, Workers& workers)
      : lookup_(&lookup), bounder_(bounder), workers_(&workers), sources_(lookup.segments().size()) {}

  Steps begin() {
    if (lookup_->question.measure != Measure::floats) {
      co_await bound_hashes(*lookup_, *workers_, blocks_);
    } else if (lookup_->version->coder) {
      co_await bound_on_cpu();
    }
    put_off_far_blocks();
    std::ranges::make_heap(blocks_, std::greater(), &PlacedBound::least);
    if (bounder_ == nullptr) co_return;
    lowest_on_gpu_ = std::numeric_limits<Rank>::min();
    co_await add_more();
  }

  // Adds the blocks that were put off, or the GPU's next ones, whichever rank lower.
  Steps add_more() {
    if (lowest_put_off_ < lowest_on_gpu_) {
      const auto is_far = [this](const PlacedBound& block) { return block.least >= lowest_put_off_; };
      std::ranges::copy_if(put_off_, std::back_inserter(blocks_), is_far);
      put_off_ = {};
      lowest_put_off_ = kNoRank;
    } else if (lowest_on_gpu_ != kNoRank) {
      co_await bounder_->add_more(value_for(*lookup_->version->coder), blocks_, lowest_on_gpu_);
    }
    std::ranges::make_heap(blocks_, std::greater(), &PlacedBound::least);
  }

  void report(std::size_t opened_rows, std::size_t given_rows) const {
    if (choice_) choice_->report(opened_rows, given_rows);
  }

  [[nodiscard]] bool is_empty() const { return lowest() == kNoRank; }
  // If there are rows but this is false, add_more() must come first.
  [[nodiscard]] bool can_take() const { return !blocks_.empty() && blocks_.front().least < others(); }
  [[nodiscard]] bool are_all_beyond(double distance) const { return is_empty() || distance < bound_in(lowest()); }

  // Appends the rows of the lowest bound, if they are live, each with that bound. A block gives its nearest row first.
  // Its two ranks then change places, to stand for its other rows.
  void take(std::vector<Hit>& hits) {
    std::ranges::pop_heap(blocks_, std::greater(), &PlacedBound::least);
    const PlacedBound block = blocks_.back();
    blocks_.pop_back();
    const LiveSegment& segment = lookup_->segments()[block.segment];
    const Range rows = rows_of_block(segment, block.block);
    const auto add = [&](std::uint32_t place) {
      if (segment.is_live(rows.begin + place))
        hits.push_back({.distance = bound_in(block.least), .row = row_number(block.segment, rows.begin + place)});
    };
    if (block.least < block.rest) {
      add(place_in(block.least));
      if (block.rest != kNoRank) push({{.least = block.rest, .rest = block.least}, block.segment, block.block});
      return;
    }
    RankedBlocks ranked;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const auto& [codes, value] = sources_[block.segment];
    if (codes != nullptr) codes->rank(*value, {block.block, block.block + 1}, ranked);
    for (std::uint32_t place = 0; place < rows.size(); ++place) {
      if (place == place_in(block.rest)) continue;
      if (codes == nullptr) add(place);
      if (codes != nullptr) push({{.least = ranked.ranks[0][place], .rest = kNoRank}, block.segment, block.block});
    }
  }

 private:
  [[nodiscard]] Rank others() const { return std::min(lowest_put_off_, lowest_on_gpu_); }
  [[nodiscard]] Rank lowest() const { return blocks_.empty() ? others() : std::min(blocks_.front().least, others()); }

  // Most lookups never get to them, and a heap of all blocks is slow to make.
  void put_off_far_blocks() {
    constexpr std::size_t kStride = 64;
    constexpr std::size_t kNearSamples = 48;
    if (blocks_.size() < 2 * kStride * kNearSamples) return;
    std::vector<Rank> sample;
    for (std::size_t i = 0; i < blocks_.size(); i += kStride) sample.push_back(blocks_[i].least);
    std::ranges::nth_element(sample, sample.begin() + kNearSamples);
    lowest_put_off_ = sample[kNearSamples];
    put_off_.swap(blocks_);
    const auto is_near = [this](const PlacedBound& block) { return block.least < lowest_put_off_; };
    std::ranges::copy_if(put_off_, std::back_inserter(blocks_), is_near);
  }

  void push(const PlacedBound& block) {
    blocks_.push_back(block);
    std::ranges::push_heap(blocks_, std::greater(), &PlacedBound::least);
  }

  const CodedValue& value_for(const Coder& coder) {
    if (!values_.contains(&coder)) values_.emplace(&coder, coder.code(lookup_->question, lookup_->float_value()));
    return values_.at(&coder);
  }

  Steps bound_on_cpu() {
    constexpr std::uint64_t kLeastComponentsForThreads = 1 << 22;
    std::uint64_t components = 0;
    choice_.emplace(*lookup_);
    for (std::size_t number = 0; number < sources_.size(); ++number) {
      const Segment& segment = *lookup_->segments()[number].shared;
      if (segment.values().rows.empty() || (bounder_ != nullptr && bounder_->takes(number))) continue;
      const auto codes = choice_->codes_of(segment);
      if (!codes->is_built()) co_await codes->finish(*workers_);
      sources_[number] = {.codes = codes, .value = &value_for(codes->coder())};
      components += segment.values().rows.size() * lookup_->version->coder->pitch();
    }
    Workers this_thread;
    CpuPass pass(sources_, blocks_);
    co_await pass.run(components < kLeastComponentsForThreads ? this_thread : *workers_,
                      lookup_->copy->sharing().next_shelf);
  }

  const Lookup* lookup_;
  Bounder* bounder_;
  Workers* workers_;
  std::optional<CodesChoice> choice_;
  std::map<const Coder*, CodedValue> values_;
  std::vector<CpuPass::Source> sources_;
  std::vector<PlacedBound> blocks_;   // a heap
  std::vector<PlacedBound> put_off_;  // those of them that rank below lowest_put_off_ are in the heap already
  Rank lowest_put_off_ = kNoRank;
  Rank lowest_on_gpu_ = kNoRank;  // of the blocks that it has yet to give
};

class NearestFirst final : public Immovable {
 public:
  NearestFirst(const Lookup& lookup, Bounder* bounder, Workers& workers)
      : lookup_(&lookup), workers_(&workers), is_on_gpu_(bounder != nullptr), closed_(lookup, bounder, workers) {}

  ~NearestFirst() override { closed_.report(taken_, given_); }

  Steps begin() { return closed_.begin(); }

  // The first batch is enough for a usual LIMIT, and the later ones grow. One ends early where the next rows would take
  // much longer than asking for them does. Rows that the backend must open cost little
  // here, and it needs more of them.
  Steps deliver(Output& output) {
    constexpr std::size_t kMostRows = 1 << 14;
    const bool is_lean =
        std::ranges::any_of(lookup_->segments(), [](const auto& own) { return own.shared->is_lean(); });
    std::vector<Hit> sure;
    while (!closed_.is_empty() || !open_.empty()) {
      const std::size_t wanted = (is_lean ? 8 : 1) * std::clamp(3 * given_, kFewRows, 12 * kFewRows);
      const std::size_t enough_taken = taken_ + std::max(taken_ / 4, kTakenWorthABatch);
      for (sure.clear(); sure.size() < std::clamp(given_ / 2, wanted, kMostRows);) {
        if (!open_.empty() && closed_.are_all_beyond(open_.top().distance)) {
          sure.push_back(open_.top());
          open_.pop();
        } else if (closed_.can_take() && (sure.empty() || taken_ < enough_taken)) {
          co_await open_some();
          co_await next_step();
        } else if (sure.empty() && !closed_.is_empty()) {
          co_await closed_.add_more();
        } else {
          break;
        }
      }
      given_ += sure.size();
      co_await deliver_hits(output, *lookup_, sure);
    }
  }

 private:
  static constexpr std::size_t kFewRows = 16;
  static constexpr std::size_t kTakenWorthABatch = 512;

  Steps open_some() {
    constexpr std::size_t kMostOpened = 1 << 14;
    constexpr std::size_t kMostPrefetched = 2048;
    std::vector<Hit> hits;
    hits.reserve(std::size_t{2} * kBlockRows);
    for (const std::size_t end = taken_ + std::clamp(taken_ / 4, kFewRows, kMostOpened);
         taken_ < end && hits.size() < kMostOpened && closed_.can_take(); ++taken_) {
      closed_.take(hits);
    }
    const auto lean = std::ranges::partition(
        hits, [this](const Hit& hit) { return !lookup_->segments()[hit.row >> 32].shared->is_lean(); });
    const std::size_t count = hits.size() - lean.size();
    const ExactDistance distance(*lookup_);
    // Other threads are awake only after a pass on the CPU.
    const auto rows_per_task = divide_up<std::size_t>(is_on_gpu_ ? 1 << 21 : 1 << 18, lookup_->value.size() + 64);
    std::vector<vectors::FloatVector> values(count);
    for (std::size_t i = 0; i < count; ++i) {
      const Corpus& corpus = lookup_->values_of(hits[i].row).corpus;
      values[i] = {corpus.vector(static_cast<std::uint32_t>(hits[i].row)), corpus.element};
    }
    const auto measure = [&](std::size_t task) {
      constexpr std::size_t kAhead = 8;  // for the page's address, which takes longest
      const std::size_t end = std::min((task + 1) * rows_per_task, count);
      for (std::size_t i = task * rows_per_task; i < end; ++i) {
        __builtin_prefetch(values[std::min(i + kAhead, end - 1)].bytes.data());
        const Bytes next = values[std::min(i + 1, end - 1)].bytes;
        for (std::size_t at = 0; at < std::min(next.size(), kMostPrefetched); at += 64)
          __builtin_prefetch(&next[at], 0, 2);
        hits[i].distance = distance(values[i]);
      }
    };
    co_await tasks_in_steps(*workers_, divide_up(count, rows_per_task), measure);
    for (const Hit& hit : hits) open_.push(hit);
  }

  const Lookup* lookup_;
  Workers* workers_;
  bool is_on_gpu_;
  ClosedRows closed_;
  std::priority_queue<Hit, std::vector<Hit>, std::greater<>> open_;
  std::size_t taken_ = 0;
  std::size_t given_ = 0;
};

}  // namespace

// Empty rows cannot be compared either, and so come first with the unfit ones.
Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers) {
  const Question& question = lookup->question;
  const bool has_no_cosine = question.measure == Measure::floats && question.metric == vectors::Metric::cosine &&
                             lookup->float_value().is_zero();
  NearestFirst rows(*lookup, bounder.get(), *workers);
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
