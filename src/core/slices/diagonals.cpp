// Running sums on the CPU. From a slice pair to the next on its diagonal, one chunk of each vector leaves and one
// enters.
//
// Each SIMD lane follows a diagonal. The chunks of one vector, the *fixed* one, are broadcast, while those of the other
// slide through the lanes. A lane holds its sum minus the sum to beat, so one test of the sign bits dismisses a whole
// step. Only the rare better pair is handled lane by lane. Speed is limited by the throughput of SIMD instructions:
// five for each word.
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/slices/methods.hpp"
#include "core/slices/tuning.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/diagonals.cpp"
#include <hwy/foreach_target.h>

#include "core/slices/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

constexpr std::size_t kGroupVectors = 4;
constexpr std::uint32_t kGroup = kGroupVectors * kLanes;  // diagonals
static_assert(kGroup <= cpu_tuning(1).diagonals.group && kWordBytes == cpu_tuning(1).diagonals.word_bytes);

// The chunks of one vector's slices within a subblock, stored in *planes* of one word for each slice. Plane 0 is a
// mask: all ones for an active slice, otherwise 0. The later planes alternate between 8 bytes of the chunk that leaves
// after the slice and 8 bytes of the chunk that enters.
class Chunks {
 public:
  Chunks(const Options& options, const Corpus& corpus, std::uint32_t vector, Range window)
      : slicing_(options.slicing),
        numbers_(window.below(slicing_.slices_in(corpus.length(vector)))),
        bytes_(corpus.data(vector)),
        pitch_(numbers_.empty() ? 0 : numbers_.size() + kGroup),
        words_(pitch_ * (1 + (2 * divide_up<std::size_t>(slicing_.chunk_bytes(), kWordBytes)))) {
    ActivityWalk walk(options);
    for (std::uint32_t i = 0; i < count(); ++i) words_[i] = walk.is_next_active(slice(i)) ? -1 : 0;
    const std::uint8_t* const end = bytes_ + corpus.length(vector);
    for (std::size_t done = 0, plane = 1; done < slicing_.chunk_bytes() && count() > 0; done += kWordBytes) {
      const std::size_t size = std::min(kWordBytes, slicing_.chunk_bytes() - done);
      fill_plane(plane++, done, size, end);
      fill_plane(plane++, slicing_.entering_offset() + done, size, end);
    }
  }

  [[nodiscard]] std::uint32_t count() const { return numbers_.size(); }
  [[nodiscard]] std::uint32_t number(std::uint32_t i) const { return numbers_.begin + i; }
  [[nodiscard]] const std::uint8_t* slice(std::uint32_t i) const {
    return bytes_ + (std::size_t{number(i)} * slicing_.shift_bytes);
  }
  [[nodiscard]] const Word* words() const { return words_.data(); }
  [[nodiscard]] std::size_t pitch() const { return pitch_; }

 private:
  // The last slice's word stays 0, since no step leads on from it.
  void fill_plane(std::size_t plane, std::size_t offset, std::size_t size, const std::uint8_t* end) {
    const auto mask = static_cast<Word>(~std::uint64_t{0} >> (8 * (kWordBytes - size)));
    for (std::uint32_t i = 0; i + 1 < count(); ++i) {
      const std::uint8_t* const from = slice(i) + offset;
      words_[(plane * pitch_) + i] = end - from >= Word{kWordBytes} ? load_word(from) & mask : load_word(from, size);
    }
  }

  Slicing slicing_;
  Range numbers_;
  const std::uint8_t* bytes_;
  std::size_t pitch_;
  std::vector<Word> words_;
};

// Up to kGroup neighbouring diagonals. They begin at the first slice of `fixed`, and at slices `first`, `first + 1` and
// so on of `sliding`.
template <class M>
class Group {
 public:
  Group(const PairSlices& frame, const Chunks& fixed, const Chunks& sliding, bool a_is_fixed, Grade& best)
      : frame_(&frame), fixed_(&fixed), sliding_(&sliding), a_is_fixed_(a_is_fixed), best_(&best) {}

  void scan(std::uint32_t first, std::uint32_t diagonals) {
    constexpr Word kNever = Word{1} << 40;
    first_ = first;
    limit_ = limit_from(0);
    lanes_.fill(kNever);
    for (std::uint32_t lane = 0; lane < diagonals; ++lane) {
      lanes_[lane] = slice_sum<M>(fixed_->slice(0), sliding_->slice(first + lane), frame_->slicing.size_bytes) - limit_;
    }
    const std::uint32_t steps = std::min(fixed_->count(), sliding_->count() - first);
    const auto words = divide_up<std::size_t>(frame_->slicing.chunk_bytes(), kWordBytes);
    for (std::uint32_t step = 0; step < steps;) {
      keep_better(step);
      step = words == 1 ? run_to_better(step, steps, 1) : run_to_better(step, steps, words);
    }
  }

 private:
  [[nodiscard]] std::uint32_t position(std::uint32_t step, std::uint32_t lane) const {
    const std::uint32_t fixed = fixed_->number(step);
    const std::uint32_t sliding = sliding_->number(first_ + step + lane);
    return a_is_fixed_ ? frame_->position(fixed, sliding) : frame_->position(sliding, fixed);
  }

  // An exclusive upper bound on the sums that can beat the best grade from this step on. An equal sum wins only at an
  // earlier position, and positions grow with the step and the lane.
  [[nodiscard]] Word limit_from(std::uint32_t step) const {
    return Word{sum_of(*best_)} + (position(step, 0) < position_of(*best_) ? 1 : 0);
  }

  // Goes on to the next step that has a sum below the limit, or to the end.
  HWY_INLINE std::uint32_t run_to_better(std::uint32_t step, std::uint32_t steps, std::size_t words) {
    const Words tag;
    std::array<Vector, kGroupVectors> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init): loaded at once
    for (std::size_t v = 0; v < kGroupVectors; ++v) sums[v] = hn::LoadU(tag, &lanes_[v * kLanes]);
    const Word* fixed = fixed_->words() + step;
    const Word* sliding = sliding_->words() + first_ + step;
    const std::size_t fixed_pitch = fixed_->pitch();
    const std::size_t sliding_pitch = sliding_->pitch();
    const auto differences = [&](std::size_t plane, std::size_t v) HWY_ATTR {
      return lane_differences(M(), hn::Set(tag, fixed[plane * fixed_pitch]),
                              hn::LoadU(tag, sliding + (plane * sliding_pitch) + (v * kLanes)));
    };

    while (++step < steps) {
      for (std::size_t plane = 1; plane < 2 * words; plane += 2) {
        for (std::size_t v = 0; v < kGroupVectors; ++v) {
          sums[v] = hn::Add(sums[v], hn::Sub(differences(plane + 1, v), differences(plane, v)));
        }
      }
      ++fixed;
      ++sliding;
      Vector signs = hn::Zero(tag);
      for (std::size_t v = 0; v < kGroupVectors; ++v) {
        signs = hn::OrAnd(signs, sums[v], hn::LoadU(tag, sliding + (v * kLanes)));
      }
      if (!hn::AllFalse(tag, hn::Lt(signs, hn::Zero(tag))) && *fixed != 0) break;
    }
    for (std::size_t v = 0; v < kGroupVectors; ++v) hn::StoreU(sums[v], tag, &lanes_[v * kLanes]);
    return step;
  }

  void keep_better(std::uint32_t step) {
    const Word* const counting = sliding_->words() + first_ + step;
    const Word fixed_counts = fixed_->words()[step];
    for (std::uint32_t lane = 0; lane < kGroup; ++lane) {
      if ((lanes_[lane] & counting[lane] & fixed_counts) >= 0) continue;
      *best_ = std::min(*best_, make_grade(static_cast<std::uint32_t>(lanes_[lane] + limit_), position(step, lane)));
    }
    const Word limit = limit_from(step + 1);
    for (Word& lane : lanes_) lane += limit_ - limit;
    limit_ = limit;
  }

  const PairSlices* frame_;
  const Chunks* fixed_;
  const Chunks* sliding_;
  bool a_is_fixed_;
  Grade* best_;
  std::uint32_t first_ = 0;
  Word limit_ = 0;
  std::array<Word, kGroup> lanes_{};  // each diagonal's sum minus limit_
};

// Diagonals from 0 up begin in the first row, and the others in the first column.
template <class M>
void scan_pair(const PairSlices& frame, Band band, const Chunks& a, const Chunks& b, Grade& best) {
  const auto scan_side = [](Group<M> group, std::int32_t least, std::int32_t most) HWY_ATTR {
    for (std::int32_t first = least; first <= most; first += std::int32_t{kGroup}) {
      group.scan(static_cast<std::uint32_t>(first), std::min(static_cast<std::uint32_t>(most - first + 1), kGroup));
    }
  };
  scan_side({frame, a, b, true, best}, std::max(band.least, 0), band.most);
  scan_side({frame, b, a, false, best}, std::max(-band.most, 1), -band.least);
}

}  // namespace

void diagonals(const Cells& cells, const Block& subblock) {  // NOLINT(misc-use-internal-linkage)
  const Search& search = cells.search;
  const auto scan = with_metric(search.options.metric, []<class M>(M) { return &scan_pair<M>; });
  std::vector<Chunks> rows;
  rows.reserve(subblock.a.size());
  for (std::uint32_t a = subblock.a.begin; a < subblock.a.end; ++a)
    rows.emplace_back(search.options, search.a, a, subblock.window_a);
  for (std::uint32_t b = subblock.b.begin; b < subblock.b.end; ++b) {
    const Chunks column(search.options, search.b, b, subblock.window_b);
    for (std::uint32_t a = subblock.a.begin; a < subblock.a.end && search.counts(a, b); ++a) {
      const PairSlices slices(search, subblock, a, b);
      if (!search.has_full_size(a, b) || slices.band.empty()) continue;
      scan(PairSlices(search, cells.block, a, b), slices.band.counted_from(slices.a, slices.b),
           rows[a - subblock.a.begin], column, cells.at(a, b));
    }
  }
}

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(diagonals);

void simd::scan_diagonals(const Cells& cells, const Block& subblock) {
  HWY_DYNAMIC_DISPATCH(diagonals)(cells, subblock);
}

}  // namespace minima::slices
#endif
