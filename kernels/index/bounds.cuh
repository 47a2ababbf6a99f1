// The kernels of a *pass*: one reading of some segments' codes, for the lookups that share it.
#pragma once

#include <cstdint>

#include "core/index/bounds.hpp"
#include "kernels/runtime.cuh"

namespace minima::index {

inline constexpr std::uint32_t kMostProbes = 32;
inline constexpr std::uint32_t kBlocksPerWarp = 4;

// On the device a block's codes are interleaved: the first kCodesAtOnce of each row, then the next. The last block is
// filled with zeros.
struct PassSegment {
  const uint4* codes;
  const CodeTerms* terms;
  std::uint32_t rows;
  std::uint32_t name;    // goes into its BlockBounds
  std::uint32_t probes;  // a bit for each probe whose lookup has this segment
  std::uint32_t first_block;
  std::uint32_t first_warp;
};

// A probe's blocks with a bound below `others`.
struct Shortlist {
  static constexpr std::uint32_t kRoom = 383;

  std::uint32_t count;
  float others;
  BlockBound blocks[kRoom];
};

// All in device memory.
struct Pass {
  vectors::Metric metric;  // of all probes
  std::span<const Probe> probes;
  std::span<const PassSegment> segments;
  std::uint32_t blocks;
  std::uint32_t warps;
  BlockBound* bounds;  // `blocks` for each probe. Those of a segment that it lacks are infinite.
  Shortlist* shortlists;
};

void launch_pass(const Pass& pass, cudaStream_t stream);

}  // namespace minima::index
