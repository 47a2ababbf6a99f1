#include "core/slices/jobs.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/slices/neighbors.hpp"
#include "core/slices/parts.hpp"
#include "core/slices/sweep.hpp"

namespace minima::slices {
namespace {

// Results that wait to be handed out a batch at a time.
class Backlog {
 public:
  explicit Backlog(std::size_t size = 0) : size_(size) {}

  [[nodiscard]] bool empty() const { return next_ == size_; }

  // Has read(first, records) fill as much of `out` as there are results for.
  template <class Record, class Read>
  Step deliver(WritableBytes out, const Read& read) {
    std::span<Record> records = records_in<Record>(out);
    records = records.first(std::min(records.size(), size_ - next_));
    read(next_, records);
    next_ += records.size();
    return {.written_bytes = records.size_bytes()};
  }

 private:
  std::size_t size_;
  std::size_t next_ = 0;
};

class SliceJob : public Job {
 public:
  SliceJob(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner)
      : search_(search), tuning_(tuning), scanner_(std::move(scanner)) {}

 protected:
  [[nodiscard]] const Search& search() const { return search_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }
  [[nodiscard]] Scanner& scanner() const { return *scanner_; }
  [[nodiscard]] Sweep sweep(std::vector<Block> blocks) const {
    return {search_, tuning_, *scanner_, std::move(blocks)};
  }

 private:
  Search search_;
  Tuning tuning_;
  std::unique_ptr<Scanner> scanner_;
};

// Hands out each block's pairs before it scans the next.
class PairsJob final : public SliceJob {
 public:
  using SliceJob::SliceJob;

  Step step(WritableBytes out) override {
    if (!selected_.empty()) {
      return selected_.deliver<Match>(out, [&](auto first, auto matches) { scanner().read_pairs(first, matches); });
    }
    const Sweep::State state = sweep_.step();
    if (state == Sweep::State::scanned) selected_ = Backlog(scanner().select_pairs());
    return {.finished = state == Sweep::State::finished};
  }

 private:
  Sweep sweep_ = sweep(blocks_of_part(search()));
  Backlog selected_;
};

// Scans everything, then sorts and hands out the heaps.
class NeighborsJob final : public SliceJob {
 public:
  using SliceJob::SliceJob;

  Step step(WritableBytes out) override {
    if (search().options.k == 0) return {.finished = true};
    const Sweep::State state = sweep_.step();
    if (state == Sweep::State::scanned) scanner().keep_neighbors();
    if (state != Sweep::State::finished) return {};

    if (unsent_.empty()) sort_next_heaps(out.size() / sizeof(Match));
    Step step = unsent_.deliver<Match>(out, [&](auto first, auto matches) {
      std::ranges::copy(std::span(sorted_).subspan(first, matches.size()), matches.begin());
    });
    step.finished = unsent_.empty() && next_heap_ == search().a.size();
    return step;
  }

 private:
  void sort_next_heaps(std::size_t wanted_matches) {
    const std::size_t k = search().options.k;
    const std::size_t heaps = std::min(std::max<std::size_t>(wanted_matches / k, 1), search().a.size() - next_heap_);
    sorted_.resize(heaps * k);
    scanner().read_neighbors(next_heap_ * k, sorted_);
    next_heap_ += heaps;
    for (std::size_t heap = 0; heap < heaps; ++heap) std::ranges::sort(std::span(sorted_).subspan(heap * k, k));
    std::erase(sorted_, kNoNeighbor);
    unsent_ = Backlog(sorted_.size());
  }

  Sweep sweep_ = sweep(blocks_of_part(search()));
  std::size_t next_heap_ = 0;
  std::vector<Match> sorted_;
  Backlog unsent_;
};

// Fills a strip of whole rows, hands it out, and goes on to the next.
class MatrixJob final : public SliceJob {
 public:
  using SliceJob::SliceJob;

  Step step(WritableBytes out) override {
    if (!filled_.empty()) {
      return filled_.deliver<float>(out, [&](auto first, auto floats) { scanner().read_distances(first, floats); });
    }
    const std::uint32_t count = search().a.size();
    if (!sweep_) {
      if (rows_.end + 1 >= count) return {.finished = true};
      rows_ = {.begin = rows_.end, .end = rows_.end + next_strip_rows()};
      sweep_ = sweep({{.a = rows_, .b = {rows_.begin, count}}});
    }
    const Sweep::State state = sweep_->step();
    if (state == Sweep::State::scanned) scanner().store_distances(rows_);
    if (state == Sweep::State::finished) {
      sweep_.reset();
      filled_ = Backlog(strip_size(rows_, count));
    }
    return {};
  }

 private:
  // The first strip takes about a step, so that a LIMIT is met soon. Each later one is twice as high, since high
  // strips make better tiles, as far as there is room.
  [[nodiscard]] std::uint32_t next_strip_rows() const {
    const std::uint32_t width = search().a.size() - rows_.end;
    double rows = 2.0 * rows_.size();
    if (rows_.empty()) {
      const Block all{.a = {0, width}, .b = {0, width}};
      rows = width * tuning().step_cost / estimate(search(), all, tuning()).cost;
    }
    const std::uint64_t room = std::min<std::uint64_t>(largest_strip(search(), tuning()) / (width - 1), width);
    return static_cast<std::uint32_t>(std::clamp(rows, 1.0, static_cast<double>(room)));
  }

  Range rows_{};
  std::optional<Sweep> sweep_;
  Backlog filled_;
};

}  // namespace

std::unique_ptr<Job> start_job(const Search& search, const Tuning& tuning, std::unique_ptr<Scanner> scanner) {
  switch (search.options.goal) {
    case Goal::pairs:
      return std::make_unique<PairsJob>(search, tuning, std::move(scanner));
    case Goal::neighbors:
      return std::make_unique<NeighborsJob>(search, tuning, std::move(scanner));
    case Goal::matrix:
      return std::make_unique<MatrixJob>(search, tuning, std::move(scanner));
  }
  throw Input::malformed();
}

}  // namespace minima::slices
