// Ordered lookups of whole vectors. A device bounds the distances in each block of rows from below. The CPU then opens
// the blocks, the most promising first, and hands out the rows that no closed block can beat. So a scan goes on for as
// long as rows are asked for, and reads the table's codes once however long that is.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/index/lookup.hpp"

namespace minima::index {

// Of a part's rows with values. Blocks are numbered through the parts.
std::uint32_t blocks_in(const Part& part);

class Bounder : public Immovable {
 public:
  // No row of a block is nearer than its bound.
  virtual Steps bound(std::span<float> blocks) = 0;
};

std::unique_ptr<Bounder> make_cpu_bounder(const Lookup& lookup, Workers& workers);

Steps find_nearest(Output& output, const Lookup* lookup, std::unique_ptr<Bounder> bounder, Workers* workers);

}  // namespace minima::index
