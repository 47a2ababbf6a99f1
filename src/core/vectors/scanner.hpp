#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "core/job.hpp"
#include "core/range.hpp"
#include "core/steps.hpp"
#include "core/vectors/search.hpp"

namespace minima::vectors {

// How a search is cut. A device holds a *strip* of rows and a *slab* of columns at once, and scans a *block* of them
// in one step.
struct Cuts {
  std::uint32_t strip_rows;
  std::uint32_t slab_columns;
  std::uint32_t block_rows;
  std::uint32_t block_columns;
};

// One search on one device.
class Scanner : public Immovable {
 public:
  // Each call replaces the strip, or the slab, that was loaded before. A new strip starts with empty heaps.
  virtual Steps load_strip(Range rows) = 0;
  virtual Steps load_slab(Range columns) = 0;

  // In a search for neighbours, offers the block's pairs to the strip's heaps and returns 0. Otherwise selects the
  // pairs within max_distance, and returns their number.
  virtual std::size_t scan(Range rows, Range columns) = 0;

  // Reads from the selected pairs, or in a search for neighbours from the heaps, which lie end to end.
  virtual void read(std::size_t first, std::span<Match> out) = 0;
};

// A scanner, with the cuts that it was made for.
struct CutScanner {
  Cuts cuts;
  std::unique_ptr<Scanner> scanner;
};

// The job that reaches the search's goal, with a scanner from make() at each of the context's cards. Groups take only
// one.
std::unique_ptr<Job> start_job(const Search& search, const std::function<CutScanner()>& make, const Context& context);

// The same with this one scanner.
std::unique_ptr<Job> start_job(const Search& search, const Cuts& cuts, std::unique_ptr<Scanner> scanner,
                               const Context& context = {});

}  // namespace minima::vectors
