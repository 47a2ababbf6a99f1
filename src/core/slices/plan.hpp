// Cuts a search into blocks that each fit one step of a device.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Tiles keep a sum and its place in the tile in one word, and copy their slices; longer slices go direct.
inline constexpr std::uint32_t kMaxTiledBytes = std::uint32_t{1} << 16;

// A device has two methods. *Tiles* compare many slices of the full size with many others at once, near the
// hardware's limit. The *direct* method takes one slice pair at a time, and serves everything else.
// Costs are in byte differences at the speed of tiles.
struct Tuning {
  double step_cost;
  std::uint32_t max_side;  // vectors on either side of a block
  std::uint32_t tile_rows;
  std::uint32_t tile_columns;
  double packing_cost;  // of copying one byte into a tile
  double direct_cost;   // of one difference by the direct method
};

struct Work {
  double cost = 0;      // as one step; errs on the high side
  double cut_cost = 0;  // once cut into steps, which sets its few costly pairs apart
  bool tiled = false;   // the pairs of two vectors of at least the full size go through tiles
  bool direct = false;  // some pairs are left for the direct method
  bool positions_fit = true;
};

Work estimate(const Search& search, const Block& block, const Tuning& tuning);

// The most distances in a strip of the matrix: as many as the largest block has cells, and at least one row.
std::uint64_t largest_strip(const Search& search, const Tuning& tuning);

struct PlannedBlock {
  Block block;
  Work work;
};

// Halves blocks until they fit. The windows of one pair come one after another, the one with its last slices last.
class Planner {
 public:
  Planner(const Search& search, const Tuning& tuning, std::vector<Block> blocks);

  void set_step_cost(double cost) { tuning_.step_cost = cost; }

  std::optional<PlannedBlock> next();

 private:
  void split(Block block);

  const Search* search_;
  Tuning tuning_;
  std::vector<Block> pending_;
};

}  // namespace minima::slices
