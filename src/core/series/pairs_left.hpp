// The closest pairs among the windows that earlier motifs have left.
//
// A profile knows one neighbour of each window, and a few hundred motifs drop most of those. Looking again for each
// such window would take many profiles' time. So the windows are grouped into *blocks*, and two blocks make a *cell* of
// pairs. A cell keeps a lower bound on its distances, which stays true as windows are dropped. One pass of running sums
// gives a block's bounds when they are first needed. After that, its closest pair takes a look into only a few cells.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/series/windows.hpp"

namespace minima::series {

class PairsLeft {
 public:
  // For a self-join. Windows with a gap are dropped from the start.
  PairsLeft(const Sides& sides, Workers& workers);

  void drop(Range windows);
  [[nodiscard]] bool has(std::uint32_t window) const { return !dropped_[window] && !sides_->rows.has_gap(window); }
  [[nodiscard]] Range block_of(std::uint32_t window) const { return block(window / side_); }

  // Finds a window's nearest later one directly, where that is quicker than any bounds: in a short series, and in one
  // that repeats exactly. Otherwise it leaves `found` empty. The distance is known to be at least `least`.
  Steps find_nearby(std::uint32_t window, double least, std::optional<Nearest>& found) const;

  // Finds the closest pair whose earlier window is in the block of `window`. Ties go to the earlier windows. If there
  // is none, the distance is infinite.
  Steps find_closest(std::uint32_t window, Match& closest);

 private:
  struct Block {
    Range left;  // from the first to the last of its windows that have not been dropped
    bool has_flat = false;
    // Of its cells with itself and with each later block. Empty until they are needed.
    std::vector<double> bounds = {};
  };

  [[nodiscard]] Range block(std::uint32_t number) const {
    return Range{0, sides_->rows.count()}.piece(number * side_, side_);
  }
  [[nodiscard]] Range trimmed(Range windows) const;
  [[nodiscard]] bool is_flat(std::uint32_t window) const;
  Steps prepare();
  template <class AfterRow>
  Steps sweep(Patch patch, AfterRow after_row) const;
  Steps find_bounds(Range blocks);
  Steps bound_cells(Range rows, Range columns);
  Steps look_into(Range rows, Range columns, Match& closest) const;

  const Sides* sides_;
  Workers* workers_;
  Join join_;
  std::uint32_t side_;  // the windows of a block
  std::vector<bool> dropped_;
  std::vector<Block> blocks_;  // empty until the first search
  Patches patches_;
};

}  // namespace minima::series
