// Cuts a search into blocks that each fit one step of a device.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/costs.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The most distances in a strip of the matrix: as many as the largest block has cells, and at least one row.
std::uint64_t largest_strip(const Search& search, const Tuning& tuning);

struct PlannedBlock {
  Block block;
  Work work;
  bool last_window = false;  // of its pair
};

// Halves blocks until they fit. The windows of one pair come one after another.
class Planner {
 public:
  Planner(const Search& search, const Tuning& tuning, std::vector<Block> blocks);

  // It stays at least what the slices' size asks for.
  void set_step_cost(double cost) { tuning_.step_cost = std::max(cost, least_step_cost_); }
  // What cutting pairs into windows has added to the blocks' cost so far.
  [[nodiscard]] double added_cost() const { return added_cost_; }

  std::optional<PlannedBlock> next();

 private:
  void split(const Block& block);
  void split_pair(Block block, const Work& work);
  void push(const std::array<Block, 2>& halves);

  const Search* search_;
  Tuning tuning_;
  double least_step_cost_;
  double added_cost_ = 0;
  std::vector<Block> pending_;
};

}  // namespace minima::slices
