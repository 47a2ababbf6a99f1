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

std::optional<PlannedBlock> Planner::next() {
  while (!pending_.empty()) {
    Block block = pending_.back();
    pending_.pop_back();
    if (block.a.empty() || block.b.empty()) continue;
    if (search_->within_one_corpus) {  // drop the rows and columns that lie wholly below the diagonal
      block.a.end = std::min(block.a.end, block.b.end - 1);
      block.b.begin = std::max(block.b.begin, block.a.begin + 1);
      if (block.a.empty()) continue;
    }
    if (std::max(block.a.size(), block.b.size()) > tuning_.max_side) {
      push(halves_of(block, block.a.size() >= block.b.size() ? &Block::a : &Block::b));
      continue;
    }
    const Work work = estimate(*search_, block, tuning_);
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

// Halving a window starts the diagonals anew, and halving the band packs the slices twice. Long slices favour the
// latter.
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
