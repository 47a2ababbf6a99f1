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
  // `starts` has where each part's bytes begin, in the memory of one device.
  JoinedParts(const Lookup& lookup, std::span<const std::uint8_t* const> starts);

  [[nodiscard]] Corpus corpus() const { return {.bytes = bytes, .extents = extents}; }

  Bytes bytes;  // it starts at the lowest address, and is as long as all parts together
  std::vector<Extent> extents;
};

// A search of the value against all live rows.
class Matcher : public Immovable {
 public:
  explicit Matcher(const Lookup& lookup);

  [[nodiscard]] const slices::Search& search() const { return search_; }
  // Its records are the search's pairs.
  virtual Job& job() = 0;
  // Comes before the job's first step.
  virtual Steps load() { return {}; }

 private:
  Extent value_;
  JoinedParts rows_;
  slices::Search search_;
};

// Null for a seeded lookup that has room for the segments' tables of seeds, and so needs no search of all rows.
std::unique_ptr<Matcher> make_cpu_matcher(const Lookup& lookup, Workers& workers);

Steps find_matching(Output& output, const Lookup* lookup, std::unique_ptr<Matcher> matcher, Workers* workers);

}  // namespace minima::index
