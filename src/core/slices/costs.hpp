// Chooses a block's method, and tells roughly what it costs.
#pragma once

#include <cstdint>
#include <limits>

#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// The longest slice that tiles take; longer ones need another method. The limit exists because tiles copy their slices,
// and keep a sum and its place in the tile in one word.
inline constexpr std::uint32_t kMaxTiledBytes = std::uint32_t{1} << 16;

// The longest run that tiles of warpgroups take. A panel of such columns fills a multiprocessor's shared memory.
inline constexpr std::uint32_t kMostWarpgroupBytes = 864;

// A card's instructions for products of bits on its tensor cores. One with those of warpgroups has both.
enum class BitProducts : std::uint8_t { none, warps, warpgroups };

// How a device compares slices of the full size. Pairs with a shorter vector always go direct.
enum class Method : std::uint8_t {
  direct,     // one slice pair at a time
  tiles,      // many slices with many others at once, near the hardware's limit
  diagonals,  // a running sum along each diagonal, whose steps cost the same for any size
  filtered,   // no comparison: a filter has handled these slices
};

// The cost model of the diagonals method. All costs have one unit: the time of one byte difference in a tile.
struct DiagonalTuning {
  std::uint32_t word_bytes;  // a chunk is taken in whole words
  std::uint32_t group;       // diagonals that are followed together
  double step_cost;          // of one step along a diagonal, beyond the bytes of its two chunks
  double idle_steps;         // that a diagonal wastes after its end, while longer ones beside it go on
  bool starts_directly;      // whether a diagonal's first sum uses the direct method, or adds up chunks
  double packing_cost;       // of a slice, for each word of a chunk
};

// When a filter may use the join of substrings.hpp. `always` is for tests.
enum class Joins : std::uint8_t { never, where_cheaper, always };

// The cost model and the limits of filters; see filter.hpp.
struct FilterTuning {
  std::uint32_t max_side = 0;  // vectors on either side of a block; with 0 nothing is filtered
  double margin = 1.25;        // a filter is chosen only if a scan costs this many times as much
  double credit_share = 0.03;
  double cost_per_ms = 0;
  double sample_cost = 0;    // for each byte of a sampled slice pair
  double survivor_cost = 0;  // for each byte summed to verify a survivor
  double match_cost = 0;     // of listing one match, and taking it from the list
  double offer_cost = 0;     // the same where it goes into a heap
  double coding_cost = 0;    // of each byte of a run that is coded
  std::uint32_t most_samples = 0;
  // These two limits apply to each block.
  std::uint32_t most_survivors = 0;
  std::uint32_t most_matches = 0;
  Joins joins = Joins::never;
};

struct Tuning {
  double step_cost = 0;
  std::uint32_t max_side = 0;  // vectors on either side of a block
  std::uint32_t tile_rows = 0;
  std::uint32_t tile_columns = 0;
  double packing_cost = 0;  // of copying one byte into a tile
  double direct_cost = 0;   // of one difference by the direct method
  BitProducts bit_products = BitProducts::none;
  DiagonalTuning diagonals{};
  FilterTuning filter{};
  // These two limits apply to each side of a block. A single slice or vector may exceed them.
  std::uint64_t most_packed_words = 0;
  std::uint64_t most_side_bytes = std::numeric_limits<std::uint64_t>::max();
};

struct Work {
  double cost = 0;      // if the block runs as one step; errs on the high side
  double cut_cost = 0;  // if it is cut into steps, so that its few costly pairs no longer hold up the rest
  Method method = Method::direct;
  bool direct = true;        // some pairs are left for the direct method
  bool fits = true;          // positions fit a grade, and the vectors and packed chunks fit the device
  Area largest{{}, {}, {}};  // the slice pairs of a's longest vector with b's longest

  [[nodiscard]] constexpr bool leaves_to_direct(const Search& search, std::uint32_t a, std::uint32_t b) const {
    return method == Method::direct || !search.has_full_size(a, b);
  }
};

// Tiles pad each slice, or run, with zeros to a multiple of this many bytes.
std::uint32_t tile_word_bytes(Metric metric, const Tuning& tuning);

// What a tile does with its finished sums: lower the cells of a scan, or list a filter's survivors.
enum class Epilogue : std::uint8_t { cells, survivors };

// Which instructions tiles take for slices, or runs, of that many bytes.
BitProducts bit_products_for(std::uint32_t bytes, Epilogue epilogue, Metric metric, const Tuning& tuning);

// The cost of comparing `rows` slices, or runs, with `columns` others in tiles. Each has `bytes` bytes.
double tiles_cost(std::uint64_t rows, std::uint64_t columns, std::uint32_t bytes, Epilogue epilogue, Metric metric,
                  const Tuning& tuning);

// Whether the diagonals method is considered for any block of this search.
bool may_take_diagonals(const Search& search);

// A lower bound on the cost that a step is allowed. With long slices a diagonal's first sum is expensive, and smaller
// steps would spend most of their time on first sums.
double least_step_cost(const Search& search, const Tuning& tuning);

// The most chunks that one side of a block may pack for the diagonals method.
std::uint64_t most_packed_chunks(Slicing slicing, const Tuning& tuning);
// How many chunks of padding each packed vector has, beyond one chunk for each slice.
std::uint32_t spare_chunks(Slicing slicing, const DiagonalTuning& tuning);

Work estimate(const Search& search, const Block& block, const Tuning& tuning);
// As above, with the block's `sides` already summarized for slices of the full size.
struct Sides;
Work estimate(const Search& search, const Block& block, const Sides& sides, const Tuning& tuning);

}  // namespace minima::slices
