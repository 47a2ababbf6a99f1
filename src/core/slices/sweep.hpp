#pragma once

#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "core/job.hpp"
#include "core/slices/block.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/plan.hpp"
#include "core/slices/scanner.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/finder.hpp"

namespace minima::slices {

// What the sweeps of one job share.
struct Searcher : Immovable {
  Searcher(const Search& asked, const Tuning& device_tuning, std::unique_ptr<Scanner> device, Workers& threads)
      : search(asked),
        tuning(device_tuning),
        scanner(std::move(device)),
        workers(&threads),
        filters(search, tuning, std::bind_front(&Scanner::reaches, scanner.get())) {}

  Search search;
  Tuning tuning;
  std::unique_ptr<Scanner> scanner;
  Workers* workers;
  FilterChooser filters;
  std::unique_ptr<seeds::Finder> finder;  // only in a seeded search, where the scanner just keeps the heaps
};

// What a goal does with the results of each block, and what it knows that saves work. In a seeded search all matches
// are listed by the finder, and there are no shortcuts.
struct Taker {
  std::function<Steps(const Block&)> scanned;  // the results are in the scanner's cells
  std::function<Steps(const Block&, std::span<const Match>)> listed;
  // Whether a block can be skipped.
  std::function<bool(const Block&)> needless = nullptr;
  // A distance, at most max_distance, beyond which none of a block's pairs is of use.
  std::function<double(const Block&)> limit = nullptr;
};

// Takes the scanner through some blocks. It filters a block where that pays, and combines the results of a pair that is
// cut into windows.
Steps sweep(Searcher& searcher, std::vector<Block> blocks, Output& output, const Taker& taker);

}  // namespace minima::slices
