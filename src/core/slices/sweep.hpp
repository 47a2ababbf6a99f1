#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/output.hpp"
#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The pairs of vectors that count in a block; for a window, its share of one. It is the unit of a search's progress.
double pairs_in(const Search& search, const Block& block);

// Takes a scanner through some blocks one step at a time, joining the windows of a pair that takes several.
class Sweep {
 public:
  enum class State : std::uint8_t {
    working,
    scanned,  // the scanner's cells are final: take the results before the next step
    finished,
  };

  Sweep(const Search& search, const Tuning& tuning, Scanner& scanner, std::vector<Block> blocks, Output& output);

  // Passes over the blocks that `needless` names.
  State step(const std::function<bool(const Block&)>& needless = nullptr);
  // The one last scanned.
  [[nodiscard]] const Block& block() const { return block_; }

 private:
  State join_window(bool last);

  const Search* search_;
  Scanner* scanner_;
  Output* output_;
  Planner planner_;
  Block block_;
  std::optional<Match> best_window_;
};

}  // namespace minima::slices
