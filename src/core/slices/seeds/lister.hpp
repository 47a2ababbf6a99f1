#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/output.hpp"
#include "core/slices/block.hpp"
#include "core/slices/seeds/finder.hpp"
#include "core/steps.hpp"

namespace minima::slices::seeds {

// Takes a finder through some blocks, and lists the closest match of each pair of vectors that has a seeded one. It
// goes a row at a time, so it holds no more than one row's unfinished pairs. If the index of all columns does not fit,
// it indexes and searches one range of columns after another.
class Lister : public Immovable {
 public:
  Lister(Finder& finder, std::vector<Block> blocks, Output& output);

  // Takes one step. Returns false once all is done.
  bool step();
  // The matches that the last step has listed.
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
  std::vector<Match> row_;             // the closest match so far of each pair in the current row
  std::vector<std::uint32_t> in_row_;  // each column's index in row_; arbitrary if row_ lacks the column
  std::vector<Match> listed_;
  Steps steps_;
};

}  // namespace minima::slices::seeds
