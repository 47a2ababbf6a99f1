// Ordered lookups of whole vectors. A device computes a lower bound on the distance of each row, and sums those up by
// blocks. The CPU then *opens* rows, lowest bound first, by computing their exact distances. It hands out a row once no
// closed one can be nearer. So a scan can go on for as long as rows are asked for, and still reads the table's codes
// twice at most.
#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "core/index/bounds.hpp"
#include "core/index/lookup.hpp"

namespace minima::index {

// The number of blocks that a segment's rows with values make.
std::uint32_t blocks_in(const LiveSegment& segment);

struct Bounds {
  std::vector<BlockBound> blocks;
  // No row of a block that is left out is nearer than this. It is infinite only if none is left out.
  float others = std::numeric_limits<float>::infinity();
};

class Bounder : public Immovable {
 public:
  // Unless `all` is set, it may give only the blocks with the lowest bounds.
  virtual Steps bound(bool all, Bounds& bounds) = 0;
};

std::unique_ptr<Bounder> make_cpu_bounder(const Lookup& lookup, Workers& workers);

Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers);

}  // namespace minima::index
