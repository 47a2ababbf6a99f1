// Cuts a search into blocks that each fit one step of a device.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The most distances in a strip of the matrix: as many as the largest block has cells, but at least one whole row.
std::uint64_t largest_strip(const Search& search, const Tuning& tuning);

struct PlannedBlock {
  Block block;
  Work work;
  bool last_window = false;                           // whether no more windows of the same pair follow
  std::optional<FilterWork> filtered = std::nullopt;  // if set, the block is filtered and `work` is unused
};

// Halves blocks until they fit. The windows of one pair come one after another.
class Planner {
 public:
  Planner(const Search& search, const Tuning& tuning, std::vector<Block> blocks);

  // Sets the cost that a step may have, but never below least_step_cost().
  void set_step_cost(double cost) { tuning_.step_cost = std::max(cost, least_step_cost_); }
  // What cutting pairs into windows has added to the blocks' cost so far.
  [[nodiscard]] double added_cost() const { return added_cost_; }

  // next() returns the next block, or nothing at the end. If `choose` is given and returns a filter for a block, that
  // block is filtered in place of being scanned.
  using Choose = std::function<std::optional<FilterWork>(const Block&)>;
  std::optional<PlannedBlock> next(const Choose& choose = nullptr);

  // Both put a block at the front of the queue. retry() is for a block whose filter was given up: it is scanned if it
  // fits a step, and otherwise it is halved, and the halves may be filtered again.
  void retry(const Block& block);
  void add(const Block& block) { pending_.push_back(block); }

 private:
  [[nodiscard]] std::optional<Block> trimmed(Block block) const;
  bool splits_side(const Block& block, std::uint32_t max_side);
  std::optional<PlannedBlock> scan_or_split(const Block& block);
  void split(const Block& block);
  void split_pair(Block block, const Work& work);
  void push(const std::array<Block, 2>& halves);

  const Search* search_;
  Tuning tuning_;
  double least_step_cost_;
  double added_cost_ = 0;
  bool retries_ = false;
  std::vector<Block> pending_;
};

}  // namespace minima::slices
