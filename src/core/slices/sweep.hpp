#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/output.hpp"
#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/finder.hpp"
#include "core/slices/seeds/lister.hpp"

namespace minima::slices {

// What the sweeps of one job share.
struct Searcher : Immovable {
  Searcher(const Search& asked, const Tuning& device_tuning, std::unique_ptr<Scanner> device, Workers& threads)
      : search(asked), tuning(device_tuning), scanner(std::move(device)), workers(&threads), filters(search, tuning) {}

  Search search;
  Tuning tuning;
  std::unique_ptr<Scanner> scanner;
  Workers* workers;
  FilterChooser filters;
  std::unique_ptr<seeds::Finder> finder;  // only in a seeded search, where the scanner just keeps the heaps
};

// Takes a scanner through some blocks one step at a time. It filters a block where that pays, and combines the results
// of a pair that is cut into windows. In a seeded search all matches are listed by the finder, and there are no
// shortcuts.
class Sweep {
 public:
  // After `scanned` or `listed` a block is done, and the caller must take its results before the next step.
  enum class State : std::uint8_t {
    working,
    scanned,  // the results are in the scanner's cells
    listed,   // the results are in matches()
    finished,
  };

  // What a goal knows that saves work.
  struct Shortcuts {
    // Whether a block can be skipped.
    std::function<bool(const Block&)> needless = nullptr;
    // A distance, at most max_distance, beyond which none of a block's pairs is of use.
    std::function<double(const Block&)> limit = nullptr;
  };

  Sweep(Searcher& searcher, std::vector<Block> blocks, Output& output);

  State step(const Shortcuts& shortcuts);
  // The block that was last done.
  [[nodiscard]] const Block& block() const { return block_; }
  [[nodiscard]] std::span<const Match> matches() const { return lister_ ? lister_->matches() : matches_; }

 private:
  State filter(const FilterWork& work);
  State join_window(bool last);

  Searcher* searcher_;
  Output* output_;
  Planner planner_;
  std::unique_ptr<seeds::Lister> lister_;
  Block block_;
  std::vector<Match> matches_;
  std::optional<Match> best_window_;
};

}  // namespace minima::slices
