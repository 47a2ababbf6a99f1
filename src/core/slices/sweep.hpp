#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/slices/block.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Takes a scanner through some blocks one step at a time, joining the windows of a pair that takes several.
class Sweep {
 public:
  enum class State : std::uint8_t {
    working,
    scanned,  // the scanner's cells are final: take the results before the next step
    finished,
  };

  Sweep(const Search& search, const Tuning& tuning, Scanner& scanner, std::vector<Block> blocks);

  State step();

 private:
  State join_window(const Block& window);

  const Search* search_;
  Scanner* scanner_;
  Planner planner_;
  std::optional<Match> best_window_;
};

}  // namespace minima::slices
