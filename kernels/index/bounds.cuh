// The kernels of a *pass*: one reading of some segments' 8-bit codes, for the lookups that share it.
#pragma once

#include <cstdint>

#include "core/index/bounds.hpp"
#include "kernels/runtime.cuh"

namespace minima::index {

struct PassSegment {
  const uint4* blocks;
  std::uint32_t rows;
  std::uint32_t first_block;  // in the numbering that goes through all segments of the pass
};

struct alignas(16) ListedBlock : BlockBound {
  std::uint32_t block;
};

// A probe's blocks whose least rank is at least its `from`, and below `others`.
struct Shortlist {
  static constexpr std::uint32_t kRoom = 8192;
  static constexpr std::uint32_t kShort = 400;
  static constexpr std::uint32_t kLong = kRoom / 2;

  std::uint32_t count;
  Rank others;
};

struct PassProbe : Probe {
  Rank from;
  std::uint32_t wanted;  // about how many blocks to list: kShort, kLong or 0
};

// The device must be able to reach all of it.
struct Pass {
  bool is_l1;  // for all probes or none
  std::uint32_t pitch;
  std::span<const PassProbe> probes;
  const float4* center;
  std::span<const PassSegment> segments;
  const uint4* words;  // those of each probe's CodedValue, end to end, with room for kMostProbes
  std::uint32_t blocks;
  BlockBound* bounds;  // `blocks` for each probe
  Shortlist* shortlists;
  ListedBlock* listed;  // list_room() for each probe

  [[nodiscard]] constexpr std::uint32_t list_room() const { return std::min(blocks, std::uint32_t{Shortlist::kRoom}); }
};

void launch_pass(const Pass& pass, cudaStream_t stream);

}  // namespace minima::index
