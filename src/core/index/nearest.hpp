// Ordered lookups of whole vectors. A device computes a lower bound on the distances in each block of rows. The CPU
// then *opens* the blocks, lowest bound first, by computing their rows' exact distances. It hands out a row once no
// closed block can hold a nearer one. So a scan can go on for as long as rows are asked for, and still reads the
// table's codes only once.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/index/lookup.hpp"

namespace minima::index {

// The number of blocks that a segment's rows with values make. Blocks are numbered consecutively through all segments.
std::uint32_t blocks_in(const LiveSegment& segment);

class Bounder : public Immovable {
 public:
  // Writes a lower bound for each block: no row of the block is nearer than that.
  virtual Steps bound(std::span<float> blocks) = 0;
};

std::unique_ptr<Bounder> make_cpu_bounder(const Lookup& lookup, Workers& workers);

Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers);

}  // namespace minima::index
