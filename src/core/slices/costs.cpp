#include "core/slices/costs.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/slices/side.hpp"

namespace minima::slices {
namespace {

// The fixed overheads: of a slice pair, counted as extra bytes, and of a pair of vectors.
constexpr double kOverheadBytes = 32;
constexpr double kCellCost = 1000;
// The cost for each byte when one GPU thread computes a slice's activity.
constexpr double kActivityCost = 8;
// The cost of a byte on tensor cores, and the cost of either epilogue there, counted as extra bytes in each sum.
constexpr double kBitProductCost = 0.12;
constexpr double kWarpgroupProductCost = 0.075;
constexpr double kBitCellsBytes = 128;
constexpr double kBitSurvivorsBytes = 32;
// The extra bytes of the survivors epilogue in tiles without tensor cores.
constexpr double kSurvivorsBytes = 4;

// An upper bound on the bytes compared for one pair in which a vector is shorter than the slice size.
double short_pair_bytes(const Side& a, const Side& b, Slicing slicing, Band band) {
  const std::uint32_t slack = std::max(a.longest, b.longest) - std::min(a.shortest, b.shortest);
  const std::uint32_t slices = std::min((slack / slicing.shift_bytes) + 1, band.size());
  return slices * (slicing.for_pair(a.longest, b.longest).size_bytes + kOverheadBytes);
}

// An upper bound on the bytes compared between all short vectors of `own` and all vectors of `other`.
double short_vector_bytes(const Side& own, const Side& other, Slicing slicing) {
  return (static_cast<double>(own.short_bytes) + (own.short_vectors * kOverheadBytes)) *
         ((static_cast<double>(other.bytes) / slicing.shift_bytes) + other.vectors);
}

std::uint64_t chunks_of(const Side& side, Slicing slicing, const DiagonalTuning& tuning) {
  return side.slices + (std::uint64_t{side.vectors} * spare_chunks(slicing, tuning));
}

// The cost of a diagonal's first sum.
double start_cost(Slicing slicing, const Tuning& tuning) {
  const DiagonalTuning& own = tuning.diagonals;
  if (own.starts_directly) return tuning.direct_cost * (slicing.size_bytes + kOverheadBytes);
  return 1.0 * round_up(slicing.chunk_bytes(), own.word_bytes) *
         (divide_up(slicing.size_bytes, slicing.shift_bytes) + (4 * own.group));
}

// The cost of finding which slices are active. The CPU keeps a running sum, and the GPU sums each slice anew.
double activity_cost(const Side& side, Slicing slicing, const Tuning& tuning) {
  const double slice_bytes = slicing.size_bytes + kOverheadBytes;
  const auto slices = static_cast<double>(side.slices);
  if (!tuning.diagonals.starts_directly) return slices * slice_bytes * kActivityCost;
  return ((side.vectors * slice_bytes) + (slices * 2 * (slicing.chunk_bytes() + kOverheadBytes))) * tuning.direct_cost;
}

// `largest` is the area of the two longest vectors.
double diagonals_cost(const Side& a, const Side& b, const Area& largest, Slicing slicing, const Tuning& tuning) {
  const DiagonalTuning& own = tuning.diagonals;
  const double cells = 1.0 * a.vectors * b.vectors;
  const auto slices_a = static_cast<double>(a.slices);
  const auto slices_b = static_cast<double>(b.slices);
  const double diagonals = std::min(cells * largest.band.size(), (slices_a * b.vectors) + (slices_b * a.vectors));
  const double longest = std::min(a.most_slices, b.most_slices);
  const double steps = std::min(cells * static_cast<double>(largest.slice_pairs()), slices_a * slices_b) +
                       (cells * own.group * longest) + (diagonals * std::min(own.idle_steps, longest));

  const std::uint32_t words = divide_up(slicing.chunk_bytes(), own.word_bytes);
  const double chunk_cost = words * own.word_bytes;
  const double starts = diagonals + (own.starts_directly ? 0 : cells * own.group);
  const auto chunks = static_cast<double>(chunks_of(a, slicing, own) + chunks_of(b, slicing, own));
  return (steps * ((2 * chunk_cost) + own.step_cost)) + (starts * start_cost(slicing, tuning)) +
         (cells * largest.band.size() * own.step_cost) + (chunks * words * own.packing_cost);
}

// `slicing` is the search's, except for a single pair with a short vector, which is costed with its own slice size.
Work estimate_for(const Search& search, const Block& block, const Sides& sides, Slicing slicing, const Tuning& tuning) {
  const auto& [a, b] = sides;
  const Band band = search.band.within(block.band);
  const Area largest(block.window_a.piece(block.window_a.begin, a.most_slices),
                     block.window_b.piece(block.window_b.begin, b.most_slices), band);
  const double slice_bytes = slicing.size_bytes + kOverheadBytes;
  const double per_byte = traits_of(search.options.metric).cost_per_byte;

  // The direct method gives every cell the same share of the device, so the costliest pair sets its time.
  const double direct_per_byte = static_cast<double>(block.cells()) * tuning.direct_cost * per_byte;
  Work work{.cost = direct_per_byte * static_cast<double>(largest.slice_pairs()) * slice_bytes};
  if (slicing == search.options.slicing) {
    const double activity =
        search.options.min_activity > 0 ? activity_cost(a, slicing, tuning) + activity_cost(b, slicing, tuning) : 0;
    const auto consider = [&](Method method, double cost) {
      if (cost + activity < work.cost) work = {.cost = cost + activity, .method = method};
    };
    if (slicing.size_bytes <= kMaxTiledBytes) {
      consider(Method::tiles,
               tiles_cost(a.slices, b.slices, slicing.size_bytes, Epilogue::cells, search.options.metric, tuning));
    }
    if (may_take_diagonals(search))
      consider(Method::diagonals, diagonals_cost(a, b, largest, slicing, tuning) * per_byte);
    if (block.only_short) work = {.cost = 0, .method = Method::filtered};
  }

  const bool has_short = sides.have_shorter(slicing.size_bytes);
  const double short_pairs = has_short ? direct_per_byte * short_pair_bytes(a, b, slicing, band) : 0;
  const double cut_short_pairs =
      tuning.direct_cost * per_byte * (short_vector_bytes(a, b, slicing) + short_vector_bytes(b, a, slicing));
  const double cell_costs = static_cast<double>(block.cells()) * kCellCost;
  work.cut_cost = work.cost + std::min(short_pairs, cut_short_pairs) + cell_costs;
  work.cost += short_pairs + cell_costs;
  work.largest = largest;
  work.direct = has_short || work.method == Method::direct;

  const std::uint64_t chunks =
      std::max(chunks_of(a, slicing, tuning.diagonals), chunks_of(b, slicing, tuning.diagonals));
  work.fits = (largest.band.empty() || sides.fit_positions()) && sides.fit(tuning) &&
              (work.method != Method::diagonals || chunks <= most_packed_chunks(slicing, tuning));
  return work;
}

}  // namespace

BitProducts bit_products_for(std::uint32_t bytes, Epilogue epilogue, Metric metric, const Tuning& tuning) {
  if (!traits_of(metric).is_bit_product) return BitProducts::none;
  const bool suits_warpgroups = epilogue == Epilogue::survivors && bytes <= kMostWarpgroupBytes;
  return std::min(tuning.bit_products, suits_warpgroups ? BitProducts::warpgroups : BitProducts::warps);
}

std::uint32_t tile_word_bytes(Metric metric, const Tuning& tuning) {
  return bit_products_for(0, Epilogue::cells, metric, tuning) == BitProducts::none ? 8 : 32;
}

double tiles_cost(std::uint64_t rows, std::uint64_t columns, std::uint32_t bytes, Epilogue epilogue, Metric metric,
                  const Tuning& tuning) {
  constexpr std::uint64_t kBitTileSide = 64;
  const BitProducts products = bit_products_for(bytes, epilogue, metric, tuning);
  const auto height = static_cast<double>(
      round_up<std::uint64_t>(rows, products == BitProducts::none ? tuning.tile_rows : kBitTileSide));
  const auto width = static_cast<double>(round_up<std::uint64_t>(columns, tuning.tile_columns));
  const double filled = round_up(bytes, tile_word_bytes(metric, tuning));
  const bool for_cells = epilogue == Epilogue::cells;
  double of_a_sum = (filled + (for_cells ? kOverheadBytes : kSurvivorsBytes)) * traits_of(metric).cost_per_byte;
  if (products != BitProducts::none) {
    of_a_sum = (filled + (for_cells ? kBitCellsBytes : kBitSurvivorsBytes)) *
               (products == BitProducts::warps ? kBitProductCost : kWarpgroupProductCost);
  }
  return (height * width * of_a_sum) + ((height + width) * (filled + kOverheadBytes) * tuning.packing_cost);
}

// If slices do not overlap, diagonals pay only by skipping lags. Chunks over kMaxChunkBytes are refused, since such
// slices overlap little and would take much memory when packed.
bool may_take_diagonals(const Search& search) {
  constexpr std::uint32_t kMaxChunkBytes = 1 << 18;
  const Slicing slicing = search.options.slicing;
  return slicing.chunk_bytes() <= kMaxChunkBytes &&
         (slicing.shift_bytes < slicing.size_bytes || search.band.has_an_end());
}

// The bound is the cost of the first sums of 32 groups of diagonals, or the tuning's step cost if that is less. It is
// never below the first sums of two groups.
double least_step_cost(const Search& search, const Tuning& tuning) {
  if (!may_take_diagonals(search)) return 0;
  const double group = tuning.diagonals.group * start_cost(search.options.slicing, tuning) *
                       traits_of(search.options.metric).cost_per_byte;
  return std::max(2 * group, std::min(32 * group, tuning.step_cost));
}

std::uint32_t spare_chunks(Slicing slicing, const DiagonalTuning& tuning) {
  const std::uint32_t for_start = tuning.starts_directly ? 0 : divide_up(slicing.size_bytes, slicing.shift_bytes);
  return round_up(for_start, tuning.group) + (2 * tuning.group);
}

std::uint64_t most_packed_chunks(Slicing slicing, const Tuning& tuning) {
  const std::uint32_t words = (2 * divide_up(slicing.chunk_bytes(), tuning.diagonals.word_bytes)) + 1;
  return std::max(tuning.most_packed_words / words, std::uint64_t{2} * spare_chunks(slicing, tuning.diagonals));
}

Work estimate(const Search& search, const Block& block, const Tuning& tuning) {
  const Slicing slicing = block.cells() == 1 ? search.slicing_of(block.a.begin, block.b.begin) : search.options.slicing;
  return estimate_for(search, block, summarize(search, block, slicing), slicing, tuning);
}

Work estimate(const Search& search, const Block& block, const Sides& sides, const Tuning& tuning) {
  return estimate_for(search, block, sides, search.options.slicing, tuning);
}

}  // namespace minima::slices
