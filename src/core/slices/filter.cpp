#include "core/slices/filter.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "core/bytes.hpp"
#include "core/slices/side.hpp"
#include "core/slices/substrings.hpp"

namespace minima::slices {
namespace {

constexpr double kSampleShare = 0.003;  // of the search's cost; the least sample may take four times that
constexpr double kLeastSamplePairs = 256;
constexpr std::uint32_t kMostRunLengths = 40;

// The fixed overheads of a sampled slice pair and of a survivor, counted as extra bytes.
constexpr double kSampleOverhead = 64;
constexpr double kSurvivorOverhead = 256;
// The join's costs. Inserting a vector into a substring's table, or looking it up, costs kJoinLookupCost times (its
// words + 1). Comparing a byte costs kJoinByteCost, against 1 in tiles.
constexpr double kJoinLookupCost = 700;
constexpr double kJoinByteCost = 2;

// A filter and its expected work.
struct Forecast {
  Filter filter;
  double fixed_cost = 0;  // the cost that does not depend on the data
  double comparisons = 0;
  double comparison_cost = 0;
  double survivors = 0;
  double survivor_cost = 0;
  bool fits = true;

  [[nodiscard]] double cost() const {
    return fixed_cost + (comparisons * comparison_cost) + (survivors * survivor_cost);
  }
};

double survivor_cost(Slicing slicing, std::uint32_t period, const Tuning& tuning) {
  return tuning.filter.survivor_cost *
         (slicing.size_bytes + (2.0 * (period - 1) * slicing.chunk_bytes()) + kSurvivorOverhead);
}

// The side with more slices is the sparse one, since fewer runs are then copied.
Forecast forecast_runs(const Options& options, const Sides& sides, Runs runs, double share, const Tuning& tuning) {
  const std::uint32_t bytes = runs.bytes;
  const bool sparse_a = sides.a.slices >= sides.b.slices;
  const std::uint32_t period = std::min(((options.slicing.size_bytes - bytes) / options.slicing.shift_bytes) + 1,
                                        (sparse_a ? sides.a : sides.b).most_slices);
  runs.period = period;
  Filter filter{.a = runs, .b = runs};
  (sparse_a ? filter.a : filter.b).stride = period;
  const std::uint64_t rows = filter.a.numbers_for(sides.a.slices, sides.a.vectors);
  const std::uint64_t columns = filter.b.numbers_for(sides.b.slices, sides.b.vectors);
  const double coding = runs.are_coded() ? static_cast<double>(rows + columns) * bytes * tuning.filter.coding_cost : 0;
  const std::uint64_t most_runs =
      runs.code == Code::means ? tuning.most_packed_words / (runs.compared_bytes() / 8) : kUnbounded;
  return {.filter = filter,
          .fixed_cost = coding + tiles_cost(rows, columns, runs.compared_bytes(), Epilogue::survivors,
                                            runs.compared_by(options.metric), tuning),
          .survivors = share * static_cast<double>(rows) * static_cast<double>(columns),
          .survivor_cost = survivor_cost(options.slicing, period, tuning),
          .fits = std::max(rows, columns) < most_runs};
}

Forecast forecast_join(const Options& options, const Sides& sides, std::uint32_t most_sum, Sample& sample,
                       const Tuning& tuning) {
  const std::uint32_t bytes = options.slicing.size_bytes;
  const double words = divide_up(bytes, 8U);
  const double substrings = most_sum + 1;
  const double pairs = 1.0 * sides.a.vectors * sides.b.vectors;
  const auto blocks = [&](const Side& side) { return divide_up(side.vectors, tuning.filter.max_side); };
  const double lookups = (1.0 * sides.a.vectors * blocks(sides.b)) + (1.0 * sides.b.vectors * blocks(sides.a));
  return {.filter = {.a = {.bytes = bytes}, .b = {.bytes = bytes}, .joins = true},
          .fixed_cost = substrings * lookups * (words + 1) * kJoinLookupCost,
          .comparisons = pairs * sample.equal_substrings(most_sum),
          .comparison_cost = 8 * words * kJoinByteCost * traits_of(options.metric).cost_per_byte,
          .survivors = pairs * sample.share_of_slices(most_sum),
          .survivor_cost = survivor_cost(options.slicing, 1, tuning),
          .fits = substrings * sides.b.vectors * (words + 1) <= static_cast<double>(tuning.most_packed_words)};
}

Forecast cheapest_forecast(const Options& options, const Sides& sides, std::uint32_t most_sum, Sample& sample,
                           const Tuning& tuning) {
  std::vector<Forecast> all;
  all.reserve(sample.kinds().size() + 1);
  for (std::size_t i = 0; i < sample.kinds().size(); ++i)
    all.push_back(forecast_runs(options, sides, sample.kinds()[i], sample.share_within(i, most_sum), tuning));
  const bool one_slice = std::max(sides.a.most_slices, sides.b.most_slices) == 1;
  if (tuning.filter.joins != Joins::never && one_slice && Substrings::exist(options, most_sum)) {
    if (tuning.filter.joins == Joins::always) all.clear();
    all.push_back(forecast_join(options, sides, most_sum, sample, tuning));
  }
  return std::ranges::min(all, {}, &Forecast::cost);
}

// Means have each number of codes that fills whole words. Where slices overlap, shorter runs stand for more.
void add_runs_of_means(Slicing slicing, std::vector<Runs>& all) {
  constexpr std::uint32_t kLeastGroupBytes = 4;
  const auto [size, shift] = slicing;
  for (std::uint32_t codes = 8; codes <= MeansCoder::kMostCodes; codes *= 2) {
    std::uint32_t last_period = 0;
    for (std::uint32_t eighths = 8; eighths >= 4; --eighths) {
      const std::uint32_t group_bytes = size * eighths / 8 / (codes - 1);
      const std::uint32_t period = ((size - (group_bytes * (codes - 1))) / shift) + 1;
      if (group_bytes >= kLeastGroupBytes && period > std::exchange(last_period, period))
        all.push_back({.bytes = group_bytes * (codes - 1), .code = Code::means, .step = group_bytes});
    }
  }
}

// A tight limit needs few levels and only a part of the slice. The reach of neighbours in noise needs many, and all of
// it.
void add_unary_runs(std::uint32_t size_bytes, std::vector<Runs>& all) {
  const auto add = [&](std::uint32_t step, std::uint32_t code_bytes) {
    const std::uint32_t bytes = std::min(size_bytes, UnaryCoder(step).most_run_bytes(code_bytes));
    if (all.empty() || all.back().code != Code::unary || all.back().step != step || all.back().bytes != bytes)
      all.push_back({.bytes = bytes, .code = Code::unary, .step = step});
  };
  for (const std::uint32_t code_bytes : {32U, 64U, 96U}) add(64, code_bytes);
  for (const std::uint32_t step : {32U, 16U, 13U, 11U, 10U}) add(step, kMostWarpgroupBytes);
}

std::vector<Runs> coded_runs(const Options& options, const Tuning& tuning) {
  std::vector<Runs> all;
  if (!traits_of(options.metric).has_codes) return all;
  add_runs_of_means(options.slicing, all);
  if (tuning.bit_products == BitProducts::warpgroups) add_unary_runs(options.slicing.size_bytes, all);
  return all;
}

// How many slice pairs a sample may have beside that much work.
double affordable_pairs(const Options& options, const Tuning& tuning, double cost) {
  const auto kinds = static_cast<double>(coded_runs(options, tuning).size());
  const double bytes = options.slicing.size_bytes + ((1 + kinds) * kSampleOverhead);
  return cost > 0 ? kSampleShare * cost / (tuning.filter.sample_cost * bytes) : 0;
}

}  // namespace

bool may_filter(const Search& search, const Tuning& tuning) {
  const Options& options = search.options;
  return tuning.filter.max_side > 0 && options.goal != Goal::matrix && !options.seeded &&
         options.slicing.size_bytes <= kMaxTiledBytes &&
         (options.keeps_heaps() || std::isfinite(options.max_distance)) && search.a.size() > 0 && search.b.size() > 0;
}

// Tiles of warps' bit products have one limit for all their pairs.
FilterChooser::FilterChooser(const Search& search, const Tuning& tuning, Sample::Reaches reaches)
    : search_(&search), tuning_(tuning) {
  if (!may_filter(search, tuning)) return;
  const Options& options = search.options;
  if (options.goal == Goal::neighbors &&
      bit_products_for(options.slicing.size_bytes, Epilogue::survivors, options.metric, tuning) != BitProducts::warps)
    reaches_ = std::move(reaches);
  const double all = estimate(search, whole_block(search), tuning).cut_cost;
  cell_cost_ = all / static_cast<double>(whole_block(search).cells());
  credit_ = tuning.filter.credit_share * search.share_of_cells() * all;
  const double pairs = affordable_pairs(search.options, tuning, search.share_of_cells() * all);
  if (4 * pairs >= kLeastSamplePairs) {
    sample_pairs_ =
        static_cast<std::uint32_t>(std::min<double>(std::max(pairs, kLeastSamplePairs), tuning.filter.most_samples));
  }
}

// Reaches shrink as the search goes on, so a sample that follows them is drawn anew whenever the work has doubled.
Sample& FilterChooser::sample(std::uint32_t most_sum) {
  if (sample_ && (!reaches_ || done_pairs_ <= 2 * sampled_after_pairs_)) return *sample_;
  const Options& options = search_->options;
  const std::uint32_t size_bytes = options.slicing.size_bytes;
  const std::uint32_t step = round_up(divide_up(size_bytes, kMostRunLengths), tile_word_bytes(options.metric, tuning_));
  std::vector<Runs> kinds = coded_runs(options, tuning_);
  for (std::uint32_t bytes = step; bytes < size_bytes; bytes += step) kinds.push_back({.bytes = bytes});
  kinds.push_back({.bytes = size_bytes});
  if (!reaches_)
    return sample_.emplace(*search_, std::move(kinds), sample_pairs_, options.most_sum(options.max_distance), nullptr);
  sampled_after_pairs_ = done_pairs_;
  const double affordable =
      std::max(affordable_pairs(options, tuning_, done_pairs_ * cell_cost_), 4 * kLeastSamplePairs);
  return sample_.emplace(*search_, std::move(kinds),
                         static_cast<std::uint32_t>(std::min<double>(affordable, sample_pairs_)), most_sum, reaches_);
}

// About this many pairs of vectors match, or more, and then the budget ends the attempt. A full heap has met some
// vectors, and takes the same share of further ones.
double FilterChooser::matches_in(const Block& block, std::uint32_t most_sum) const {
  const Sample& own = *sample_;  // NOLINT(bugprone-unchecked-optional-access)
  const double entries = own.share_with_reach() * search_->a.size() * search_->options.k;
  return static_cast<double>(block.cells()) *
         std::max(own.share_of_slices(most_sum), entries / std::max({done_pairs_, entries, 1.0}));
}

std::optional<FilterWork> FilterChooser::cheapest(const Block& block, double limit) {
  if (sample_pairs_ == 0 || !std::isfinite(limit) || limit < 0) return std::nullopt;
  const Options& options = search_->options;
  const FilterTuning& own = tuning_.filter;
  const Sides sides = summarize(*search_, block, options.slicing);
  if (sides.a.slices == 0 || sides.b.slices == 0) return std::nullopt;

  const std::uint32_t most_sum = options.most_sum(limit);
  Forecast forecast = cheapest_forecast(options, sides, most_sum, sample(most_sum), tuning_);
  if (search_->within_one_corpus &&
      block.b.begin < block.a.end) {  // tiles on the diagonal compare runs with themselves
    forecast.survivors += static_cast<double>(sides.a.slices) / forecast.filter.a.period;
  }
  const double matches = matches_in(block, most_sum);
  const double match_cost = options.keeps_heaps() ? own.offer_cost : own.match_cost;
  const double cost = forecast.cost() + (matches * match_cost);

  const bool leaves_short = sides.have_shorter(options.slicing.size_bytes);
  const double scan_cost = estimate(*search_, block, sides, tuning_).cut_cost -
                           (leaves_short ? estimate(*search_, block.short_pairs(), sides, tuning_).cut_cost : 0);
  const double worth = own.margin > 0 ? scan_cost / own.margin : std::numeric_limits<double>::infinity();
  if (cost > worth) return std::nullopt;

  // A block that is given up is scanned on top of what it has cost. So it goes on for as long as it beats a scan,
  // within a step's cost past its forecast. Survivors, which a sample tells least well, may take all of that spare
  // cost.
  const double spare = std::min(std::max(worth, scan_cost) - cost, tuning_.step_cost);
  const auto budget = [](double expected, double cost_of_one, double extra_cost, std::uint32_t room) {
    return static_cast<std::uint32_t>(cost_of_one > 0 ? std::min<double>(expected + (extra_cost / cost_of_one), room)
                                                      : room);
  };
  Filter filter = forecast.filter;
  filter.limits.most_sum = most_sum;
  filter.most_comparisons = budget(forecast.comparisons, forecast.comparison_cost, spare / 4, kUnbounded);
  filter.most_survivors = budget(forecast.survivors, forecast.survivor_cost, spare, own.most_survivors);
  filter.most_matches = budget(matches, match_cost, spare / 4, own.most_matches);
  return FilterWork{.filter = filter,
                    .cost = cost,
                    .saving = std::max(scan_cost - cost, 0.0),
                    .fits = cost <= tuning_.step_cost && forecast.fits && sides.fit(tuning_) && sides.fit_positions() &&
                            4 * forecast.survivors <= own.most_survivors && 2 * matches <= own.most_matches,
                    .leaves_short = leaves_short};
}

std::optional<FilterWork> FilterChooser::choose(const Block& block, double limit) {
  const std::optional<FilterWork> work = cheapest(block, limit);
  return work && (!work->fits || work->cost <= credit_) ? work : std::nullopt;
}

}  // namespace minima::slices
