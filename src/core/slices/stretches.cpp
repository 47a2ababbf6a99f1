// Each diagonal of a pair's slices is walked once. If the last bytes of a slice pair alone exceed the limit, so does
// every later pair that holds them, and the walk skips those pairs; this is the proof of runs.hpp. Elsewhere it keeps a
// running sum. A seeded search walks only the diagonals that have a seed.
#include "core/slices/stretches.hpp"

#include <algorithm>
#include <functional>

#include "core/slices/block.hpp"
#include "core/slices/methods.hpp"
#include "core/slices/seeds/items.hpp"
#include "core/stepwise.hpp"

namespace minima::slices {
namespace {

// Sums differences, and counts the bytes summed so that the caller knows when to end a step.
class Summer {
 public:
  explicit Summer(Metric metric) : sum_(simd::sum_function(metric)) {}

  std::uint32_t operator()(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
    count(size);
    return sum_(a, b, size);
  }

  // Moves a running sum on by one shift. `sum` is that of the previous slice pair, and a and b point to the new one.
  std::uint32_t moved(std::uint32_t sum, const std::uint8_t* a, const std::uint8_t* b, Slicing slicing) {
    const auto [size, shift] = slicing;
    if (size / 2 <= shift) return (*this)(a, b, size);
    return sum + (*this)(a + size - shift, b + size - shift, shift) - (*this)(a - shift, b - shift, shift);
  }

  void count(std::size_t bytes = 0) { work_ += bytes + kCallBytes; }
  bool ends_step() {
    if (work_ < kBytesPerStep) return false;
    work_ = 0;
    return true;
  }

 private:
  static constexpr std::size_t kCallBytes = 64;
  static constexpr std::size_t kBytesPerStep = 1 << 22;

  simd::SumFunction sum_;
  std::size_t work_ = 0;
};

// Whether each slice of a vector is active.
Steps mark_active(const Options& options, Bytes vector, std::vector<bool>& active) {
  active.assign(options.slicing.slices_in(static_cast<std::uint32_t>(vector.size())), true);
  if (options.min_activity == 0) co_return;
  Summer changes(Metric::l1);
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < active.size(); ++i) {
    const std::uint8_t* const slice = vector.data() + (i * options.slicing.shift_bytes);
    active[i] = options.is_active(options.slicing.size_bytes, [&](std::uint32_t count) {
      sum = i == 0 ? changes(slice, slice + kActivityLag, count)
                   : changes.moved(sum, slice, slice + kActivityLag, {count, options.slicing.shift_bytes});
      return sum;
    });
    if (changes.ends_step()) co_await next_step();
  }
}

// Whether each lag of the band has a seed.
Steps mark_seeded(Bytes a, Bytes b, Band band, std::vector<bool>& seeded) {
  seeded.assign(band.size(), false);
  std::vector<std::uint64_t> starts;  // b's starts: the item in the upper 32 bits, its place in the lower
  starts.reserve(b.size() / kItemBytes);
  const auto list = [&](std::size_t place) {
    const auto own = static_cast<std::uint32_t>(place);
    if (seeds::is_start(b.data(), own)) starts.push_back((std::uint64_t{seeds::item_at(b.data(), own)} << 32) | own);
  };
  co_await in_steps(b.size() / kItemBytes, list);
  co_await sort_in_steps(starts);

  std::size_t work = 0;
  for (std::uint32_t place = 0; place < a.size() / kItemBytes; ++place) {
    if (++work % kItemsPerStep == 0) co_await next_step();
    if (!seeds::is_start(a.data(), place)) continue;
    const std::uint64_t item = seeds::item_at(a.data(), place);
    const auto first = static_cast<std::uint64_t>(std::max<std::int64_t>(std::int64_t{place} + band.least, 0));
    for (auto other = std::ranges::lower_bound(starts, (item << 32) | first); other != starts.end(); ++other) {
      const std::int64_t lag = std::int64_t{static_cast<std::uint32_t>(*other)} - place;
      if (*other >> 32 != item || lag > band.most) break;
      seeded[static_cast<std::size_t>(lag - band.least)] = true;
      if (++work % kItemsPerStep == 0) co_await next_step();
    }
  }
}

class StretchWalk {
 public:
  StretchWalk(const Search& search, std::uint32_t index_a, std::uint32_t index_b, StretchChunks& found)
      : options_(search.options),
        slices_(search, {}, index_a, index_b),
        a_(search.a.vector(index_a)),
        b_(search.b.vector(index_b)),
        sum_(options_.metric),
        found_(&found) {
    options_.slicing = slices_.slicing;
    most_sum_ = options_.most_sum(options_.max_distance);
  }

  Steps walk(LagShare share) {
    co_await mark_active(options_, a_, active_a_);
    co_await mark_active(options_, b_, active_b_);
    std::vector<bool> seeded;
    if (options_.seeded) co_await mark_seeded(a_, b_, slices_.band, seeded);
    for (std::uint32_t number = share.number; number < slices_.band.size(); number += share.count) {
      if (!options_.seeded || seeded[number]) co_await walk_diagonal(std::int64_t{slices_.band.least} + number);
      if (number % kItemsPerStep < share.count) co_await next_step();
    }
    end_chunk();
  }

 private:
  [[nodiscard]] std::uint32_t size() const { return options_.slicing.size_bytes; }
  [[nodiscard]] std::uint32_t shift() const { return options_.slicing.shift_bytes; }

  // Returns how many slice pairs, from this one on, are ruled out by this one's last bytes. It sums at most the last
  // three quarters of the slice, so that a skip is long enough to pay for the sum.
  std::uint32_t ruled_out(const std::uint8_t* a, const std::uint8_t* b) {
    const std::uint32_t piece = std::max(size() / 16, 64U);
    std::uint32_t sum = 0;
    for (std::uint32_t start = size(); start >= (size() / 4) + piece;) {
      start -= piece;
      sum += sum_(a + start, b + start, piece);
      if (sum > most_sum_) return (start / shift()) + 1;
    }
    return 0;
  }

  // The slice pair that a walk is at. `left` counts the pairs from it to the end of its diagonal, itself included.
  struct OnDiagonal {
    std::uint32_t a;
    std::uint32_t b;
    std::uint32_t left;

    void advance(std::uint32_t slices) {
      *this = {.a = a + slices, .b = b + slices, .left = left - std::min(left, slices)};
    }
  };

  [[nodiscard]] const std::uint8_t* slice_of(Bytes vector, std::uint32_t number) const {
    return &vector[std::size_t{number} * shift()];
  }

  Steps walk_diagonal(std::int64_t lag) {
    const auto first_a = static_cast<std::uint32_t>(std::max<std::int64_t>(-lag, 0));
    const auto first_b = static_cast<std::uint32_t>(std::max<std::int64_t>(lag, 0));
    for (OnDiagonal at{.a = first_a, .b = first_b, .left = std::min(slices_.a.end - first_a, slices_.b.end - first_b)};
         at.left > 0;) {
      if (sum_.ends_step()) co_await next_step();
      const std::uint32_t leap = ruled_out(slice_of(a_, at.a), slice_of(b_, at.b));
      at.advance(leap);
      if (leap == 0) co_await slide(at);
    }
  }

  // Advances `at` with a running sum, and records the stretches that it passes. It goes on for at least a slice's
  // length, to pay for the first sum, and never stops inside a stretch.
  Steps slide(OnDiagonal& at) {
    const std::uint32_t until = at.a + (size() / shift());
    std::uint32_t run = 0;
    std::uint32_t sum = sum_(slice_of(a_, at.a), slice_of(b_, at.b), size());
    while (true) {
      const bool matches = at.left > 0 && sum <= most_sum_ && active_a_[at.a] && active_b_[at.b];
      if (run > 0 && !matches)
        co_await add((at.a - run) * shift(), (at.b - run) * shift(), ((run - 1) * shift()) + size());
      run = matches ? run + 1 : 0;
      at.advance(1);
      if (run == 0 && (at.left == 0 || at.a >= until)) co_return;
      if (at.left > 0) sum = sum_.moved(sum, slice_of(a_, at.a), slice_of(b_, at.b), options_.slicing);
      if (sum_.ends_step()) co_await next_step();
    }
  }

  Steps add(std::uint32_t offset_a, std::uint32_t offset_b, std::uint32_t length) {
    constexpr std::uint32_t kPieceBytes = 1 << 20;
    Stretch stretch{.sum = 0, .length = length, .offset_a = offset_a, .offset_b = offset_b};
    bool counts = !options_.seeded;
    for (std::uint32_t done = 0; done < length; done += kPieceBytes) {
      if (sum_.ends_step()) co_await next_step();
      const std::uint32_t bytes = std::min(kPieceBytes, length - done);
      stretch.sum += sum_(&a_[offset_a + done], &b_[offset_b + done], bytes);
      counts = counts || has_seed((offset_a + done) / kItemBytes, (offset_b + done) / kItemBytes, bytes / kItemBytes);
    }
    if (counts) chunk_.push_back(stretch);
    if (chunk_.size() == kChunkStretches) end_chunk();
  }

  void end_chunk() {
    if (chunk_.empty()) return;
    std::ranges::sort(chunk_, std::less());
    found_->push_back(chunk_);
    chunk_.clear();
  }

  bool has_seed(std::uint32_t place_a, std::uint32_t place_b, std::uint32_t items) {
    for (; items > 0; --items, ++place_a, ++place_b) {
      sum_.count();
      if (seeds::item_at(a_.data(), place_a) == seeds::item_at(b_.data(), place_b) &&
          seeds::is_start(a_.data(), place_a) && seeds::is_start(b_.data(), place_b))
        return true;
    }
    return false;
  }

  Options options_;  // with the pair's own slicing
  PairSlices slices_;
  Bytes a_;
  Bytes b_;
  Summer sum_;
  std::uint32_t most_sum_ = 0;
  std::vector<bool> active_a_;
  std::vector<bool> active_b_;
  std::vector<Stretch> chunk_;
  StretchChunks* found_;
};

}  // namespace

Steps find_stretches(const Search& search, std::uint32_t index_a, std::uint32_t index_b, LagShare share,
                     StretchChunks& found) {
  StretchWalk walk(search, index_a, index_b, found);
  co_await walk.walk(share);
}

}  // namespace minima::slices
