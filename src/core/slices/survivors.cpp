// The two ways in which a CPU thread finds a filter's survivors: all runs against all in tiles, and a join's lookups.
//
// In both, each lane's sum starts at -(limit + 1), so it ends negative exactly if it is within the limit. One test of
// the sign bits then dismisses many sums at once.
#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "core/slices/methods.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/survivors.cpp"
#include <hwy/foreach_target.h>

#include "core/slices/panel-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace minima::slices::HWY_NAMESPACE {
namespace {

// A thread reports to the list after about this many survivors, or comparisons of a join.
constexpr std::size_t kSurvivorsPerBatch = 1024;
constexpr std::uint64_t kComparisonsPerBatch = 1 << 18;
// Finding that a pair was listed for an earlier substring takes as long as this many comparisons.
constexpr std::uint64_t kComparisonsPerRepeat = 32;

HWY_INLINE bool has_negative(Vector lanes) { return !hn::AllFalse(Words(), hn::Lt(lanes, hn::Zero(Words()))); }

// Calls visit(lane) for each negative lane.
template <class Visit>
HWY_INLINE void for_each_negative(Vector lanes, const Visit& visit) {
  const Words tag;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(tag, hn::Lt(lanes, hn::Zero(tag)), bits.data());
  static_assert(kLanes <= 8);
  for (unsigned left = bits[0]; left != 0; left &= left - 1) visit(static_cast<std::uint32_t>(std::countr_zero(left)));
}

struct Run {
  Line line;
  std::uint32_t vector;
  std::uint32_t place;
  Word start;  // of its sums, by its own limit
};

// Calls visit(vector, its slices, the numbers of its runs) for each of the list's vectors.
template <class Visit>
HWY_INLINE void for_each_vector(const Corpus& corpus, Slicing slicing, Runs runs, const simd::RunList& list,
                                const Visit& visit) {
  std::uint32_t left = list.count;
  for (std::uint32_t vector = list.vectors.begin; vector < list.vectors.end; ++vector) {
    const std::uint32_t slices = slicing.slices_in(corpus.length(vector));
    const Range numbers = Range{0, runs.count_in(slices)}.piece(vector == list.vectors.begin ? list.first : 0, left);
    left -= numbers.size();
    visit(vector, slices, numbers);
  }
}

// Sums whole words, and takes a group's last bytes from the word that ends with it.
HWY_INLINE std::uint32_t group_sum(const std::uint8_t* group, std::uint32_t size) {
  if (size < kWordBytes) return std::accumulate(group, group + size, 0U);
  const hn::CappedTag<Word, 1> one;
  const auto sum_of = [one](Word word) HWY_ATTR { return lane_differences(L1(), hn::Set(one, word), hn::Zero(one)); };
  const auto last = static_cast<std::uint64_t>(load_word(group + size - kWordBytes));
  auto sum = sum_of(static_cast<Word>(last >> (8 * ((0 - size) % kWordBytes))));
  for (std::uint32_t done = 0; done + kWordBytes < size; done += kWordBytes)
    sum = hn::Add(sum, sum_of(load_word(group + done)));
  return static_cast<std::uint32_t>(hn::GetLane(sum));
}

// Tells, for a vector's runs in order, whether each lies in at least one active slice. It tests a run's last slice
// first, since that slice also holds the next runs. It tests no slice twice.
class ActiveRuns {
 public:
  ActiveRuns(const Options& options, const std::uint8_t* vector) : options_(&options), vector_(vector) {}

  HWY_INLINE bool has_any(Range slices) {
    if (active_end_ > slices.begin) return true;
    const auto [size, shift] = options_->slicing;
    const std::uint32_t first = std::max(std::exchange(tried_end_, slices.end), slices.begin);
    for (active_end_ = slices.end; active_end_ > first; --active_end_) {
      if (is_active(*options_, vector_ + (std::size_t{active_end_ - 1} * shift), size)) return true;
    }
    active_end_ = 0;
    return false;
  }

 private:
  const Options* options_;
  const std::uint8_t* vector_;
  // One past the last slice that was tested, and one past the last that was found active.
  std::uint32_t tried_end_ = 0;
  std::uint32_t active_end_ = 0;
};

// Columns without limits of their own have the least.
std::vector<Run> list_runs(const Search& search, const Filter& filter, Axis axis, const simd::RunList& wanted) {
  const Options& options = search.options;
  const bool is_row = axis == Axis::rows;
  const Corpus& corpus = is_row ? search.a : search.b;
  const Runs runs = is_row ? filter.a : filter.b;
  const std::uint32_t size = runs.compared_bytes();
  const std::uint8_t* codes = wanted.codes.data();
  std::vector<Run> list;
  list.reserve(wanted.count + kTileRows);
  for_each_vector(
      corpus, options.slicing, runs, wanted, [&](std::uint32_t vector, std::uint32_t slices, Range numbers) HWY_ATTR {
        const std::uint8_t* const bytes = corpus.data(vector);
        const bool has_limit = is_row || filter.limits.has_column_limits(search);
        const Word start = -Word{has_limit ? runs.limit_for(filter.limits.of(options, vector)) : 0} - 1;
        ActiveRuns active(options, bytes);
        for (std::uint32_t number = numbers.begin; number < numbers.end; ++number) {
          const std::uint32_t place = runs.place_of(number);
          const std::uint8_t* const own = runs.are_coded() ? std::exchange(codes, codes + size)
                                                           : bytes + (std::size_t{place} * options.slicing.shift_bytes);
          if (is_row && options.min_activity > 0 && !active.has_any(runs.slices_around(place, slices))) continue;
          list.push_back({.line = Line::at(own, size), .vector = vector, .place = place, .start = start});
        }
      });
  return list;
}

// The memory after `rows` must hold valid runs, up to a multiple of kTileRows.
template <class M, bool kHasColumnLimits>
HWY_INLINE void compare_with_panel(const Panel<M>& panel, std::span<const Run> rows, std::span<const Run> columns,
                                   std::vector<Survivor>& found) {
  const Words tag;
  WordRow starts{};
  std::ranges::transform(columns, starts.of.begin(), &Run::start);
  for (std::size_t first = 0; first < rows.size(); first += kTileRows) {
    const Run* const own = rows.data() + first;
    const Tile sums = panel.sum_tile(own, [&](std::size_t row, std::size_t v) HWY_ATTR {
      const Vector start = hn::Set(tag, own[row].start);
      return kHasColumnLimits ? hn::Min(start, hn::Load(tag, starts.of.data() + (v * kLanes))) : start;
    });
    Vector signs = hn::Zero(Words());
#pragma GCC unroll 8
    for (const TileRow& row : sums) {
      for (const Vector& lanes : row) signs = hn::Or(signs, lanes);
    }
    if (HWY_LIKELY(!has_negative(signs))) continue;

    std::uint64_t negative = 0;
    static_assert(kTileRows * kTileColumns <= 64);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kTileRows * kTileVectors; ++i) {
      for_each_negative(sums[i / kTileVectors][i % kTileVectors],
                        [&](std::uint32_t lane) { negative |= std::uint64_t{1} << ((i * kLanes) + lane); });
    }
    for (; negative != 0; negative &= negative - 1) {
      const auto bit = static_cast<std::size_t>(std::countr_zero(negative));
      const std::size_t row = first + (bit / kTileColumns);
      if (row >= rows.size() || bit % kTileColumns >= columns.size()) continue;
      const Run& column = columns[bit % kTileColumns];
      found.push_back({.a = rows[row].vector, .b = column.vector, .place_a = rows[row].place, .place_b = column.place});
    }
  }
}

// Silent runs are dropped from the rows only. That is enough to keep silence from matching silence.
template <class M, bool kHasColumnLimits>
void compare_lists(const Search& search, const Filter& filter, const simd::RunList& row_list,
                   const simd::RunList& column_list, SurvivorList& survivors) {
  std::vector<Run> rows = list_runs(search, filter, Axis::rows, row_list);
  if (rows.empty()) return;
  const std::vector<Run> columns = list_runs(search, filter, Axis::columns, column_list);
  const std::size_t row_count = rows.size();
  rows.resize(round_up(row_count, kTileRows), rows.back());

  Panel<M> panel(filter.b.compared_bytes());
  std::vector<Survivor> found;
  std::size_t rows_needed = 0;
  for (std::size_t first = 0; first < columns.size(); first += kTileColumns) {
    const auto some = std::span(columns).subspan(first, std::min(kTileColumns, columns.size() - first));
    while (rows_needed < row_count && search.counts(rows[rows_needed].vector, some.back().vector)) ++rows_needed;
    panel.pack(some);
    compare_with_panel<M, kHasColumnLimits>(panel, std::span<const Run>(rows).first(rows_needed), some, found);
    if (found.size() >= kSurvivorsPerBatch && !survivors.take(found)) return;
  }
  survivors.take(found);
}

// Calls visit(entry) for each entry whose sum with `slice` is within the limit. `kWords` is the slice's number of
// words, or 0 if that is known only at run time.
template <class M, std::size_t kWords, class Visit>
HWY_INLINE void compare_entries(const JoinTable& table, Range entries, std::span<const Word> slice, Word start,
                                const Visit& visit) {
  const Words tag;
  static_assert(kTileColumns <= JoinTable::kSpareEntries);
  const std::size_t pitch = table.pitch();
  const Word* const words = table.words();
  for (std::size_t first = entries.begin; first < entries.end; first += kTileColumns) {
    TileRow sums = filled_row(start);
    for (std::size_t word = 0; word < (kWords > 0 ? kWords : slice.size()); ++word) {
      for (std::size_t v = 0; v < kTileVectors; ++v) {
        const Vector others = hn::LoadU(tag, words + (word * pitch) + first + (v * kLanes));
        sums[v] = hn::Add(sums[v], lane_differences(M(), hn::Set(tag, slice[word]), others));
      }
    }
    Vector signs = hn::Zero(tag);
    for (const Vector& lanes : sums) signs = hn::Or(signs, lanes);
    if (HWY_LIKELY(!has_negative(signs))) continue;
    for (std::size_t v = 0; v < kTileVectors; ++v) {
      for_each_negative(sums[v], [&](std::uint32_t lane) {
        if (const std::size_t entry = first + (v * kLanes) + lane; entry < entries.end) visit(entry);
      });
    }
  }
}

// Whether `substring` is the first substring in which a and b have the same hash. A pair is listed only for that
// substring, and so only once.
HWY_NOINLINE bool is_first_equal(const Substrings& substrings, std::uint32_t substring, const std::uint8_t* a,
                                 const std::uint8_t* b) {
  std::uint32_t first = 0;
  while (first <= substring && substrings.hash(first, a) != substrings.hash(first, b)) ++first;
  return first == substring;
}

template <class M, std::size_t kWords>
void look_up_rows(const Search& search, const Filter& filter, const Substrings& substrings, const JoinTable& table,
                  Range rows, SurvivorList& survivors) {
  const std::size_t size_bytes = filter.a.bytes;
  std::array<Word, kWords == 0 ? kMaxJoinedBytes / kWordBytes : kWords> room{};
  const auto slice = std::span<const Word>(room).first(divide_up(size_bytes, kWordBytes));
  std::vector<Survivor> found;
  std::uint64_t comparisons = 0;
  for (std::uint32_t a = rows.begin; a < rows.end; ++a) {
    if (!has_active_slice(search.options, search.a.vector(a))) continue;
    const std::uint8_t* const bytes = search.a.data(a);
    Range entries = table.bucket(substrings.hash(table.substring(), bytes));
    if (!entries.empty() && !search.counts(a, table.vectors()[entries.begin])) {
      const std::uint32_t* const all = table.vectors();
      entries.begin = static_cast<std::uint32_t>(std::upper_bound(all + entries.begin, all + entries.end, a) - all);
    }
    if (entries.empty()) continue;
    std::memcpy(room.data(), bytes, kWords == 0 ? size_bytes : kWords * kWordBytes);
    comparisons += entries.size();
    compare_entries<M, kWords>(table, entries, slice, -Word{filter.limits.most_sum} - 1, [&](std::size_t entry) {
      const std::uint32_t b = table.vectors()[entry];
      if (is_first_equal(substrings, table.substring(), bytes, search.b.data(b))) {
        found.push_back({.a = a, .b = b, .place_a = 0, .place_b = 0});
      } else {
        comparisons += kComparisonsPerRepeat;
      }
    });
    const bool has_batch = found.size() >= kSurvivorsPerBatch || comparisons >= kComparisonsPerBatch;
    if (has_batch && !survivors.take(found, std::exchange(comparisons, 0))) return;
  }
  survivors.take(found, comparisons);
}

}  // namespace

// NOLINTBEGIN(misc-use-internal-linkage)
void runs(const Search& search, const Filter& filter, const simd::RunList& rows, const simd::RunList& columns,
          SurvivorList& survivors) {
  const bool has_column_limits = filter.limits.has_column_limits(search);
  with_metric(search.options.metric, [=]<class M>(M) {
    return has_column_limits ? &compare_lists<M, true> : &compare_lists<M, false>;
  })(search, filter, rows, columns, survivors);
}

void means(Runs runs, Axis axis, const std::uint8_t* run, std::uint8_t* codes) {
  MeansCoder coder(runs.step);
  for (std::uint32_t done = 0; done < runs.bytes; done += runs.step)
    *codes++ = coder.next(group_sum(run + done, runs.step));
  *codes = coder.last(axis);
}

void all_means(const Corpus& corpus, Slicing slicing, Runs runs, Axis axis, simd::RunList& list) {
  list.codes.resize(std::size_t{list.count} * runs.compared_bytes());
  std::uint8_t* codes = list.codes.data();
  for_each_vector(
      corpus, slicing, runs, list, [&](std::uint32_t vector, std::uint32_t /*slices*/, Range numbers) HWY_ATTR {
        for (std::uint32_t number = numbers.begin; number < numbers.end; ++number, codes += runs.compared_bytes())
          means(runs, axis, corpus.data(vector) + (std::size_t{runs.place_of(number)} * slicing.shift_bytes), codes);
      });
}

void lookups(const Search& search, const Filter& filter, const Substrings& substrings, const JoinTable& table,
             Range rows, SurvivorList& survivors) {
  with_metric(search.options.metric, [&]<class M>(M) {
    return filter.a.bytes == kWordBytes ? &look_up_rows<M, 1> : &look_up_rows<M, 0>;
  })(search, filter, substrings, table, rows, survivors);
}
// NOLINTEND(misc-use-internal-linkage)

}  // namespace minima::slices::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices {

HWY_EXPORT(runs);
HWY_EXPORT(lookups);
HWY_EXPORT(means);
HWY_EXPORT(all_means);

void simd::code_means(Runs runs, Axis axis, const std::uint8_t* run, std::uint8_t* codes) {
  HWY_DYNAMIC_DISPATCH(means)(runs, axis, run, codes);
}

void simd::code_means(const Corpus& corpus, Slicing slicing, Runs runs, Axis axis, RunList& list) {
  HWY_DYNAMIC_DISPATCH(all_means)(corpus, slicing, runs, axis, list);
}

void simd::compare_runs(const Search& search, const Filter& filter, const RunList& rows, const RunList& columns,
                        SurvivorList& survivors) {
  HWY_DYNAMIC_DISPATCH(runs)(search, filter, rows, columns, survivors);
}

void simd::look_up(const Search& search, const Filter& filter, const Substrings& substrings, const JoinTable& table,
                   Range rows, SurvivorList& survivors) {
  HWY_DYNAMIC_DISPATCH(lookups)(search, filter, substrings, table, rows, survivors);
}

}  // namespace minima::slices
#endif
