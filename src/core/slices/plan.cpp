#include "core/slices/plan.hpp"

#include <algorithm>
#include <utility>

#include "core/bytes.hpp"

namespace minima::slices {
namespace {

// What a slice pair costs beyond its bytes, and a pair of vectors beyond its slice pairs.
constexpr double kOverheadBytes = 32;
constexpr double kCellCost = 1000;

struct Side {
  std::uint64_t slices = 0;
  std::uint32_t most_slices = 0;  // in one vector
  std::uint32_t shortest = kUnbounded;
  std::uint32_t longest = 0;
  double short_bytes = 0;  // of the vectors shorter than the size, with their overhead
  double starts = 0;       // at least as many as there are slices of any size
};

Side summarize(const Corpus& corpus, Range vectors, Range window, Slicing slicing) {
  Side side;
  for (std::uint32_t i = vectors.begin; i < vectors.end; ++i) {
    const std::uint32_t length = corpus.length(i);
    const std::uint32_t slices = window.below(slicing.slices_in(length)).size();
    side.slices += slices;
    side.starts += length;
    if (length < slicing.size_bytes) side.short_bytes += length + kOverheadBytes;
    side.most_slices = std::max(side.most_slices, slices);
    side.shortest = std::min(side.shortest, length);
    side.longest = std::max(side.longest, length);
  }
  side.starts = (side.starts / slicing.shift_bytes) + vectors.size();
  return side;
}

// A bound on the bytes compared for one pair in which a vector is shorter than the size.
double short_pair_bytes(const Side& a, const Side& b, Slicing slicing) {
  const std::uint32_t slack = std::max(a.longest, b.longest) - std::min(a.shortest, b.shortest);
  const std::uint32_t slices = (slack / slicing.shift_bytes) + 1;
  return slices * (slicing.for_pair(a.longest, b.longest).size_bytes + kOverheadBytes);
}

}  // namespace

Work estimate(const Search& search, const Block& block, const Tuning& tuning) {
  const Slicing full = search.options.slicing;
  const Slicing slicing = block.cells() == 1 ? search.slicing_of(block.a.begin, block.b.begin) : full;
  const Side a = summarize(search.a, block.a, block.window_a, slicing);
  const Side b = summarize(search.b, block.b, block.window_b, slicing);
  const double slice_bytes = slicing.size_bytes + kOverheadBytes;
  const std::uint64_t positions = std::uint64_t{a.most_slices} * b.most_slices;

  // The direct method gives every cell the same share of the device, so the costliest pair sets its time.
  const double direct_per_byte = static_cast<double>(block.cells()) * tuning.direct_cost;
  const double direct = direct_per_byte * static_cast<double>(positions) * slice_bytes;
  const auto rows = static_cast<double>(round_up<std::uint64_t>(a.slices, tuning.tile_rows));
  const auto columns = static_cast<double>(round_up<std::uint64_t>(b.slices, tuning.tile_columns));
  const double tiles = ((rows * columns) + (tuning.packing_cost * (rows + columns))) * slice_bytes;

  const bool tiled = slicing == full && full.size_bytes <= kMaxTiledBytes && tiles < direct;
  const bool has_short = std::min(a.shortest, b.shortest) < slicing.size_bytes;
  const double full_pairs = (tiled ? tiles : direct) + (static_cast<double>(block.cells()) * kCellCost);
  const double short_pairs = has_short ? direct_per_byte * short_pair_bytes(a, b, slicing) : 0;
  const double cut_short_pairs = tuning.direct_cost * ((a.short_bytes * b.starts) + (b.short_bytes * a.starts));
  return {.cost = full_pairs + short_pairs,
          .cut_cost = full_pairs + std::min(short_pairs, cut_short_pairs),
          .tiled = tiled,
          .direct = has_short || !tiled,
          .positions_fit = positions <= kMaxPositions};
}

std::uint64_t largest_strip(const Search& search, const Tuning& tuning) {
  const std::uint64_t side = std::min(search.a.size(), tuning.max_side);
  return std::max<std::uint64_t>(side * side, search.a.size());
}

Planner::Planner(const Search& search, const Tuning& tuning, std::vector<Block> blocks)
    : search_(&search), tuning_(tuning), pending_(std::move(blocks)) {}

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
    if (std::max(block.a.size(), block.b.size()) <= tuning_.max_side) {
      const Work work = estimate(*search_, block, tuning_);
      const bool indivisible =
          block.cells() == 1 && PairSlices(*search_, block, block.a.begin, block.b.begin).positions() == 1;
      if (indivisible || (work.positions_fit && work.cost <= tuning_.step_cost)) {
        return PlannedBlock{.block = block, .work = work};
      }
    }
    split(block);
  }
  return std::nullopt;
}

// Halves the larger side, since square blocks copy the fewest slices.
void Planner::split(Block block) {
  const auto weight = [&](const Corpus& corpus, Range vectors) -> std::uint64_t {
    if (vectors.size() == 1) return 0;
    return vectors.size() + summarize(corpus, vectors, block.window_a, search_->options.slicing).slices;
  };

  Range Block::* side = nullptr;
  if (block.cells() == 1) {
    const PairSlices slices(*search_, block, block.a.begin, block.b.begin);
    block.window_a = slices.a;
    block.window_b = slices.b;
    side = slices.a.size() >= slices.b.size() ? &Block::window_a : &Block::window_b;
  } else if (std::max(block.a.size(), block.b.size()) > tuning_.max_side) {
    side = block.a.size() >= block.b.size() ? &Block::a : &Block::b;
  } else {
    side = weight(search_->a, block.a) >= weight(search_->b, block.b) ? &Block::a : &Block::b;
  }

  Block second = block;
  (block.*side).end = (second.*side).begin = (block.*side).begin + ((block.*side).size() / 2);
  pending_.push_back(second);
  pending_.push_back(block);
}

}  // namespace minima::slices
