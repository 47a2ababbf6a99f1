// The CPU code that sums one slice pair at a time: the direct method, the verification of a filter's survivors, and the
// filter's sample. Nothing is reused, so speed is limited by the loads and the sum across lanes.
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/slices/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/direct.cpp"
#include <hwy/foreach_target.h>

#include "core/slices/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

template <class M>
void scan_pair(const Cells& cells, const Block& subblock, std::uint32_t a, std::uint32_t b) {
  const Options& options = cells.search.options;
  const PairSlices frame(cells.search, cells.block, a, b);
  const PairSlices slices(cells.search, subblock, a, b);
  const auto [size, shift] = slices.slicing;
  const Range rows = slices.rows();
  Grade best = cells.at(a, b);
  for (std::uint32_t i = rows.begin; i < rows.end; ++i) {
    const std::uint8_t* const slice_a = cells.search.a.data(a) + (std::size_t{i} * shift);
    if (!is_active(options, slice_a, size)) continue;
    const Range columns = slices.columns(i);
    for (std::uint32_t j = columns.begin; j < columns.end; ++j) {
      const std::uint8_t* const slice_b = cells.search.b.data(b) + (std::size_t{j} * shift);
      const Grade grade = make_grade(slice_sum<M>(slice_a, slice_b, size), frame.position(i, j));
      if (grade < best && is_active(options, slice_b, size)) best = grade;
    }
  }
  cells.at(a, b) = best;
}

// Finds the closest of a survivor's slice pairs by branch and bound. The sum over the bytes that a range of slice pairs
// has in common is a lower bound for each of them. Either half of the range has more bytes in common than the whole, so
// for most survivors both halves are over the limit at once.
template <class M>
class Verifier {
 public:
  Verifier(const Search& search, const Survivor& survivor, std::uint32_t most_sum)
      : options_(&search.options),
        survivor_(survivor),
        a_(search.a.data(survivor.a) + (std::size_t{survivor.place_a} * shift())),
        b_(search.b.data(survivor.b) + (std::size_t{survivor.place_b} * shift())),
        most_sum_(most_sum) {}

  std::optional<Match> closest(Range backs) {
    const std::size_t behind = std::size_t{backs.begin} * shift();
    descend(backs, slice_sum<M>(a_ - behind, b_ - behind, size() - ((backs.size() - 1) * shift())));
    if (!back_) return std::nullopt;
    return Match{.distance = options_->slicing.distance(most_sum_),
                 .a = survivor_.a,
                 .b = survivor_.b,
                 .offset_a = (survivor_.place_a - *back_) * shift(),
                 .offset_b = (survivor_.place_b - *back_) * shift()};
  }

 private:
  [[nodiscard]] std::uint32_t size() const { return options_->slicing.size_bytes; }
  [[nodiscard]] std::uint32_t shift() const { return options_->slicing.shift_bytes; }

  // `shared` is the sum over the bytes that all these slices hold. The earliest slices are visited last, and so win a
  // tie.
  void descend(Range backs, std::uint32_t shared) {  // NOLINT(misc-no-recursion): at most 17 deep
    if (shared > most_sum_) return;
    const auto start = [&](std::uint32_t back) { return -static_cast<std::ptrdiff_t>(std::size_t{back} * shift()); };
    if (backs.size() == 1) {
      const std::ptrdiff_t at = start(backs.begin);
      if (!is_active(*options_, a_ + at, size()) || !is_active(*options_, b_ + at, size())) return;
      most_sum_ = shared;
      back_ = backs.begin;
      return;
    }
    const auto sum = [&](std::ptrdiff_t from, std::uint32_t slices)
                         HWY_ATTR { return slice_sum<M>(a_ + from, b_ + from, std::size_t{slices} * shift()); };
    const Range later{.begin = backs.begin, .end = backs.begin + (backs.size() / 2)};
    const Range earlier{.begin = later.end, .end = backs.end};
    descend(later, shared + sum(start(backs.end - 1) + size(), earlier.size()));
    descend(earlier, shared + sum(start(earlier.begin), later.size()));
  }

  const Options* options_;
  Survivor survivor_;
  const std::uint8_t* a_;  // where the survivor's two runs start
  const std::uint8_t* b_;
  std::uint32_t most_sum_;  // the limit, and then the best so far
  std::optional<std::uint32_t> back_;
};

template <class M>
std::vector<Match> verify_each(const Search& search, const Filter& filter, std::span<const Survivor> survivors) {
  std::vector<Match> matches;
  for (const Survivor& survivor : survivors) {
    const Range backs = survivor.backs(search, filter.a.period);
    if (backs.empty()) continue;
    if (const auto match =
            Verifier<M>(search, survivor, filter.limits.of_pair(search, survivor.a, survivor.b)).closest(backs))
      matches.push_back(*match);
  }
  return matches;
}

template <class M>
std::size_t sum_each_prefix(const std::uint8_t* a, const std::uint8_t* b, std::span<const std::uint32_t> lengths,
                            std::uint32_t most_sum, std::span<std::uint32_t> sums) {
  std::uint32_t done = 0;
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < lengths.size(); done = lengths[i++]) {
    sum += slice_sum<M>(a + done, b + done, lengths[i] - done);
    if (sum > most_sum) return i;
    sums[i] = sum;
  }
  return lengths.size();
}

template <class M>
std::uint32_t sum_all(const std::uint8_t* a, const std::uint8_t* b, std::size_t size) {
  return slice_sum<M>(a, b, size);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
simd::SumFunction summing(Metric metric) {
  return with_metric(metric, []<class M>(M) { return &sum_all<M>; });
}

std::vector<Match> verified(const Search& search, const Filter& filter, std::span<const Survivor> survivors) {
  return with_metric(search.options.metric, []<class M>(M) { return &verify_each<M>; })(search, filter, survivors);
}

std::size_t prefixes(Metric metric, const std::uint8_t* a, const std::uint8_t* b,
                     std::span<const std::uint32_t> lengths, std::uint32_t most_sum, std::span<std::uint32_t> sums) {
  return with_metric(metric, []<class M>(M) { return &sum_each_prefix<M>; })(a, b, lengths, most_sum, sums);
}

bool activity(const Options& options, const std::uint8_t* slice) {
  return is_active(options, slice, options.slicing.size_bytes);
}

void direct(const Cells& cells, const PlannedBlock& subblock) {
  const Search& search = cells.search;
  const auto scan = with_metric(search.options.metric, []<class M>(M) { return &scan_pair<M>; });
  for (std::uint32_t a = subblock.block.a.begin; a < subblock.block.a.end; ++a) {
    for (std::uint32_t b = subblock.block.b.begin; b < subblock.block.b.end; ++b) {
      if (search.counts(a, b) && subblock.work.leaves_to_direct(search, a, b)) scan(cells, subblock.block, a, b);
    }
  }
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(verified);
HWY_EXPORT(prefixes);
HWY_EXPORT(activity);
HWY_EXPORT(direct);
HWY_EXPORT(summing);

simd::SumFunction simd::sum_function(Metric metric) { return HWY_DYNAMIC_DISPATCH(summing)(metric); }

std::vector<Match> simd::verify(const Search& search, const Filter& filter, std::span<const Survivor> survivors) {
  return HWY_DYNAMIC_DISPATCH(verified)(search, filter, survivors);
}

std::size_t simd::sum_prefixes(Metric metric, const std::uint8_t* a, const std::uint8_t* b,
                               std::span<const std::uint32_t> lengths, std::uint32_t most_sum,
                               std::span<std::uint32_t> sums) {
  return HWY_DYNAMIC_DISPATCH(prefixes)(metric, a, b, lengths, most_sum, sums);
}

bool simd::is_active(const Options& options, const std::uint8_t* slice) {
  return HWY_DYNAMIC_DISPATCH(activity)(options, slice);
}

void simd::scan_direct(const Cells& cells, const PlannedBlock& subblock) {
  HWY_DYNAMIC_DISPATCH(direct)(cells, subblock);
}

}  // namespace minima::slices
#endif
