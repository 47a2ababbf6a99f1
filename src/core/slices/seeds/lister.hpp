#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/output.hpp"
#include "core/slices/block.hpp"
#include "core/slices/seeds/finder.hpp"
#include "core/steps.hpp"

namespace minima::slices::seeds {

// Takes a finder through some blocks, and lists each pair of them that has a seeded match. It goes a row at a time, so
// it holds no more than one row's pairs. Columns whose index does not fit are taken in turns.
class Lister : public Immovable {
 public:
  Lister(Finder& finder, std::vector<Block> blocks, Output& output);

  // False once all is done.
  bool step();
  // Those that the last step has listed.
  [[nodiscard]] std::span<const Match> matches() const { return listed_; }

 private:
  Steps list_all();
  Steps list(Block block);
  void keep_closest(std::span<const Match> found);
  void end_row();

  Finder* finder_;
  Output* output_;
  std::vector<Block> blocks_;  // as the finder sees them
  std::uint32_t row_number_ = 0;
  std::vector<Match> row_;             // the closest so far of its pairs
  std::vector<std::uint32_t> in_row_;  // for each column that row_ has, where; otherwise anything
  std::vector<Match> listed_;
  Steps steps_;
};

}  // namespace minima::slices::seeds
