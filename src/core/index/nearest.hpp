// Ordered lookups of whole vectors. A device computes a lower bound on the distance of each row, and sums those up by
// blocks. The CPU then *opens* rows, lowest bound first, by computing their exact distances. It hands out a row once no
// closed one can be nearer. So a scan can go on for as long as rows are asked for. A row of a lean segment is handed
// out in the place of its bound, and the backend opens it.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/index/codes.hpp"
#include "core/index/lookup.hpp"

namespace minima::index {

// The GPU's share of a lookup of float vectors. The CPU bounds the segments that it does not take.
class Bounder : public Immovable {
 public:
  [[nodiscard]] virtual bool takes(std::size_t segment) const = 0;
  // Appends the next lowest blocks, which may be none. Then no block that has not been given ranks below `others`. By
  // the third call all have been given, and it is kNoRank.
  virtual Steps add_more(const CodedValue& value, std::vector<PlacedBound>& blocks, Rank& others) = 0;
};

// `bounder` may be null.
Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers);

}  // namespace minima::index
