#include "core/slices/overlaps.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/slices/block.hpp"
#include "core/slices/stretches.hpp"
#include "core/stepwise.hpp"

namespace minima::slices {
namespace {

// A stretch's *number* is its chunk's times kChunkStretches, plus its place there. These two are no numbers.
constexpr std::uint32_t kLastLink = 0xffffffff;
constexpr std::uint32_t kDropped = 0xfffffffe;

Stretch& stretch_at(StretchChunks& chunks, std::uint32_t number) {
  return chunks[number / kChunkStretches][number % kChunkStretches];
}

// Gives the numbers of all chunks' stretches, in the order of Stretch.
class MergedChunks {
 public:
  explicit MergedChunks(StretchChunks& chunks) : chunks_(&chunks) {
    if (chunks.size() >= kDropped / kChunkStretches)
      throw Error(Failure::past_limit, "two vectors are past the limit of 4 billion stretches", "Lower max_distance.");
    for (std::uint32_t i = 0; i < chunks.size(); ++i) push(i * kChunkStretches);
  }

  std::uint32_t next() {
    std::ranges::pop_heap(heap_, std::greater());
    const std::uint32_t number = heap_.back().link;
    heap_.pop_back();
    if ((number % kChunkStretches) + 1 < (*chunks_)[number / kChunkStretches].size()) push(number + 1);
    return number;
  }

 private:
  void push(std::uint32_t number) {
    heap_.emplace_back(stretch_at(*chunks_, number)).link = number;
    std::ranges::push_heap(heap_, std::greater());
  }

  StretchChunks* chunks_;
  std::vector<Stretch> heap_;  // a copy of each chunk's next stretch, with its number as the link
};

// A spatial index of the stretches that a pair has kept so far. A stretch that covers more than half of another
// contains that one's midpoint, so only the midpoint is looked up. There is a grid over (offset_a, offset_b) for each
// power of two. A stretch is listed in the cell of its start, in the grid whose cells are just longer than it. So few
// stretches share a cell, and at most four cells of a grid can reach a point. The cells are hashed to chains of links.
class TakenStretches {
 public:
  explicit TakenStretches(StretchChunks& chunks) : chunks_(&chunks) {}

  Steps make_room(std::size_t count) {
    chains_.reserve(count);
    return in_steps(count, [this](std::size_t /*i*/) { chains_.push_back(kLastLink); });
  }

  // Longer stretches must come first.
  void add(std::uint32_t number) {
    Stretch& stretch = stretch_at(*chunks_, number);
    const auto level = static_cast<std::uint32_t>(std::bit_width(stretch.length));
    if (grids_.empty() || grids_.back().level != level) grids_.push_back({.level = level, .longest = stretch.length});
    stretch.link =
        std::exchange(chains_[chain_of(level, stretch.offset_a >> level, stretch.offset_b >> level)], number);
  }

  [[nodiscard]] bool cover(const Stretch& stretch) const {
    for (const Grid& grid : grids_) {
      const Range cells_a = grid.cells_that_reach(stretch.offset_a + (stretch.length / 2));
      const Range cells_b = grid.cells_that_reach(stretch.offset_b + (stretch.length / 2));
      for (std::uint32_t a = cells_a.begin; a < cells_a.end; ++a) {
        for (std::uint32_t b = cells_b.begin; b < cells_b.end; ++b) {
          if (chain_covers(chains_[chain_of(grid.level, a, b)], stretch)) return true;
        }
      }
    }
    return false;
  }

 private:
  struct Grid {
    std::uint32_t level;    // a cell's side has 2^level bytes
    std::uint32_t longest;  // of its stretches

    [[nodiscard]] Range cells_that_reach(std::uint32_t offset) const {
      return {.begin = (offset - std::min(offset, longest)) >> level, .end = (offset >> level) + 1};
    }
  };

  [[nodiscard]] std::size_t chain_of(std::uint32_t level, std::uint32_t a, std::uint32_t b) const {
    constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = (((std::uint64_t{a} << 32) | b) + level) * kOdd;
    return ((((mixed ^ (mixed >> 32)) * kOdd) >> 32) * chains_.size()) >> 32;
  }

  [[nodiscard]] bool chain_covers(std::uint32_t link, const Stretch& stretch) const {
    while (link != kLastLink) {
      const Stretch& taken = stretch_at(*chunks_, link);
      const auto covers_half = [&](std::int64_t start, std::int64_t other) {
        return 2 * (std::min(start + taken.length, other + stretch.length) - std::max(start, other)) > stretch.length;
      };
      if (covers_half(taken.offset_a, stretch.offset_a) && covers_half(taken.offset_b, stretch.offset_b)) return true;
      link = taken.link;
    }
    return false;
  }

  StretchChunks* chunks_;
  std::vector<Grid> grids_;
  std::vector<std::uint32_t> chains_;  // the first link of each
};

std::size_t count_of(const StretchChunks& chunks) {
  std::size_t count = 0;
  for (const std::vector<Stretch>& chunk : chunks) count += chunk.size();
  return count;
}

// The work on one pair. Threads each take a share of its lags, and the one that finishes last chooses the overlaps.
struct PairWork {
  std::vector<std::optional<StretchChunks>> shares;  // each is set once its walk has begun
  std::atomic<std::size_t> walked = 0;
  StretchChunks stretches;  // of all shares; those that are no overlap have the link kDropped
  std::size_t kept = 0;

  Steps choose() {
    constexpr std::size_t kWork = 32;
    for (std::optional<StretchChunks>& share : shares) {
      if (share) std::ranges::move(*share, std::back_inserter(stretches));
    }
    MergedChunks merged(stretches);
    TakenStretches taken(stretches);
    co_await taken.make_room(count_of(stretches));
    co_await in_weighed_steps(count_of(stretches), [&](std::size_t /*i*/) {
      const std::uint32_t number = merged.next();
      if (Stretch& stretch = stretch_at(stretches, number); taken.cover(stretch)) {
        stretch.link = kDropped;
      } else {
        taken.add(number);
        ++kept;
      }
      return kWork;
    });
  }
};

class OverlapBatch {
 public:
  // A large pair's lags are divided among the threads, except in a seeded search, which walks only a few lags.
  OverlapBatch(const Search& search, Workers& workers, std::span<const Match> pairs)
      : search_(&search), workers_(&workers), pairs_(pairs), work_(pairs.size()) {
    constexpr std::uint64_t kSlicePairsPerTask = 1 << 22;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const std::uint64_t wanted = PairSlices(search, {}, pairs[i].a, pairs[i].b).slice_pairs() / kSlicePairsPerTask;
      const auto shares =
          static_cast<std::uint32_t>(std::clamp<std::uint64_t>(wanted, 1, search.options.seeded ? 1 : workers.count()));
      work_[i].shares.resize(shares);
      for (std::uint32_t number = 0; number < shares; ++number)
        tasks_.push_back({.pair = i, .share = {number, shares}});
    }
  }

  // Each round walks as far ahead as memory allows, and then delivers the pairs that are complete.
  Steps deliver(Output& output) {
    while (first_ < pairs_.size()) {
      co_await in_parallel(*workers_, tasks_.size(), [this](std::size_t i) { return walk(tasks_[i]); });
      for (; first_ < pairs_.size() && work_[first_].walked == work_[first_].shares.size(); ++first_)
        co_await deliver_first(output);
    }
  }

 private:
  struct Task {
    std::size_t pair;
    LagShare share;
  };

  // Once this many stretches wait to be delivered, only the first pair is taken further.
  static constexpr std::size_t kMostWaiting = 1 << 17;

  Steps walk(Task task) {
    PairWork& work = work_[task.pair];
    std::optional<StretchChunks>& found = work.shares[task.share.number];
    if (found || (task.pair > first_ && waiting_ > kMostWaiting)) co_return;
    StretchChunks& own = found.emplace();
    co_await find_stretches(*search_, pairs_[task.pair].a, pairs_[task.pair].b, task.share, own);
    waiting_ += count_of(own);
    if (++work.walked == work.shares.size()) co_await work.choose();
  }

  Steps deliver_first(Output& output) {
    StretchChunks stretches = std::move(work_[first_].stretches);
    MergedChunks merged(stretches);
    for (std::size_t left = work_[first_].kept, work = 1; left > 0; ++work) {
      if (work % kItemsPerStep == 0) co_await next_step();
      const Stretch& stretch = stretch_at(stretches, merged.next());
      if (stretch.link == kDropped) continue;
      std::span<Overlap> room;
      while ((room = output.claim<Overlap>(1)).empty()) co_await next_step();
      room.front() = {.distance = static_cast<double>(stretch.sum) / stretch.length,
                      .a = pairs_[first_].a,
                      .b = pairs_[first_].b,
                      .offset_a = stretch.offset_a,
                      .offset_b = stretch.offset_b,
                      .length = stretch.length};
      --left;
    }
    waiting_ -= count_of(stretches);
  }

  const Search* search_;
  Workers* workers_;
  std::span<const Match> pairs_;
  std::vector<PairWork> work_;
  std::vector<Task> tasks_;
  std::size_t first_ = 0;  // the first pair that has not been delivered
  std::atomic<std::size_t> waiting_ = 0;
};

}  // namespace

Steps deliver_overlaps(Output& output, const Search& search, Workers& workers, std::span<const Match> pairs) {
  constexpr std::size_t kPairsPerThread = 32;
  while (!pairs.empty()) {
    const std::size_t count = std::min(kPairsPerThread * workers.count(), pairs.size());
    OverlapBatch batch(search, workers, pairs.first(count));
    co_await batch.deliver(output);
    co_await next_step();
    pairs = pairs.subspan(count);
  }
}

}  // namespace minima::slices
