#include "core/slices/plan.hpp"

#include <algorithm>
#include <utility>

namespace minima::slices {
namespace {

std::array<Block, 2> halves_of(const Block& block, Range Block::* side) {
  std::array halves{block, block};
  (halves[0].*side).end = (halves[1].*side).begin = (block.*side).begin + ((block.*side).size() / 2);
  return halves;
}

}  // namespace

std::uint64_t largest_strip(const Search& search, const Tuning& tuning) {
  const std::uint64_t side = std::min(search.a.size(), tuning.max_side);
  return std::max<std::uint64_t>(side * side, search.a.size());
}

Planner::Planner(const Search& search, const Tuning& tuning, std::vector<Block> blocks)
    : search_(&search),
      tuning_(tuning),
      least_step_cost_(least_step_cost(search, tuning)),
      pending_(std::move(blocks)) {
  set_step_cost(tuning.step_cost);
}

// Asking takes time in which the device idles, so the first step of a block that no filter suits is simply scanned.
std::optional<PlannedBlock> Planner::next(const Choose& choose) {
  bool asks = choose != nullptr;
  while (!pending_.empty()) {
    const std::optional<Block> block = trimmed(pending_.back());
    pending_.pop_back();
    const bool given_up = std::exchange(retries_, false);
    if (!block) continue;
    if (asks && !given_up && !block->has_windows() && !block->only_short) {
      if (splits_side(*block, tuning_.filter.max_side)) continue;
      const std::optional<FilterWork> work = choose(*block);
      asks = work.has_value();
      if (work && work->fits) return PlannedBlock{.block = *block, .work = {}, .filtered = work};
      if (work && block->cells() > 1) {
        split(*block);
        continue;
      }
    }
    if (std::optional<PlannedBlock> planned = scan_or_split(*block)) return planned;
  }
  return std::nullopt;
}

void Planner::retry(const Block& block) {
  add(block);
  retries_ = true;
}

// In a search within one corpus, drops the rows and columns that have no pair above the diagonal. Returns nothing if no
// pair is left.
std::optional<Block> Planner::trimmed(Block block) const {
  if (block.a.empty() || block.b.empty()) return std::nullopt;
  if (search_->within_one_corpus) {
    block.a.end = std::min(block.a.end, block.b.end - 1);
    block.b.begin = std::max(block.b.begin, block.a.begin + 1);
  }
  return block.a.empty() ? std::nullopt : std::optional(block);
}

bool Planner::splits_side(const Block& block, std::uint32_t max_side) {
  if (std::max(block.a.size(), block.b.size()) <= max_side) return false;
  push(halves_of(block, block.a.size() >= block.b.size() ? &Block::a : &Block::b));
  return true;
}

std::optional<PlannedBlock> Planner::scan_or_split(const Block& block) {
  if (splits_side(block, tuning_.max_side)) return std::nullopt;
  const Work work = estimate(*search_, block, tuning_);
  if (work.method == Method::filtered && !work.direct) return std::nullopt;
  const bool indivisible =
      block.cells() == 1 && PairSlices(*search_, block, block.a.begin, block.b.begin).positions() == 1;
  if (indivisible || (work.fits && work.cost <= tuning_.step_cost)) {
    return PlannedBlock{
        .block = block, .work = work, .last_window = pending_.empty() || !pending_.back().has_windows()};
  }
  if (block.cells() == 1) {
    split_pair(block, work);
  } else {
    split(block);
  }
  return std::nullopt;
}

// Halves the larger side, since square blocks copy the fewest slices.
void Planner::split(const Block& block) {
  const auto weight = [&](const Corpus& corpus, Range vectors) -> std::uint64_t {
    if (vectors.size() == 1) return 0;
    std::uint64_t slices = 0;
    for (std::uint32_t i = vectors.begin; i < vectors.end; ++i)
      slices += search_->options.slicing.slices_in(corpus.length(i));
    return vectors.size() + slices;
  };
  push(halves_of(block, weight(search_->a, block.a) >= weight(search_->b, block.b) ? &Block::a : &Block::b));
}

// Halves a single pair by a window or by its band, whichever is cheaper. Halving a window repeats the diagonals' first
// sums, and halving the band packs the slices twice. Long slices favour halving the band.
void Planner::split_pair(Block block, const Work& work) {
  const PairSlices slices(*search_, block, block.a.begin, block.b.begin);
  block.window_a = slices.a;
  block.window_b = slices.b;
  std::array halves = halves_of(block, slices.a.size() >= slices.b.size() ? &Block::window_a : &Block::window_b);
  const auto cost = [&](const std::array<Block, 2>& both) {
    return estimate(*search_, both[0], tuning_).cost + estimate(*search_, both[1], tuning_).cost;
  };
  if (work.method == Method::diagonals && work.fits && slices.band.size() > 1) {
    block.band = slices.band;
    std::array bands{block, block};
    bands[1].band.least += static_cast<std::int32_t>(slices.band.size() / 2);
    bands[0].band.most = bands[1].band.least - 1;
    if (cost(bands) < cost(halves)) halves = bands;
  }
  added_cost_ += cost(halves) - work.cost;
  push(halves);
}

void Planner::push(const std::array<Block, 2>& halves) {
  pending_.insert(pending_.end(), halves.rbegin(), halves.rend());
}

}  // namespace minima::slices
