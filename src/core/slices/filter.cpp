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

constexpr double kSampleShare = 0.003;  // of the search's cost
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
Forecast forecast_runs(const Options& options, const Sides& sides, std::uint32_t bytes, double share,
                       const Tuning& tuning) {
  const bool sparse_a = sides.a.slices >= sides.b.slices;
  const std::uint32_t period = std::min(((options.slicing.size_bytes - bytes) / options.slicing.shift_bytes) + 1,
                                        (sparse_a ? sides.a : sides.b).most_slices);
  const Filter filter{.a = {.bytes = bytes, .period = period, .stride = sparse_a ? period : 1},
                      .b = {.bytes = bytes, .period = period, .stride = sparse_a ? 1 : period}};
  const std::uint64_t rows = filter.a.numbers_for(sides.a.slices, sides.a.vectors);
  const std::uint64_t columns = filter.b.numbers_for(sides.b.slices, sides.b.vectors);
  return {.filter = filter,
          .fixed_cost = tiles_cost(rows, columns, bytes, Epilogue::survivors, options.metric, tuning),
          .survivors = share * static_cast<double>(rows) * static_cast<double>(columns),
          .survivor_cost = survivor_cost(options.slicing, period, tuning),
          .fits = std::max(rows, columns) < kUnbounded};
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
          .survivors = pairs * sample.share_within(sample.lengths().size() - 1, most_sum),
          .survivor_cost = survivor_cost(options.slicing, 1, tuning),
          .fits = substrings * sides.b.vectors * (words + 1) <= static_cast<double>(tuning.most_packed_words)};
}

Forecast cheapest_forecast(const Options& options, const Sides& sides, std::uint32_t most_sum, Sample& sample,
                           const Tuning& tuning) {
  std::vector<Forecast> all;
  all.reserve(sample.lengths().size() + 1);
  for (std::size_t i = 0; i < sample.lengths().size(); ++i) {
    all.push_back(forecast_runs(options, sides, sample.lengths()[i], sample.share_within(i, most_sum), tuning));
  }
  const bool one_slice = std::max(sides.a.most_slices, sides.b.most_slices) == 1;
  if (tuning.filter.joins != Joins::never && one_slice && Substrings::exist(options, most_sum)) {
    if (tuning.filter.joins == Joins::always) all.clear();
    all.push_back(forecast_join(options, sides, most_sum, sample, tuning));
  }
  return std::ranges::min(all, {}, &Forecast::cost);
}

}  // namespace

bool may_filter(const Search& search, const Tuning& tuning) {
  const Options& options = search.options;
  return tuning.filter.max_side > 0 && options.goal != Goal::matrix && !options.seeded &&
         options.slicing.size_bytes <= kMaxTiledBytes &&
         (options.keeps_heaps() || std::isfinite(options.max_distance)) && search.a.size() > 0 && search.b.size() > 0;
}

FilterChooser::FilterChooser(const Search& search, const Tuning& tuning) : search_(&search), tuning_(tuning) {
  if (!may_filter(search, tuning)) return;
  const FilterTuning& own = tuning.filter;
  const double cost = search.share_of_cells() * estimate(search, whole_block(search), tuning).cut_cost;
  credit_ = own.credit_share * cost;
  const double pairs = kSampleShare * cost / (own.sample_cost * (search.options.slicing.size_bytes + kSampleOverhead));
  if (pairs >= kLeastSamplePairs) sample_pairs_ = static_cast<std::uint32_t>(std::min<double>(pairs, own.most_samples));
}

Sample& FilterChooser::sample() {
  if (sample_) return *sample_;
  const std::uint32_t size_bytes = search_->options.slicing.size_bytes;
  const std::uint32_t step =
      round_up(divide_up(size_bytes, kMostRunLengths), tile_word_bytes(search_->options.metric, tuning_));
  std::vector<std::uint32_t> lengths;
  for (std::uint32_t bytes = step; bytes < size_bytes; bytes += step) lengths.push_back(bytes);
  lengths.push_back(size_bytes);
  return sample_.emplace(*search_, std::move(lengths), sample_pairs_);
}

std::optional<FilterWork> FilterChooser::cheapest(const Block& block, double limit) {
  if (!may_choose() || !std::isfinite(limit) || limit < 0) return std::nullopt;
  const Options& options = search_->options;
  const FilterTuning& own = tuning_.filter;
  const Sides sides = summarize(*search_, block, options.slicing);
  if (sides.a.slices == 0 || sides.b.slices == 0) return std::nullopt;

  const std::uint32_t most_sum = options.most_sum(limit);
  Forecast forecast = cheapest_forecast(options, sides, most_sum, sample(), tuning_);
  if (search_->within_one_corpus &&
      block.b.begin < block.a.end) {  // tiles on the diagonal compare runs with themselves
    forecast.survivors += static_cast<double>(sides.a.slices) / forecast.filter.a.period;
  }
  // At least this many pairs of vectors match. Where more do, the budget ends the attempt.
  const double matches =
      static_cast<double>(block.cells()) * sample().share_within(sample().lengths().size() - 1, most_sum);
  const double cost = forecast.cost() + (matches * own.match_cost);

  const bool leaves_short = sides.have_shorter(options.slicing.size_bytes);
  const double scan_cost = estimate(*search_, block, sides, tuning_).cut_cost -
                           (leaves_short ? estimate(*search_, block.short_pairs(), sides, tuning_).cut_cost : 0);
  const double worth = own.margin > 0 ? scan_cost / own.margin : std::numeric_limits<double>::infinity();
  if (cost > worth) return std::nullopt;

  // The margin between the forecast and the most that the filter may cost is spare. Each of the three budgets gets its
  // forecast plus half of that margin, but no more than a step's cost on top.
  const double spare = std::min((worth - cost) / 2, tuning_.step_cost);
  const auto budget = [&](double expected, double cost_of_one, std::uint32_t room) {
    return static_cast<std::uint32_t>(cost_of_one > 0 ? std::min<double>(expected + (spare / cost_of_one), room)
                                                      : room);
  };
  Filter filter = forecast.filter;
  filter.most_sum = most_sum;
  filter.most_comparisons = budget(forecast.comparisons, forecast.comparison_cost, kUnbounded);
  filter.most_survivors = budget(forecast.survivors, forecast.survivor_cost, own.most_survivors);
  filter.most_matches = budget(matches, own.match_cost, own.most_matches);
  return FilterWork{.filter = filter,
                    .cost = cost,
                    .saving = std::max(scan_cost - cost, 0.0),
                    .fits = cost <= tuning_.step_cost && forecast.fits && sides.fit(tuning_) && sides.fit_positions() &&
                            2 * forecast.survivors <= own.most_survivors && 2 * matches <= own.most_matches,
                    .leaves_short = leaves_short};
}

std::optional<FilterWork> FilterChooser::choose(const Block& block, double limit) {
  if (credit_ <= 0) return std::nullopt;
  const std::optional<FilterWork> work = cheapest(block, limit);
  return work && (!work->fits || work->cost <= credit_) ? work : std::nullopt;
}

}  // namespace minima::slices
