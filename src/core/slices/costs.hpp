// Chooses a block's method, and tells roughly what it costs.
#pragma once

#include <cstdint>
#include <limits>

#include "core/slices/block.hpp"
#include "core/slices/search.hpp"

namespace minima::slices {

// Tiles keep a sum and its place in the tile in one word, and copy their slices; longer slices go direct.
inline constexpr std::uint32_t kMaxTiledBytes = std::uint32_t{1} << 16;

// How a device compares slices of the full size. Pairs with a shorter vector always go direct.
enum class Method : std::uint8_t {
  direct,     // one slice pair at a time
  tiles,      // many slices with many others at once, near the hardware's limit
  diagonals,  // a running sum along each diagonal, whose steps cost the same for any size
  filtered,   // not at all, since a filter has taken them
};

// Costs are in byte differences at the speed of tiles.
struct DiagonalTuning {
  std::uint32_t word_bytes;  // a chunk is taken in whole words
  std::uint32_t group;       // diagonals that are followed together
  double step_cost;          // beyond the bytes of its two chunks
  double idle_steps;         // of a diagonal, while longer ones beside it go on
  bool starts_directly;      // whether its first sum is by the direct method, or else chunk by chunk
  double packing_cost;       // of a slice, for each word of a chunk
};

// Tests insist on the join.
enum class Joins : std::uint8_t { never, where_cheaper, always };

// See filter.hpp.
struct FilterTuning {
  std::uint32_t max_side = 0;  // vectors on either side of a block; with 0 nothing is filtered
  double margin = 1.25;        // a scan must cost this many times as much
  double credit_share = 0.03;
  double cost_per_ms = 0;
  double sample_cost = 0;    // of a byte of a slice pair
  double survivor_cost = 0;  // the same
  double match_cost = 0;     // of listing one, and taking it from the list
  std::uint32_t most_samples = 0;
  // Of one block.
  std::uint32_t most_survivors = 0;
  std::uint32_t most_matches = 0;
  Joins joins = Joins::never;
};

struct Tuning {
  double step_cost = 0;
  std::uint32_t max_side = 0;  // vectors on either side of a block
  std::uint32_t tile_rows = 0;
  std::uint32_t tile_columns = 0;
  double packing_cost = 0;    // of copying one byte into a tile
  double direct_cost = 0;     // of one difference by the direct method
  bool bit_products = false;  // whether tiles can run on tensor cores
  DiagonalTuning diagonals{};
  FilterTuning filter{};
  // Of one side of a block, unless a single slice or vector has more.
  std::uint64_t most_packed_words = 0;
  std::uint64_t most_side_bytes = std::numeric_limits<std::uint64_t>::max();
};

struct Work {
  double cost = 0;      // as one step; errs on the high side
  double cut_cost = 0;  // once cut into steps, which sets its few costly pairs apart
  Method method = Method::direct;
  bool direct = true;        // some pairs are left for the direct method
  bool fits = true;          // the positions in a key, and the vectors and packed chunks in their room
  Area largest{{}, {}, {}};  // of the longest vector of either side

  [[nodiscard]] constexpr bool leaves_to_direct(const Search& search, std::uint32_t a, std::uint32_t b) const {
    return method == Method::direct || !search.has_full_size(a, b);
  }
};

bool takes_bit_products(Metric metric, const Tuning& tuning);

// Tiles fill up their slices, or runs, to a multiple of this.
std::uint32_t tile_word_bytes(Metric metric, const Tuning& tuning);

// What a tile makes of its sums.
enum class Epilogue : std::uint8_t { cells, survivors };

// Of so many slices, or runs, against so many others.
double tiles_cost(std::uint64_t rows, std::uint64_t columns, std::uint32_t bytes, Epilogue epilogue, Metric metric,
                  const Tuning& tuning);

// Whether running sums are considered for any block.
bool may_take_diagonals(const Search& search);

// Long slices make starting a diagonal dear. Work that is cut finer than this would mostly start them again and again.
double least_step_cost(const Search& search, const Tuning& tuning);

// The most chunks that one side of a block may have for running sums, and how many a vector has beyond its slices.
std::uint64_t most_packed_chunks(Slicing slicing, const Tuning& tuning);
std::uint32_t spare_chunks(Slicing slicing, const DiagonalTuning& tuning);

Work estimate(const Search& search, const Block& block, const Tuning& tuning);
// For a block whose slices of the full size are summarized already.
struct Sides;
Work estimate(const Search& search, const Block& block, const Sides& sides, const Tuning& tuning);

}  // namespace minima::slices
