// Lookups by slices. They run the searches of core/slices, with the value as the one row of a.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/index/lookup.hpp"
#include "core/slices/search.hpp"

namespace minima::index {

// The live values of all parts as one corpus, wherever their bytes lie.
struct JoinedParts {
  // starts[i] is the address of part i's bytes. All addresses must be in the memory of one device.
  JoinedParts(const Lookup& lookup, std::span<const std::uint8_t* const> starts);

  [[nodiscard]] Corpus corpus() const { return {.bytes = bytes, .extents = extents}; }

  // Starts at the lowest of the addresses. Its size is the total of all parts, which need not be contiguous.
  Bytes bytes;
  std::vector<Extent> extents;
};

// A search of the value against all live rows.
class Matcher : public Immovable {
 public:
  explicit Matcher(const Lookup& lookup);

  [[nodiscard]] const slices::Search& search() const { return search_; }
  // The job's records are the search's pairs, as slices::Match.
  virtual Job& job() = 0;
  // Must be run to its end before the job's first step.
  virtual Steps load() { return {}; }

 private:
  Extent value_;
  JoinedParts rows_;
  slices::Search search_;
};

// Returns null for a seeded lookup if the segments' seed tables fit in memory. find_matching() then uses those tables
// in place of a search of all rows.
std::unique_ptr<Matcher> make_cpu_matcher(const Lookup& lookup, Workers& workers);

Steps find_matching(Output& output, const Lookup* lookup, std::unique_ptr<Matcher> matcher, Workers* workers);

}  // namespace minima::index
